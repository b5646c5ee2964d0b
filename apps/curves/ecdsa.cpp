// ECDSA with the nonces of RFC 6979, as formulas modulo the order and modulo p in turn. z is the
// digest as a number.
#include <algorithm>
#include <numeric>

#include "apps/curves/der.hpp"
#include "apps/curves/multiply.hpp"
#include "apps/curves/weierstrass.hpp"
#include "modlane/secrets.hpp"
#include "modlane/support/hash.hpp"
#include "modlane/wiped.hpp"

namespace modlane {
namespace curves {
namespace {

// Only on a toy curve does a first nonce ever give r = 0 or s = 0.
constexpr unsigned most_nonces = 256;

// Computes r, s, the smaller of s and -s, and whether that is -s. Taking x as a residue reduces it.
Formula signature_numbers(const CurveContext& /*context*/) {
  return Formula([](const Secret<Residue>& x, const Secret<Residue>& nonce_inverse,
                    const Secret<Residue>& key, const Residue& z) {
    const Residue s = nonce_inverse * (z + x * key);
    const Mask high = -s < s;
    return std::tuple(Residue(x), s, select(high, -s, s), high);
  });
}

Formula verifying_scalars(const CurveContext& /*context*/) {
  return Formula([](const Residue& z, const Residue& r, const Residue& s_inverse) {
    return std::pair(z * s_inverse, r * s_inverse);
  });
}

// Reads the leftmost `bits` bits of the string, or all of it: this is RFC 6979's bits2int.
void read_leftmost(Bytes bytes, unsigned bits, std::span<Limb> number) {
  bytes = bytes.first(std::min<std::size_t>(bytes.size(), (bits + 7) / 8));
  read_big_endian(bytes, number);
  if (8 * bytes.size() <= bits) return;
  const unsigned excess = 8 * bytes.size() - bits;
  for (std::size_t i = 0; i < number.size(); ++i) {
    number[i] = number[i] >> excess | (i + 1 < number.size() ? number[i + 1] << (64 - excess) : 0);
  }
}

LimbColumn read_digests(const Chunk& chunk, const ByteStrings& digests,
                        bool (*usable)(std::size_t)) {
  LimbColumn z(chunk.count, chunk.context.scalar_bits);
  chunk.for_each(chunk.count, [&](std::size_t item) {
    const Bytes digest = digests[item];
    if (!usable(digest.size())) chunk.fail(item, chunk.count, CurveStatus::bad_digest_length);
    read_leftmost(digest, chunk.context.scalar_bits, z[item]);
  });
  return z;
}

bool has_hash(std::size_t digest_size) { return support::hash_of_length(digest_size).has_value(); }

// The deterministic nonces of RFC 6979, section 3.2, whose K is held as `mac`.
class NonceGenerator {
 public:
  explicit NonceGenerator(const CurveContext& context)
      : context_(context), seed_(2 * context.scalar_bytes), candidate_(context.scalar_bytes) {}

  // `z` is reduced modulo the order. The first `skipped` nonces are passed over.
  void generate(support::Hash hash, std::span<const Limb> key, std::span<const Limb> z,
                unsigned skipped, std::span<Limb> nonce) {
    const std::size_t width = context_.scalar_bytes;
    write_big_endian(key, std::span(seed_).first(width));
    write_big_endian(z, std::span(seed_).last(width));
    support::ShortSecret v(digest_bytes(hash));
    support::Hmac mac(hash, v.bytes());
    std::ranges::fill(v.writable(), 1);
    const auto update = [&](std::uint8_t separator, Bytes seed) {
      mac = support::Hmac(hash, mac.of({v.bytes(), Bytes(&separator, 1), seed}).bytes());
      v = mac.of({v.bytes()});
    };
    update(0, seed_);
    update(1, seed_);
    for (;; update(0, {})) {
      for (std::size_t filled = 0; filled < width; filled += v.bytes().size()) {
        v = mac.of({v.bytes()});
        std::copy_n(v.bytes().begin(), std::min(v.bytes().size(), width - filled),
                    &candidate_[filled]);
      }
      read_leftmost(candidate_, context_.scalar_bits, nonce);
      // A candidate that is dropped says nothing about the next one.
      if (declassify(is_scalar(nonce, context_.curve.order)) && skipped-- == 0) return;
    }
  }

 private:
  const CurveContext& context_;
  WipedBytes seed_;  // The key, and then z.
  WipedBytes candidate_;
};

class Signer {
 public:
  Signer(const Chunk& chunk, const ByteStrings& keys, const ByteStrings& digests,
         SignOptions options)
      : chunk_(chunk),
        digests_(digests),
        options_(options),
        keys_(read_scalars(chunk, keys)),
        z_(chunk.order_engine.reduce(read_digests(chunk, digests, has_hash),
                                     chunk.context.curve.order)) {}

  void run() {
    std::vector<std::size_t> pending(chunk_.count);
    std::iota(pending.begin(), pending.end(), 0);
    std::erase_if(pending, [&](std::size_t item) { return !chunk_.ok(item); });
    for (unsigned tried = 0; tried < most_nonces && !pending.empty(); ++tried) {
      pending = try_nonces(pending, tried);
    }
    for (const std::size_t item : pending)
      chunk_.fail(item, chunk_.count, CurveStatus::no_signature);
  }

 private:
  // Returns the items that need another nonce.
  std::vector<std::size_t> try_nonces(const std::vector<std::size_t>& items, unsigned tried) {
    const CurveContext& context = chunk_.context;
    const LimbColumn keys(items.size(), context.scalar_bits);
    const LimbColumn z(items.size(), context.scalar_bits);
    const LimbColumn k(items.size(), context.scalar_bits);
    chunk_.in_ranges(items.size(), [&](std::size_t first, std::size_t end) {
      NonceGenerator nonces(context);
      for (std::size_t i = first; i < end; ++i) {
        std::ranges::copy(keys_[items[i]], keys[i].begin());
        std::ranges::copy(z_.limbs(items[i]), z[i].begin());
        const support::Hash hash = *support::hash_of_length(digests_[items[i]].size());
        nonces.generate(hash, keys[i], z[i], tried, k[i]);
      }
    });
    const Results x = to_affine(chunk_, triple_of(base_multiples(chunk_, k)));
    const Results r = chunk_.modulo_order(
        signature_numbers, {x, chunk_.order_engine.inv(k, context.curve.order), keys, z});
    const Results s = r.output(options_.low_s ? 2 : 1);

    const Results y = x.output(1);
    const Results high = r.output(3);
    const bool has_room = context.curve.order < context.curve.p;
    // Negating s is negating the nonce.
    const auto recovery_id = [&](std::size_t i) {
      const Limb parity = (y.limbs(i)[0] ^ (options_.low_s ? high.limbs(i)[0] : 0)) & 1;
      const bool wrapped = has_room && declassify(!is_below(x.limbs(i), context.curve.order));
      return static_cast<std::uint8_t>((declassify(parity != 0) ? 1 : 0) + (wrapped ? 2 : 0));
    };

    const auto failed = [&](std::size_t i) { return all_zero(r.limbs(i)) || all_zero(s.limbs(i)); };
    chunk_.in_ranges(items.size(), [&](std::size_t first, std::size_t end) {
      const bool has_id = options_.form == SignatureForm::recoverable;
      std::vector<std::uint8_t> raw(2 * context.scalar_bytes + (has_id ? 1 : 0));
      std::vector<std::uint8_t> der;
      for (std::size_t i = first; i < end; ++i) {
        declassify(r.limbs(i));
        declassify(s.limbs(i));
        if (failed(i)) continue;
        if (has_id) raw.back() = recovery_id(i);
        write(items[i], r.limbs(i), s.limbs(i), raw, der);
      }
    });
    std::vector<std::size_t> again;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (failed(i)) again.push_back(items[i]);
    }
    return again;
  }

  // The last two are scratch space, but for the recovery id at the end of `raw`.
  void write(std::size_t item, std::span<const Limb> r, std::span<const Limb> s,
             std::vector<std::uint8_t>& raw, std::vector<std::uint8_t>& der) const {
    const std::span first = std::span(raw).first(raw.size() / 2);
    const std::span second = std::span(raw).subspan(first.size(), first.size());
    write_big_endian(r, first);
    write_big_endian(s, second);
    if (options_.form == SignatureForm::der) write_der({first, second}, der);
    const Bytes bytes = options_.form == SignatureForm::der ? der : raw;
    std::ranges::copy(bytes, chunk_.output(item, bytes.size()).begin());
  }

  const Chunk& chunk_;
  ByteStrings digests_;
  SignOptions options_;
  LimbColumn keys_;
  Results z_;
};

// Ethereum adds 27.
std::optional<unsigned> read_recovery_id(std::uint8_t v) {
  if (v == 27 || v == 28) return v - 27;
  if (v <= 3) return v;
  return {};
}

CurveStatus split_signature(Bytes bytes, std::size_t width, SignatureForm form,
                            SignatureParts& parts) {
  const bool has_id = bytes.size() == 2 * width + 1 && read_recovery_id(bytes.back());
  const bool is_raw = has_id || bytes.size() == 2 * width;
  if (form != SignatureForm::der && (has_id || (is_raw && form == SignatureForm::raw))) {
    parts = {bytes.first(width), bytes.subspan(width, width)};
    return CurveStatus::ok;
  }
  if (const std::optional<SignatureParts> found = parse_der(bytes)) {
    parts = *found;
    return form == SignatureForm::der ? CurveStatus::ok : CurveStatus::signature_is_der;
  }
  if (!is_raw && bytes.size() != 2 * width + 1) return CurveStatus::bad_signature_encoding;
  return form == SignatureForm::der ? CurveStatus::signature_is_raw : CurveStatus::bad_recovery_id;
}

// r and s are 1 where an item has failed.
struct Signatures {
  Signatures(const Chunk& chunk, const ByteStrings& encoded, VerifyOptions options)
      : r(chunk.count, chunk.context.scalar_bits), s(chunk.count, chunk.context.scalar_bits) {
    const Integer& order = chunk.context.curve.order;
    const Integer least_high = order / 2 + 1;
    const auto read = [&](std::size_t item) {
      SignatureParts parts;
      const CurveStatus status =
          split_signature(encoded[item], chunk.context.scalar_bytes, options.form, parts);
      if (status != CurveStatus::ok) return status;
      if (!read_scalar(parts.r, order, r[item]) || !read_scalar(parts.s, order, s[item])) {
        return CurveStatus::wrong_signature;
      }
      return !options.low_s || is_below(s[item], least_high) ? status : CurveStatus::high_s;
    };
    chunk.for_each(chunk.count, [&](std::size_t item) {
      const CurveStatus status = read(item);
      if (status == CurveStatus::ok) return;
      chunk.fail(item, chunk.count, status);
      assign(r[item], Limb{1});
      assign(s[item], Limb{1});
    });
  }

  LimbColumn r, s;
};

bool is_not_empty(std::size_t digest_size) { return digest_size != 0; }

void verify_chunk(const Chunk& chunk, const ByteStrings& points, const ByteStrings& digests,
                  const ByteStrings& signatures, VerifyOptions options) {
  const Integer& order = chunk.context.curve.order;
  const PointColumns keys = chunk.context.group().read(chunk, points, Identity::refused);
  const LimbColumn z = read_digests(chunk, digests, is_not_empty);
  const auto [r, s] = Signatures(chunk, signatures, options);

  const Results u = chunk.modulo_order(verifying_scalars, {z, r, chunk.order_engine.inv(s, order)});
  const Results sum = combinations_vartime(chunk, u, u.output(1), keys);
  const Results x = chunk.order_engine.reduce(to_affine(chunk, triple_of(sum)), order);
  for (std::size_t item = 0; item < chunk.count; ++item) {
    if (x.status(item) != Status::ok || !std::ranges::equal(x.limbs(item), r[item])) {
      chunk.fail(item, chunk.count, CurveStatus::wrong_signature);
    }
  }
}

// The nonce points that the signatures name, in SEC 1. An x that is too large leaves a malformed
// one.
std::vector<std::uint8_t> nonce_points(const Chunk& chunk, const ByteStrings& signatures,
                                       const LimbColumn& r) {
  const Weierstrass& curve = chunk.context.curve;
  const std::size_t width = 1 + chunk.context.field_bytes;
  std::vector<std::uint8_t> points(chunk.count * width);
  chunk.in_ranges(chunk.count, [&](std::size_t item, std::size_t end) {
    std::vector<Limb> limbs(divide_up(width, sizeof(Limb)));
    for (Integer x; item < end; ++item) {
      if (!chunk.ok(item)) continue;
      const unsigned id = read_recovery_id(signatures[item].back()).value_or(0);
      mpz_import(x.get_mpz_t(), r[item].size(), -1, sizeof(Limb), 0, 0, r[item].data());
      if (id >= 2) x += curve.order;
      if (x >= curve.p) continue;
      assign(limbs, x);
      write_big_endian(limbs, std::span(points).subspan(item * width, width));
      points[item * width] = even_y | (id & 1);
    }
  });
  return points;
}

// The key is (s R - z G) / r.
void recover_chunk(const Chunk& chunk, const ByteStrings& digests, const ByteStrings& signatures,
                   PointForm form) {
  const Group& group = chunk.context.group();
  const Integer& order = chunk.context.curve.order;
  const Results minus_z = chunk.order_engine.neg(read_digests(chunk, digests, is_not_empty), order);
  const auto [r, s] = Signatures(chunk, signatures, {SignatureForm::recoverable});
  const std::span statuses = std::span(chunk.storage.status).subspan(chunk.first, chunk.count);
  const std::vector<CurveStatus> after_reading(statuses.begin(), statuses.end());

  const std::vector<std::uint8_t> encoded = nonce_points(chunk, signatures, r);
  const PointColumns nonces =
      group.read(chunk, {encoded, 1 + chunk.context.field_bytes}, Identity::refused);
  const Results u =
      chunk.modulo_order(verifying_scalars, {minus_z, s, chunk.order_engine.inv(r, order)});
  group.write(chunk, triple_of(combinations_vartime(chunk, u, u.output(1), nonces)), form,
              Identity::refused);
  // The caller gave no point, so a point's fault would mislead.
  for (std::size_t item = 0; item < chunk.count; ++item) {
    if (statuses[item] != after_reading[item]) statuses[item] = CurveStatus::no_public_key;
  }
}

void require_ecdsa(const Curve& curve, SignatureForm form) {
  if (!curve.weierstrass()) throw Error(curve.name() + " has no ECDSA");
  if (form == SignatureForm::recoverable && curve.parameters().p > 2 * curve.order()) {
    throw Error("a recovery id is too short for this curve, whose p is over twice its order");
  }
}

}  // namespace
}  // namespace curves

CurveResults sign(const Engine& engine, const Curve& curve, const ByteStrings& keys,
                  const ByteStrings& digests, SignOptions options) {
  curves::require_ecdsa(curve, options.form);
  const std::size_t longest = curves::longest_der(curve.scalar_bytes());
  const auto work = [&](const curves::Chunk& chunk) {
    curves::Signer(chunk, chunk.slice(keys), chunk.slice(digests), options).run();
  };
  return curves::run_in_chunks(
      {engine, curve, {keys, digests}, longest, true, curves::base_products}, work);
}

CurveResults verify(const Engine& engine, const Curve& curve, const ByteStrings& points,
                    const ByteStrings& digests, const ByteStrings& signatures,
                    VerifyOptions options) {
  curves::require_ecdsa(curve, options.form);
  const auto work = [&](const curves::Chunk& chunk) {
    curves::verify_chunk(chunk, chunk.slice(points), chunk.slice(digests), chunk.slice(signatures),
                         options);
  };
  return curves::run_in_chunks(
      {engine, curve, {points, digests, signatures}, 0, false, curves::check_products}, work);
}

CurveResults recover(const Engine& engine, const Curve& curve, const ByteStrings& digests,
                     const ByteStrings& signatures, PointForm form) {
  curves::require_ecdsa(curve, SignatureForm::recoverable);
  const auto work = [&](const curves::Chunk& chunk) {
    curves::recover_chunk(chunk, chunk.slice(digests), chunk.slice(signatures), form);
  };
  const std::size_t size = encoded_size(curves::CurveContext::of(curve), form);
  return curves::run_in_chunks(
      {engine, curve, {digests, signatures}, size, false, curves::check_products}, work);
}

}  // namespace modlane
