// Curves by name and by their numbers.
#include "modlane/curve.hpp"

#include <openssl/ec.h>
#include <openssl/objects.h>
#include <strings.h>

#include <algorithm>
#include <array>

#include "apps/curves/edwards.hpp"
#include "modlane/affine.hpp"
#include "modlane/files.hpp"
#include "modlane/modulus.hpp"
#include "modlane/prime.hpp"
#include "modlane/support/openssl.hpp"
#include "modlane/text.hpp"

namespace modlane {
namespace curves {
namespace {

struct Named {
  int id;
  std::array<const char*, 4> names;  // The name, and then its aliases without hyphens.
};

constexpr std::array<Named, 13> named_curves{{
    {NID_X9_62_prime192v1, {"p192", "secp192r1", "prime192v1", "nistp192"}},
    {NID_secp224r1, {"p224", "secp224r1", "nistp224"}},
    {NID_X9_62_prime256v1, {"p256", "secp256r1", "prime256v1", "nistp256"}},
    {NID_secp384r1, {"p384", "secp384r1", "nistp384"}},
    {NID_secp521r1, {"p521", "secp521r1", "nistp521"}},
    {NID_secp256k1, {"secp256k1", "k256", "p256k1", "p256k"}},
    {NID_brainpoolP256r1, {"brainpoolP256r1"}},
    {NID_brainpoolP384r1, {"brainpoolP384r1"}},
    {NID_brainpoolP512r1, {"brainpoolP512r1"}},
    {NID_X25519, {"x25519", "curve25519"}},
    {NID_X448, {"x448", "curve448"}},
    {NID_ED25519, {"ed25519", "edwards25519"}},
    {NID_undef, {"ristretto255"}},
}};

// OpenSSL's other curves over prime fields, under its names.
const std::vector<Named>& other_curves() {
  static const std::vector<Named> all = [] {
    std::vector<EC_builtin_curve> built_in(EC_get_builtin_curves(nullptr, 0));
    EC_get_builtin_curves(built_in.data(), built_in.size());
    std::vector<Named> found;
    for (const EC_builtin_curve& each : built_in) {
      // Making each group to ask for its field would take milliseconds.
      if (std::string_view(each.comment).find("binary field") == std::string_view::npos &&
          std::ranges::count(named_curves, each.nid, &Named::id) == 0) {
        found.push_back({each.nid, {OBJ_nid2sn(each.nid)}});
      }
    }
    return found;
  }();
  return all;
}

std::string without_hyphens(std::string_view name) {
  std::string text(name);
  std::erase(text, '-');
  return text;
}

const Named& find_named(std::string_view name) {
  const std::string key = without_hyphens(name);
  const auto matches = [&](const char* each) {
    return each != nullptr && key.find('\0') == std::string::npos &&
           strcasecmp(without_hyphens(each).c_str(), key.c_str()) == 0;
  };
  for (const Named& curve : named_curves) {
    if (std::ranges::any_of(curve.names, matches)) return curve;
  }
  for (const Named& curve : other_curves()) {
    if (matches(curve.names[0])) return curve;
  }
  const std::string shown = looks_like_secret(name) ? "that" : "'" + printable(name) + "'";
  throw Error("there is no curve called " + shown + "; choose from " + Curve::choices() +
              " and OpenSSL's other prime curves");
}

Integer as_integer(const BIGNUM* number) {
  std::vector<unsigned char> bytes(BN_num_bytes(number));
  BN_bn2bin(number, bytes.data());
  Integer value;
  mpz_import(value.get_mpz_t(), bytes.size(), 1, 1, 0, 0, bytes.data());
  return value;
}

Weierstrass published_parameters(int id) {
  const auto group = own(EC_GROUP_new_by_curve_name(id), EC_GROUP_free);
  require_openssl(EC_GROUP_get_field_type(group.get()) == NID_X9_62_prime_field);
  const auto fresh = [] { return own(BN_new(), BN_free); };
  const std::array numbers{fresh(), fresh(), fresh(), fresh(), fresh()};
  const auto& [p, a, b, x, y] = numbers;
  require_openssl(EC_GROUP_get_curve(group.get(), p.get(), a.get(), b.get(), nullptr) == 1);
  require_openssl(EC_POINT_get_affine_coordinates(group.get(), EC_GROUP_get0_generator(group.get()),
                                                  x.get(), y.get(), nullptr) == 1);
  return {as_integer(p.get()),
          as_integer(a.get()),
          as_integer(b.get()),
          as_integer(x.get()),
          as_integer(y.get()),
          as_integer(EC_GROUP_get0_order(group.get())),
          as_integer(EC_GROUP_get0_cofactor(group.get()))};
}

void append_oid(int id, std::vector<std::uint8_t>& der) {
  const std::size_t start = der.size();
  const int size = i2d_ASN1_OBJECT(OBJ_nid2obj(id), nullptr);
  require_openssl(size > 0);
  der.resize(start + size);
  std::uint8_t* end = &der[start];
  i2d_ASN1_OBJECT(OBJ_nid2obj(id), &end);
}

std::shared_ptr<const CurveContext> named_context(const Named& named) {
  const std::string name = named.names[0];
  std::shared_ptr<CurveContext> context;
  if (named.id == NID_undef) return std::make_shared<CurveContext>(name, Model::ristretto255);
  if (named.id == NID_ED25519) {
    context = std::make_shared<CurveContext>(name, Model::ed25519);
  } else if (named.id != NID_X25519 && named.id != NID_X448) {
    context = std::make_shared<CurveContext>(name, published_parameters(named.id));
    append_oid(NID_X9_62_id_ecPublicKey, context->algorithm);
  } else {
    const auto shape = named.id == NID_X25519 ? Montgomery{121665, 9, 3} : Montgomery{39081, 5, 2};
    context = std::make_shared<CurveContext>(name, Modulus(name).value(), shape);
  }
  append_oid(named.id, context->algorithm);
  return context;
}

Weierstrass checked(Weierstrass curve) {
  const auto require = [](bool holds, const char* cause) {
    if (!holds) throw Error(std::string("not a usable curve: ") + cause);
  };
  const auto& [p, a, b, x, y, order, cofactor] = curve;
  require(bit_length(p) < max_modulus_bits, "p must be shorter than 8192 bits");
  require(p > 3 && is_prime(p), "p must be a prime above 3");
  curve.a = mod(a, p);
  curve.b = mod(b, p);
  require(!is_singular(curve), "it is singular");
  require(x >= 0 && x < p && y >= 0 && y < p && is_on(curve, {x, y}), "the generator is not on it");
  const Integer trace = p + 1 - order * cofactor;
  require(cofactor > 0 && trace * trace <= 4 * p,
          "order * cofactor is too far from p to be its number of points");
  require(order > 2 && is_prime(order), "the order must be an odd prime");
  // Otherwise a point of that order might lie outside the generator's subgroup.
  require(cofactor % order != 0, "the order must not divide the cofactor");
  require(!known_multiple(curve, order), "the generator does not have the stated order");
  return curve;
}

}  // namespace

CurveContext::CurveContext(std::string own_name, const Weierstrass& parameters)
    : name(std::move(own_name)),
      model(Model::weierstrass),
      curve(parameters),
      endomorphism(find_endomorphism(parameters)),
      field_bits(bit_length(parameters.p)),
      scalar_bits(bit_length(parameters.order)),
      group_(weierstrass_group(*this)) {}

CurveContext::CurveContext(std::string own_name, const Integer& prime, Montgomery shape)
    : name(std::move(own_name)),
      model(Model::montgomery),
      montgomery(shape),
      field_bits(bit_length(prime)),
      scalar_bits(field_bits) {
  curve.p = prime;
}

CurveContext::CurveContext(std::string own_name, Model on_edwards25519)
    : name(std::move(own_name)),
      model(on_edwards25519),
      field_bits(bit_length(edwards25519().p)),
      scalar_bits(bit_length(edwards25519().order)),
      group_(model == Model::ed25519 ? ed25519_group(*this) : ristretto255_group(*this)) {
  curve.p = edwards25519().p;
  curve.order = edwards25519().order;
}

const Group& CurveContext::group() const {
  if (!group_) throw Error(name + " is for key agreement; its points cannot be added");
  return *group_;
}

const Formula& CurveContext::formula(Formula (*record)(const CurveContext&)) const {
  const std::lock_guard lock(mutex_);
  const auto found = formulas_.find(record);
  return (found != formulas_.end() ? found : formulas_.emplace(record, record(*this)).first)
      ->second;
}

int openssl_id(const Curve& curve) {
  if (curve.name().empty()) throw Error("only a key of a named curve can be saved");
  const int id = find_named(curve.name()).id;
  if (id == NID_undef) throw Error(curve.name() + " has no standard key file; keep a key in hex");
  return id;
}

}  // namespace curves

Curve::Curve(std::string_view name) {
  static std::mutex mutex;
  static std::map<int, std::shared_ptr<const curves::CurveContext>> contexts;
  const curves::Named& named = curves::find_named(name);
  const std::lock_guard lock(mutex);
  auto& context = contexts[named.id];
  if (!context) context = curves::named_context(named);
  context_ = context;
}

Curve::Curve(const Weierstrass& parameters)
    : context_(std::make_shared<const curves::CurveContext>("", curves::checked(parameters))) {}

std::vector<std::string> Curve::names() {
  std::vector<std::string> all;
  all.reserve(curves::named_curves.size() + curves::other_curves().size());
  for (const curves::Named& each : curves::named_curves) all.emplace_back(each.names[0]);
  for (const curves::Named& each : curves::other_curves()) all.emplace_back(each.names[0]);
  return all;
}

std::string Curve::choices() {
  std::string text;
  for (const curves::Named& each : curves::named_curves) text.append(" ").append(each.names[0]);
  return text.substr(1);
}

bool Curve::operator==(const Curve& other) const {
  if (context_ == other.context_) return true;
  return weierstrass() && other.weierstrass() && parameters() == other.parameters();
}

const std::string& Curve::name() const { return context_->name; }
bool Curve::weierstrass() const { return context_->model == curves::Model::weierstrass; }
bool Curve::montgomery() const { return context_->montgomery.has_value(); }
std::size_t Curve::field_bytes() const { return context_->field_bytes; }
std::size_t Curve::scalar_bytes() const { return context_->scalar_bytes; }

const Weierstrass& Curve::parameters() const {
  if (!weierstrass()) throw Error(name() + " is not a short Weierstrass curve");
  return context_->curve;
}

const Integer& Curve::order() const {
  static_cast<void>(context_->group());
  return context_->curve.order;
}

}  // namespace modlane
