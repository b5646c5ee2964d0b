#include "apps/ecies/formats.hpp"

#include <algorithm>

#include "apps/ecies/key_schedule.hpp"

namespace modlane::ecies {
namespace {

void refuse_if(bool given, const std::string& what) {
  if (given) throw Error("this format has no " + what);
}

bool has_info(Format format) { return format != Format::eciespy && format != Format::apple; }

void check_options(const Scheme& scheme) {
  const auto other_than = [&](auto... formats) { return ((scheme.format != formats) && ...); };
  using enum Format;
  refuse_if(scheme.kdf != Hash::sha256 && other_than(hpke, tink, apple), "KDF but sha256");
  refuse_if(!scheme.info.empty() && !has_info(scheme.format), "info");
  refuse_if(!scheme.salt.empty() && other_than(tink), "salt");
  refuse_if(scheme.key_id && other_than(hpke, tink), "key id");
  refuse_if(scheme.compressed && other_than(eciespy, tink), "compressed points");
  refuse_if(scheme.compressed_kdf && other_than(eciespy),
            "option for compressed points in the KDF");
  refuse_if(scheme.short_nonce && other_than(eciespy), "option for a short nonce");
  refuse_if(scheme.zero_iv && other_than(apple), "option for a zero IV");
  refuse_if(scheme.legacy_prefix && !scheme.key_id, "legacy prefix without a key id");
  refuse_if(scheme.bare_point && (other_than(tink) || scheme.compressed),
            "option for a bare point, or none that is compressed");
}

void check_curve(Format format, const Curve& curve) {
  if (curve == ed25519()) return refuse_if(format != Format::eciespy, "keys on ed25519");
  std::string names;
  for (const Curve& each : curves_of(format)) {
    if (each.name() == curve.name()) return;
    names += (names.empty() ? "" : ", ") + each.name();
  }
  throw Error("this format takes a key on " + names + ", not on " +
              (curve.name().empty() ? "an unnamed curve" : curve.name()));
}

/// The first of `known` is the default.
Aead choose(const Scheme& scheme, std::initializer_list<Aead> known, const std::string& names) {
  const Aead aead = scheme.aead.value_or(*known.begin());
  refuse_if(std::ranges::count(known, aead) == 0, "AEAD but " + names);
  return aead;
}

/// Its points have only one encoding.
bool has_one_form(const Curve& curve) { return !curve.weierstrass(); }

PointForm form(bool compressed) {
  return compressed ? PointForm::compressed : PointForm::uncompressed;
}

/// HKDF of the ephemeral point and then the shared one.
auto hkdf_of_points(const Scheme& scheme) {
  return [hash = scheme.kdf, salt = Hmac(scheme.kdf, bytes_of(scheme.salt)), usual = scheme.info](
             Bytes ephemeral, Bytes shared, Info info, MutableBytes secret) {
    Hmac(hash, salt.of({ephemeral, shared}).bytes())
        .expand({info.value_or(bytes_of(usual))}, secret);
  };
}

CipherSuite hpke_suite(const Scheme& scheme, const Curve& curve, Bytes recipient) {
  const Aead aead = choose(scheme, {Aead::aes128gcm, Aead::aes256gcm, Aead::chacha20poly1305},
                           "aes128gcm, aes256gcm or chacha20poly1305");
  const KeySchedule schedule(curve, {scheme.kdf, aead, bytes_of(scheme.info)}, recipient, {});
  return {.envelope = {.aead = aead, .nonce_bytes = hpke_nonce_bytes, .sends_nonce = false},
          .takes_aad = true,
          .derive = [schedule](Bytes ephemeral, Bytes shared, Info info, MutableBytes secret) {
            schedule.derive_keys(schedule.secret(ephemeral, shared, {}), secret, info);
          }};
}

CipherSuite eciespy_suite(const Scheme& scheme, const Curve& curve) {
  const Aead aead =
      choose(scheme, {Aead::aes256gcm, Aead::xchacha20poly1305}, "aes256gcm or xchacha20poly1305");
  refuse_if(scheme.short_nonce && aead != Aead::aes256gcm, "short nonce with xchacha20poly1305");
  CipherSuite suite{.envelope = {.aead = aead, .nonce_bytes = 16, .tag_first = true},
                    .sent = form(scheme.compressed),
                    .shared = form(scheme.compressed_kdf),
                    .derive = hkdf_of_points(scheme)};
  if (scheme.short_nonce) suite.envelope.nonce_bytes = 12;
  if (aead == Aead::xchacha20poly1305) suite.envelope.nonce_bytes = 24;
  if (suite.sent != suite.shared && !has_one_form(curve)) suite.hashed = suite.shared;
  return suite;
}

CipherSuite tink_suite(const Scheme& scheme) {
  const Aead aead =
      choose(scheme,
             {Aead::aes128gcm, Aead::aes256gcm, Aead::xchacha20poly1305, Aead::tink_aes128ctr_hmac,
              Aead::tink_aes256ctr_hmac},
             "aes128gcm, aes256gcm, xchacha20poly1305, aes128ctr-hmac or aes256ctr-hmac");
  CipherSuite suite{.envelope = {.aead = aead, .nonce_bytes = 16},
                    .sent = form(scheme.compressed),
                    .derive = hkdf_of_points(scheme)};
  if (aead == Aead::aes128gcm || aead == Aead::aes256gcm) suite.envelope.nonce_bytes = 12;
  if (aead == Aead::xchacha20poly1305) suite.envelope.nonce_bytes = 24;
  return suite;
}

CipherSuite apple_suite(const Scheme& scheme, const Curve& curve) {
  // Apple takes a key's size to be half that of its point, so X448 counts as short too.
  const bool is_short = curve.montgomery() || curve.field_bytes() <= 32;
  const Aead aead = choose(scheme, {is_short ? Aead::aes128gcm : Aead::aes256gcm},
                           "the one that the curve's size implies");
  const std::size_t derived = key_bytes(aead) + (scheme.zero_iv ? 0 : 16);
  return {.envelope = {.aead = aead, .nonce_bytes = 16, .sends_nonce = false},
          .takes_aad = true,
          // ANSI X9.63.
          .derive = [hash = scheme.kdf, derived](Bytes ephemeral, Bytes shared, Info /*info*/,
                                                 MutableBytes secret) {
            const std::size_t size = digest_bytes(hash);
            for (std::size_t at = 0; at < derived; at += size) {
              const ShortSecret block =
                  Hasher(hash).add({shared, big_endian<4>(1 + at / size), ephemeral}).finish();
              std::copy_n(block.bytes().begin(), std::min(size, derived - at), &secret[at]);
            }
          }};
}

CipherSuite geth_suite(const Scheme& scheme) {
  const Aead aead = choose(scheme, {Aead::aes128ctr_hmac}, "AES-128-CTR with HMAC");
  return {
      .envelope = {.aead = aead, .nonce_bytes = 16},
      .takes_aad = true,
      // One block of SP 800-56's concatenation KDF. The MAC's key is the hash of its second half.
      .derive = [usual = scheme.info](Bytes /*ephemeral*/, Bytes shared, Info info,
                                      MutableBytes secret) {
        const ShortSecret block =
            sha256({big_endian<4>(1), shared, info.value_or(bytes_of(usual))});
        const ShortSecret mac = sha256({block.bytes().last(16)});
        std::ranges::copy(block.bytes().first(16), secret.begin());
        std::ranges::copy(mac.bytes(), secret.begin() + 16);
      }};
}

CipherSuite choose_suite(const Scheme& scheme, const Curve& curve, Bytes recipient) {
  if (scheme.format == Format::hpke) return hpke_suite(scheme, curve, recipient);
  if (scheme.format == Format::eciespy) return eciespy_suite(scheme, curve);
  if (scheme.format == Format::tink) return tink_suite(scheme);
  if (scheme.format == Format::apple) return apple_suite(scheme, curve);
  return geth_suite(scheme);
}

}  // namespace

std::vector<Curve> curves_of(Format format) {
  const auto named = [](auto... names) { return std::vector{Curve(names)...}; };
  if (format == Format::hpke) return named("x25519", "x448", "p256", "p384", "p521");
  if (format == Format::eciespy) return named("secp256k1", "x25519");
  if (format == Format::tink) return named("p256", "p384", "p521", "x25519");
  if (format == Format::apple) return named("p256", "p384", "p521", "x25519", "x448");
  return named("secp256k1", "p256");
}

CipherSuite make_suite(const Scheme& scheme, const Curve& curve, Bytes recipient) {
  check_curve(scheme.format, curve);
  check_options(scheme);
  CipherSuite suite = choose_suite(scheme, curve, recipient);
  const bool compressed = suite.sent == PointForm::compressed && !has_one_form(curve);
  suite.envelope.point_bytes = compressed ? 1 + curve.field_bytes() : recipient.size();
  if (scheme.bare_point && !has_one_form(curve)) --suite.envelope.point_bytes;
  suite.takes_info = has_info(scheme.format);
  if (scheme.key_id) {
    const std::uint64_t kind = scheme.legacy_prefix ? 0 : 1;
    const auto prefix = big_endian<5>(kind << 32 | *scheme.key_id);
    suite.envelope.prefix.assign(prefix.begin(), prefix.end());
  }
  return suite;
}

}  // namespace modlane::ecies
