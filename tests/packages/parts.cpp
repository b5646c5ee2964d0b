// Calls into every static library, so that one that a package leaves out fails the link.
#include <algorithm>
#include <modlane/dlog.hpp>
#include <modlane/ecies.hpp>
#include <modlane/factor.hpp>

int main() {
  using namespace modlane;
  const Engine engine;
  if (factor(engine, Integer(1001)).primes.size() != 3) return 1;

  const dlog::Instance instance{1000003, 2, 3, 999708, {{17175, 289954}}, {{372583, 960270}}};
  if (dlog::solve(engine, instance).k != Integer(54321)) return 2;

  const PrivateKey key = PrivateKey::generate(Curve("p256"));
  const CurveResults points = multiply_base(engine, key.curve(), key.scalar());
  const std::vector<std::uint8_t> text{1, 2, 3};
  const auto sealed = ecies::Encryptor({}, key.curve(), points[0]).encrypt(engine, text);
  const auto opened = ecies::Decryptor({}, key).decrypt(engine, sealed[0]);
  return std::ranges::equal(opened[0], text) ? 0 : 3;
}
