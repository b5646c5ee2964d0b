#include "modlane/curves.hpp"

#include "binding.hpp"
#include "modlane/ecies_keys.hpp"
#include "modlane/key_memory.hpp"
#include "modlane/points.hpp"

namespace modlane::python {
namespace {

Bytes view(const nb::bytes& bytes) {
  return {static_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

nb::bytes copy(Bytes bytes) { return nb::bytes(bytes.data(), bytes.size()); }

// Views of immutable Python objects, which it keeps alive, or of a key.
class Strings {
 public:
  explicit Strings(const nb::bytes& one) : owner_(one), one_(view(one)) {}
  explicit Strings(const PrivateKey& key) : key_(key), one_(key_->scalar()) {}
  explicit Strings(const nb::tuple& items) : owner_(items) {
    each_.reserve(items.size());
    for (const nb::handle item : items) each_.push_back(view(nb::cast<nb::bytes>(item)));
  }

  operator ByteStrings() const { return one_ ? ByteStrings(*one_) : ByteStrings(each_); }

 private:
  nb::object owner_;
  std::optional<PrivateKey> key_;
  std::optional<Bytes> one_;
  std::vector<Bytes> each_;
};

using E = const Engine&;
using C = const Curve&;
using S = const Strings&;
// Each item's bytes or None, and its status.
using Items = std::pair<nb::list, nb::list>;

nb::object spelt(CurveStatus status, const nb::str& ok) {
  return status == CurveStatus::ok ? nb::object(ok) : nb::cast(describe(status));
}

Items items_of(const CurveResults& results) {
  Items items;
  const nb::str ok("ok");
  for (std::size_t i = 0; i < results.size(); ++i) {
    const bool good = results.status(i) == CurveStatus::ok;
    items.first.append(good ? nb::object(copy(results[i])) : nb::none());
    items.second.append(spelt(results.status(i), ok));
  }
  return items;
}

nb::list items_of(const ecies::Messages& messages) {
  nb::list items;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    items.append(messages.ok(i) ? nb::object(copy(messages[i])) : nb::none());
  }
  return items;
}

template <class Work>
auto compute(const Work& work) {
  return items_of([&] {
    const Unlocked guard;
    return work();
  }());
}

void bind_keys(nb::module_& module) {
  using MaybeCurve = const std::optional<Curve>&;
  nb::class_<Curve>(module, "Curve")
      .def(nb::init<std::string_view>(), unlocked())
      .def_static(
          "of_numbers",
          [](const std::vector<Integer>& n) {
            return Curve({n.at(0), n.at(1), n.at(2), n.at(3), n.at(4), n.at(5), n.at(6)});
          },
          unlocked())
      .def("numbers",
           [](C curve) {
             const auto& [p, a, b, x, y, order, cofactor] = curve.parameters();
             return std::vector<Integer>{p, a, b, x, y, order, cofactor};
           })
      .def("order", [](C curve) { return curve.order(); })
      .def("equals", &Curve::operator==)
      .def("name", &Curve::name);
  nb::class_<PrivateKey>(module, "PrivateKey")
      .def_static("of_scalar",
                  [](C curve, const nb::bytes& scalar) { return PrivateKey(curve, view(scalar)); })
      .def_static("generate", &PrivateKey::generate, unlocked())
      .def_static(
          "parse",
          [](const nb::bytes& text, MaybeCurve curve) {
            const Bytes contents = view(text);
            const Unlocked guard;
            return PrivateKey::parse(contents, curve);
          },
          nb::arg(), nb::arg().none())
      .def_static(
          "read",
          [](const nb::bytes& path, MaybeCurve curve) {
            const std::string name(path.c_str());
            const Unlocked guard;
            return PrivateKey::read(name, curve);
          },
          nb::arg(), nb::arg().none())
      .def("save", [](const PrivateKey& key, const nb::bytes& path) { key.save(path.c_str()); })
      .def("curve", [](const PrivateKey& key) { return key.curve(); });
}

void bind_points(nb::module_& module) {
  using Own = const Points&;
  nb::class_<Points>(module, "Points")
      .def_static(
          "decode", [](E engine, C curve, S encoded) { return Points(engine, curve, encoded); },
          unlocked())
      .def_static("generator", &Points::generator, unlocked())
      .def_static("hash_to_curve",
                  [](E engine, std::string_view suite, const nb::bytes& dst, S messages) {
                    const Bytes tag = view(dst);
                    const Unlocked guard;
                    return Points::hash_to_curve(engine, suite, tag, messages);
                  })
      .def_static(
          "from_uniform_bytes",
          [](E engine, S strings) { return Points::from_uniform_bytes(engine, strings); },
          unlocked())
      .def("curve", [](Own points) { return points.curve(); })
      .def("size", &Points::size)
      .def("statuses",
           [](Own points) {
             nb::list all;
             const nb::str ok("ok");
             for (std::size_t i = 0; i < points.size(); ++i)
               all.append(spelt(points.status(i), ok));
             return all;
           })
      .def("encode",
           [](Own points, std::uint8_t form) {
             return compute([&] { return points.encode(PointForm{form}); });
           })
      .def("is_identity", &Points::is_identity, unlocked())
      .def(
          "gather", [](Own points, const Positions& chosen) { return points.gather(chosen.items); },
          unlocked())
      .def("sum", &Points::sum, unlocked())
      .def(
          "add", [](Own a, Own b) { return a + b; }, unlocked())
      .def(
          "sub", [](Own a, Own b) { return a - b; }, unlocked())
      .def(
          "neg", [](Own a) { return -a; }, unlocked())
      .def("mul", [](Own a, const Operand& k) { return a * k; }, unlocked());
}

// Views of each item's bytes or None.
std::vector<ecies::Info> infos_of(const nb::tuple& items) {
  std::vector<ecies::Info> infos;
  infos.reserve(items.size());
  for (const nb::handle item : items) {
    infos.push_back(item.is_none() ? ecies::Info() : view(nb::cast<nb::bytes>(item)));
  }
  return infos;
}

void bind_ecies(nb::module_& module) {
  using ecies::Scheme;
  const auto list = [](const auto& names) {
    return std::vector<std::string>(names.begin(), names.end());
  };
  module.attr("FORMATS") = list(ecies::format_names);
  module.attr("HASHES") = list(ecies::hash_names);
  module.attr("AEADS") = list(ecies::aead_names);
  // A choice is its position in one of those lists.
  nb::class_<Scheme>(module, "Scheme")
      .def_static(
          "make",
          [](std::uint8_t format, std::uint8_t kdf, std::optional<std::uint8_t> aead,
             const nb::bytes& info, const nb::bytes& salt, std::optional<std::uint32_t> key_id,
             const std::vector<bool>& flags) {
            return Scheme{ecies::Format{format},
                          ecies::Hash{kdf},
                          aead ? std::optional(ecies::Aead{*aead}) : std::nullopt,
                          {info.c_str(), info.size()},
                          {salt.c_str(), salt.size()},
                          key_id,
                          flags.at(0),
                          flags.at(1),
                          flags.at(2),
                          flags.at(3),
                          flags.at(4),
                          flags.at(5)};
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("fields", [](const Scheme& of) {
        const auto number = [](auto choice) { return static_cast<unsigned>(choice); };
        return nb::make_tuple(number(of.format), number(of.kdf),
                              of.aead ? std::optional(number(*of.aead)) : std::nullopt,
                              copy(support::bytes_of(of.info)), copy(support::bytes_of(of.salt)),
                              of.key_id,
                              std::vector<bool>{of.compressed, of.compressed_kdf, of.short_nonce,
                                                of.zero_iv, of.legacy_prefix, of.bare_point});
      });
  using MaybeCurve = const std::optional<Curve>&;
  module.def(
      "read_public_key",
      [](const nb::bytes& path, const Scheme& scheme, MaybeCurve curve) {
        const ecies::PublicKey key = [settings = ecies::KeySettings{path.c_str(), scheme, curve}] {
          const Unlocked guard;
          return ecies::read_public_key(settings);
        }();
        return nb::make_tuple(key.curve, copy(key.point), key.scheme);
      },
      nb::arg(), nb::arg(), nb::arg().none());
  using Keys = std::vector<std::pair<PrivateKey, Scheme>>;
  module.def(
      "read_keys",
      [](const nb::bytes& path, const Scheme& scheme, MaybeCurve curve) {
        const ecies::KeySettings settings{path.c_str(), scheme, curve};
        const Unlocked guard;
        Keys keys;
        for (const ecies::Key& key : read_keys(settings)) keys.emplace_back(key.secret, key.scheme);
        return keys;
      },
      nb::arg(), nb::arg(), nb::arg().none());
  module.def("decrypt", [](E engine, const Keys& given, S texts, S aad, const nb::tuple& info) {
    std::vector<ecies::Key> keys;
    keys.reserve(given.size());
    for (const auto& [secret, scheme] : given) keys.push_back({secret, scheme});
    return compute([&, own = infos_of(info)] {
      return ecies::Decryptor(keys).decrypt(engine, texts, aad, own);
    });
  });
  module.def("encrypt", [](E engine, const Scheme& scheme, C curve, const nb::bytes& to, S texts,
                           S aad, const nb::tuple& info) {
    return compute([&, recipient = view(to), own = infos_of(info)] {
      return ecies::Encryptor(scheme, curve, recipient).encrypt(engine, texts, aad, own);
    });
  });
}

}  // namespace

void bind_curves(nb::module_& module) {
  wipe_what_openssl_frees();  // It is too late if another module has used OpenSSL.
  bind_keys(module);
  nb::class_<Strings>(module, "Strings")
      .def(nb::init<const nb::bytes&>())
      .def(nb::init<const nb::tuple&>())
      .def(nb::init<const PrivateKey&>())
      .def("size", [](S strings) { return ByteStrings(strings).size(); });
  module.def("random_scalars", [](C curve, std::size_t count) {
    return compute([&] { return random_scalars(curve, count); });
  });
  module.def("multiply", [](E engine, C curve, S scalars, S points, std::uint8_t form) {
    return compute([&] { return multiply(engine, curve, scalars, points, PointForm{form}); });
  });
  module.def("multiply_base", [](E engine, C curve, S scalars, std::uint8_t form) {
    return compute([&] { return multiply_base(engine, curve, scalars, PointForm{form}); });
  });
  module.def("sign", [](E engine, C curve, S keys, S digests, std::uint8_t form, bool low_s) {
    return compute(
        [&] { return sign(engine, curve, keys, digests, {SignatureForm{form}, low_s}); });
  });
  module.def("verify", [](E engine, C curve, S points, S digests, S signatures, std::uint8_t form,
                          bool low_s) {
    return compute([&] {
      return verify(engine, curve, points, digests, signatures, {SignatureForm{form}, low_s});
    });
  });
  module.def("recover", [](E engine, C curve, S digests, S signatures, std::uint8_t form) {
    return compute([&] { return recover(engine, curve, digests, signatures, PointForm{form}); });
  });
  module.def("verify_bip340", [](E engine, S keys, S messages, S signatures) {
    return compute([&] { return verify_bip340(engine, keys, messages, signatures); });
  });
  module.def("verify_ed25519", [](E engine, S keys, S messages, S signatures) {
    return compute([&] { return verify_ed25519(engine, keys, messages, signatures); });
  });
  module.def("hash_to_curve", [](E engine, std::string_view suite, const nb::bytes& dst, S messages,
                                 std::uint8_t form) {
    return compute([&, tag = view(dst)] {
      return hash_to_curve(engine, suite, tag, messages, PointForm{form});
    });
  });
  module.attr("SIGNATURE_IS_RAW") = describe(CurveStatus::signature_is_raw);
  module.attr("SIGNATURE_IS_DER") = describe(CurveStatus::signature_is_der);
  bind_points(module);
  bind_ecies(module);
}

}  // namespace modlane::python
