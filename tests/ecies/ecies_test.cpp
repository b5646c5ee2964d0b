// RFC 9180's vectors, from the folder hpke of MODLANE_VECTORS, and what holds for every format.
// interop.py checks the formats against their makers' code.
#include "modlane/ecies.hpp"

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "modlane/hpke.hpp"
#include "tests/curves/strings.hpp"

namespace modlane::test {
namespace {

using ecies::Aead;
using ecies::Format;
using ecies::Hash;
using ecies::Scheme;

// Each name's values in order, whatever their depth.
using HpkeCase = std::map<std::string, Texts>;

std::vector<HpkeCase> read_hpke_cases(const std::string& folder) {
  std::ifstream file(std::filesystem::path(folder) / "hpke/rfc9180_vectors.json");
  std::vector<HpkeCase> cases;
  for (std::string member; std::getline(file, member, ',');) {
    std::erase_if(member, [](char c) { return std::isalnum(c) == 0 && c != ':' && c != '_'; });
    const std::size_t colon = member.rfind(':');
    std::string name = member.substr(0, colon);
    name.erase(0, name.rfind(':') + 1);
    if (name == "mode") cases.emplace_back();
    cases.back()[name].push_back(member.substr(colon + 1));
  }
  return cases;
}

String concatenated(String front, const String& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

void check_hpke_case(const Engine& engine, HpkeCase& fields) {
  const auto bytes = [&](const char* name, std::size_t i = 0) {
    return i < fields[name].size() ? from_hex(fields[name][i]) : String();
  };
  const auto number = [&](const char* name, std::size_t i = 0) {
    return std::stoul(fields[name].at(i));
  };
  const std::map<std::size_t, const char*> kems{
      {16, "p256"}, {18, "p521"}, {32, "x25519"}, {33, "x448"}};
  const Curve curve(kems.at(number("kem_id")));
  const String info = bytes("info");
  const String psk = bytes("psk");
  const String psk_id = bytes("psk_id");
  const hpke::Setup setup{
      static_cast<Hash>(number("kdf_id") + 1),
      number("aead_id") > 3 ? Aead::export_only : static_cast<Aead>(number("aead_id") - 1), info,
      psk, psk_id};
  const PrivateKey key = hpke::derive_key(curve, bytes("ikmR"));
  const PrivateKey ephemeral = hpke::derive_key(curve, bytes("ikmE"));
  CHECK(hex(key.scalar()) == fields["skRm"][0]);
  std::optional<PrivateKey> sender;
  std::optional<Bytes> from;
  const String sender_point = bytes("pkSm");
  if (number("mode") >= 2) {
    sender = hpke::derive_key(curve, bytes("ikmS"));
    from = sender_point;
  }
  auto senders = setup_senders(engine, curve, bytes("pkRm"), setup, ephemeral.scalar(), sender);
  auto recipients = setup_recipients(engine, key, setup, bytes("enc"), from);
  hpke::Context& out = senders.at(0);
  hpke::Context& in = recipients.at(0).value();
  CHECK(hex(out.enc()) == fields["enc"][0]);
  for (std::size_t i = 0, sequence = 0; i < fields["ct"].size(); ++i, ++sequence) {
    for (; sequence < number("seq", i); ++sequence) in.open(out.seal({})).value();
    CHECK(hex(out.seal(bytes("pt", i), bytes("aad", i))) == fields["ct"][i]);
    CHECK_FALSE(in.open(bytes("ct", i)));
    CHECK(hex(in.open(bytes("ct", i), bytes("aad", i)).value()) == fields["pt"][i]);
  }
  for (std::size_t i = 0; i < fields["L"].size(); ++i) {
    for (const hpke::Context* end : {&out, &in}) {
      CHECK(hex(end->export_secret(bytes("exporter_context", i), number("L", i))) ==
            fields["exported_value"][i]);
    }
  }
  if (number("mode") != 0 || setup.aead == Aead::export_only) return;
  const Scheme scheme{Format::hpke, setup.kdf, setup.aead, {info.begin(), info.end()}};
  const ecies::Messages opened =
      ecies::Decryptor(scheme, key)
          .decrypt(engine, concatenated(bytes("enc"), bytes("ct")), bytes("aad"));
  CHECK(hex(opened[0]) == fields["pt"][0]);
}

TEST_CASE("RFC 9180's vectors", "[ecies][slow]") {
  const std::string folder = setting("MODLANE_VECTORS");
  if (folder.empty()) {
    skipped().insert("published vectors: MODLANE_VECTORS is not set");
    return;
  }
  std::vector<HpkeCase> cases = read_hpke_cases(folder);
  REQUIRE(cases.size() == 128);
  std::size_t encryptions = 0;
  std::size_t exports = 0;
  for (HpkeCase& each : cases) {
    CAPTURE(&each - cases.data());
    check_hpke_case(Engine({.threads = 1}), each);
    encryptions += each["ct"].size();
    exports += each["L"].size();
  }
  CHECK(encryptions == 672);
  CHECK(exports == 384);
}

struct Correspondents {
  Correspondents(const Scheme& scheme, const char* curve)
      : key(PrivateKey::generate(Curve(curve))),
        point(multiply_base(Engine({.threads = 1}), key.curve(), key.scalar())),
        sender(scheme, key.curve(), point[0]),
        recipient(scheme, key) {}

  PrivateKey key;
  CurveResults point;
  ecies::Encryptor sender;
  ecies::Decryptor recipient;
};

// Each item in hex, or "failed".
Texts outcomes(const ecies::Messages& messages) {
  Texts texts;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    texts.push_back(messages.ok(i) ? hex(messages[i]) : "failed");
  }
  return texts;
}

Strings copies(const ecies::Messages& messages) {
  Strings all;
  for (const std::string& text : outcomes(messages)) all.push_back(from_hex(text));
  return all;
}

std::vector<std::pair<Scheme, const char*>> many_schemes() {
  return {{{}, "x25519"},
          {{.format = Format::eciespy, .aead = Aead::xchacha20poly1305}, "x25519"},
          {{.format = Format::tink, .info = "i", .salt = "s", .key_id = 0xfedcba98}, "p256"},
          {{.format = Format::apple}, "p256"},
          {{.format = Format::geth, .info = "s1"}, "secp256k1"},
          {{.format = Format::eciespy, .compressed = true, .short_nonce = true}, "secp256k1"},
          {{.format = Format::eciespy}, "secp256k1"},
          {{.format = Format::eciespy, .compressed_kdf = true}, "secp256k1"},
          {{.format = Format::tink, .compressed = true}, "p256"},
          {{.format = Format::apple, .kdf = Hash::sha1, .zero_iv = true}, "p384"},
          {{.kdf = Hash::sha384, .aead = Aead::chacha20poly1305, .key_id = 1}, "p384"},
          {{.kdf = Hash::sha512, .aead = Aead::aes256gcm}, "x448"},
          {{.format = Format::tink,
            .aead = Aead::tink_aes128ctr_hmac,
            .key_id = 1,
            .legacy_prefix = true,
            .bare_point = true},
           "p256"},
          {{.format = Format::apple}, "x25519"},
          {{}, "p521"}};
}

TEST_CASE("Every format gives back its plaintexts, with their own AAD only", "[ecies]") {
  const Engine engine({.threads = 1});
  const Strings plaintexts{{}, {0}, String(1000, 0xab)};
  const Strings aad{{1}, {}, String(200, 2)};
  for (const auto& [scheme, curve] : many_schemes()) {
    CAPTURE(scheme.format, curve);
    const Correspondents both(scheme, curve);
    const Texts all{"", "00", hex(plaintexts[2])};
    const Texts without_aad{"failed", "00", "failed"};
    const Strings sealed = copies(both.sender.encrypt(engine, plaintexts));
    CHECK(sealed[0].size() == both.sender.overhead());
    CHECK(outcomes(both.recipient.decrypt(engine, sealed)) == all);
    CHECK(outcomes(both.recipient.decrypt(engine, sealed, aad)) == without_aad);
    const ecies::Messages bound = both.sender.encrypt(engine, plaintexts, aad);
    REQUIRE(bound.ok(0) == both.sender.takes_aad());
    if (bound.ok(0)) CHECK(outcomes(both.recipient.decrypt(engine, copies(bound), aad)) == all);
  }
}

TEST_CASE("A flipped bit or a changed length fails that message only", "[ecies][slow]") {
  const Engine engine({.threads = 2});
  const String plaintext{1, 2, 3, 4, 5};
  for (const auto& [scheme, curve] : many_schemes()) {
    CAPTURE(scheme.format, curve);
    const Correspondents both(scheme, curve);
    const String good = copies(both.sender.encrypt(engine, plaintext)).at(0);
    Strings messages{concatenated(good, {0})};
    Texts expected{"failed"};
    for (std::size_t byte = 0; byte < good.size(); ++byte) {
      messages.emplace_back(good.begin(), good.begin() + static_cast<std::ptrdiff_t>(byte));
      for (unsigned bit = 0; bit < 8; ++bit) messages.emplace_back(good)[byte] ^= 1U << bit;
      expected.resize(messages.size(), "failed");
      messages.push_back(good);
      expected.push_back(hex(plaintext));
    }
    CHECK(outcomes(both.recipient.decrypt(engine, messages)) == expected);
  }
}

TEST_CASE("A decryptor tries its keys from the newest, and says which one fitted", "[ecies]") {
  const Engine engine({.threads = 1});
  // Each has another overhead.
  const std::vector<Scheme> schemes{{}, {.format = Format::tink, .info = "i"}, {.key_id = 5}};
  std::vector<ecies::Key> keys;
  Strings sealed;
  for (const Scheme& scheme : schemes) {
    const Correspondents both(scheme, "x25519");
    keys.push_back({both.key, scheme});
    sealed.push_back(copies(both.sender.encrypt(engine, String(keys.size(), 7))).at(0));
  }
  keys.push_back(keys.front());
  sealed.push_back(copies(Correspondents({}, "x25519").sender.encrypt(engine, String{7})).at(0));
  const ecies::Messages opened = ecies::Decryptor(keys).decrypt(engine, sealed);
  CHECK(outcomes(opened) == Texts{"07", "0707", "070707", "failed"});
  for (std::size_t i = 0; i < schemes.size(); ++i) CHECK(opened.key(i) == i);
  CHECK_REFUSED("no key", ecies::Decryptor(std::span<const ecies::Key>()));
}

TEST_CASE("An item's own info takes the place of the scheme's", "[ecies]") {
  const Engine engine({.threads = 1});
  const String own{'b'};
  const std::vector<ecies::Info> info{own, std::nullopt, Bytes()};
  for (const Format format : {Format::hpke, Format::tink, Format::geth}) {
    const Correspondents both({.format = format, .info = "a"}, "p256");
    const Strings sealed = copies(both.sender.encrypt(engine, Strings(3, own), Bytes(), info));
    CHECK(outcomes(both.recipient.decrypt(engine, sealed, Bytes(), info)) == Texts(3, "62"));
    CHECK(outcomes(both.recipient.decrypt(engine, sealed)) == Texts{"failed", "62", "failed"});
    const ecies::Decryptor other({.format = format, .info = "b"}, both.key);
    CHECK(outcomes(other.decrypt(engine, sealed)) == Texts{"62", "failed", "failed"});
    CHECK_REFUSED("info for 3", other.decrypt(engine, Strings(2), Bytes(), info));
  }
  const Correspondents both({.format = Format::apple}, "x25519");
  CHECK_FALSE(both.sender.encrypt(engine, Strings(3), Bytes(), info).ok(0));
}

TEST_CASE("eciespy's Ed25519 keys are those of RFC 8032", "[ecies]") {
  // Section 7.1, test 1.
  const String seed = from_hex("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60");
  const String point = from_hex("d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
  const Engine engine({.threads = 1});
  const Scheme scheme{.format = Format::eciespy};
  const ecies::Decryptor recipient(scheme, ecies::ed25519_key(seed));
  const ecies::Encryptor sender(scheme, ecies::ed25519(), point);
  Strings sealed = copies(sender.encrypt(engine, Strings(6, String{7})));
  sealed[1][31] ^= 0x80U;
  // The neutral point, and one of order 4.
  for (const std::size_t i : {2, 3}) std::fill_n(sealed[i].begin(), 32, 0);
  sealed[2][0] = 1;
  sealed[4].resize(20);
  CHECK(outcomes(recipient.decrypt(engine, sealed)) ==
        Texts{"07", "failed", "failed", "failed", "failed", "07"});
  CHECK(recipient.decrypt(engine, Strings()).size() == 0);
  CHECK(sender.encrypt(engine, Strings()).size() == 0);
  CHECK_REFUSED("subgroup", ecies::Encryptor(scheme, ecies::ed25519(), String(32)));
  CHECK_REFUSED("no keys on ed25519", ecies::Decryptor({}, ecies::ed25519_key(seed)));
}

TEST_CASE("No two messages share an ephemeral key", "[ecies]") {
  const Correspondents both({}, "x25519");
  std::set<std::string> points;
  for (int call = 0; call < 2; ++call) {
    for (const std::string& each : outcomes(both.sender.encrypt(Engine(), Strings(8)))) {
      points.insert(each.substr(0, 64));
    }
  }
  CHECK(points.size() == 16);
}

TEST_CASE("Misuse of ECIES and HPKE is refused", "[ecies]") {
  const Engine engine({.threads = 1});
  const Correspondents both({}, "p256");
  const PrivateKey& key = both.key;
  using ecies::Decryptor;
  CHECK_REFUSED("not on p256", Decryptor({.format = Format::eciespy}, key));
  CHECK_REFUSED("no info", Decryptor({.format = Format::apple, .info = "i"}, key));
  CHECK_REFUSED("no salt", Decryptor({.salt = "s"}, key));
  CHECK_REFUSED("KDF is", Decryptor({.kdf = Hash::sha1}, key));
  CHECK_REFUSED("no AEAD but", Decryptor({.aead = Aead::export_only}, key));
  CHECK_REFUSED("low order", ecies::Encryptor({}, Curve("x25519"), String(32)));
  CHECK_REFUSED("AAD for 1", both.recipient.decrypt(engine, Strings(2), Strings(1)));
  CHECK(both.recipient.decrypt(engine, Strings()).size() == 0);

  const CurveResults ephemeral = random_scalars(key.curve(), 1);
  const auto start = [&](const hpke::Setup& setup) {
    return std::move(setup_senders(engine, key.curve(), both.point[0], setup, ephemeral).at(0));
  };
  const String psk(32, 7);
  CHECK_REFUSED("go together", start({.psk = psk}));
  CHECK_REFUSED("at least 32", start({.psk = Bytes(psk).first(31), .psk_id = psk}));
  CHECK_REFUSED("only export", start({.aead = Aead::export_only}).seal({}));
  CHECK_REFUSED("only the recipient opens", start({}).open(psk));
  CHECK_REFUSED("255", start({}).export_secret({}, 255 * 32 + 1));

  const CurveResults compressed =
      multiply_base(engine, key.curve(), ephemeral, PointForm::compressed);
  const std::vector<Bytes> encs{compressed[0], both.point[0], {}};
  const auto contexts = hpke::setup_recipients(engine, key, {}, encs);
  CHECK((!contexts.at(0) && contexts.at(1) && !contexts.at(2)));
}

}  // namespace
}  // namespace modlane::test
