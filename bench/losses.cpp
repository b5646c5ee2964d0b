// The work that modlane is known to do slower than its peers, on one thread.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "bench/against_gmp.hpp"
#include "bench/report.hpp"
#include "bench/shell.hpp"
#include "bench/workload.hpp"
#include "tests/curves/openssl_peer.hpp"

namespace modlane::bench {
namespace {

Comparison mul_with_own_moduli(std::size_t bits) {
  const OwnModuli in(bits, 4096);
  const Engine engine = one_core("auto");
  Plain ours = in.a;
  Plain theirs = in.b;
  const std::size_t width = in.m.width;
  std::vector<Limb> product(2 * width);
  std::vector<Limb> quotient(width + 1);
  const auto gmp = [&] {
    const auto n = static_cast<mp_size_t>(width);
    for (std::size_t i = 0; i < theirs.limbs.size(); i += width) {
      mpn_mul_n(product.data(), &in.a.limbs[i], &in.b.limbs[i], n);
      mpn_tdiv_qr(quotient.data(), &theirs.limbs[i], 0, product.data(), 2 * n, &in.m.limbs[i], n);
    }
  };
  const Comparison result = compare(
      {4096, [&] { engine.mul(in.a.array(), in.b.array(), in.m.array(), ours.destination()); }},
      {4096, gmp});
  if (ours.limbs != theirs.limbs) throw Error("the products differ from GMP's");
  return result;
}

Comparison one_ecdh(const std::string& name) {
  const Engine engine = one_core("auto");
  const Curve curve(name);
  const test::OpensslKey own(curve);
  const test::OpensslKey other(curve);
  const std::vector<std::uint8_t> scalar = own.scalar();
  const std::vector<std::uint8_t> point = other.point();
  const auto ours = [&] { return multiply(engine, curve, Bytes(scalar), Bytes(point)); };
  const CurveResults secret = ours();
  if (!std::ranges::equal(secret[0], own.agree(other))) throw Error("the secrets differ");
  return compare({1, ours}, {1, [&] { return own.agree(other); }});
}

// The command is built into the same folder as this program.
std::filesystem::path command_path() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("modlane");
}

// `input | program arguments` beside `input | modlane program arguments`. The outputs must be
// equal, or if `field` is given, that field of a save line.
Row command_row(const std::string& work, const std::string& peer, double items,
                const std::string& input, const std::string& program, const std::string& arguments,
                const std::string& field = {}) {
  const auto measure = [=] {
    std::string path;
    for (const char c : command_path().string()) path += c == '\'' ? R"('\'')" : std::string(1, c);
    const std::string our_line =
        fmt::format("{} | '{}' {} --threads 1 {}", input, path, program, arguments);
    const std::string their_line = fmt::format("{} | {} {}", input, program, arguments);
    std::string ours;
    std::string theirs;
    const Comparison result = compare({items, [&] { ours = output_of(our_line); }},
                                      {items, [&] { theirs = output_of(their_line); }}, 7);
    for (std::string* output : {&ours, &theirs}) {
      if (field.empty()) break;
      output->erase(0, output->find(field));
      *output = output->substr(0, output->find(';'));
    }
    if (ours.empty() || ours != theirs) throw Error("the output differs from that of " + peer);
    return result;
  };
  return {work, peer,    "auto",
          0,    measure, exists(command_path()) ? unless(installed(program), peer) : "the command"};
}

Table rows() {
  Table all;
  const auto add = [&](const std::string& work, const char* peer,
                       std::function<Comparison()> measure) {
    all.push_back({work, peer, "auto", 0, std::move(measure)});
  };
  for (const std::size_t items : {1, 16}) {
    add(fmt::format("`mul`, 256 bits, a batch of {}", items), "GMP",
        [=] { return mul_against_gmp(one_core("auto"), random_odd(256), {items, 4096}); });
  }
  add("`pow`, 256 bits, a batch of 1", "GMP",
      [] { return pow_against_gmp(one_core("auto"), random_odd(256), {1, 256}); });
  add("`inv`, 256 bits, a batch of 1", "GMP",
      [] { return inv_against_gmp(one_core("auto"), 256, {1, 256}); });
  for (const char* curve : {"x25519", "p256"}) {
    add(fmt::format("ECDH, {}, a batch of 1", curve), "OpenSSL", [=] { return one_ecdh(curve); });
  }
  for (const std::size_t bits : {256, 1024, 2048}) {
    add(fmt::format("`mul`, a modulus per item, {} bits", bits), "GMP",
        [=] { return mul_with_own_moduli(bits); });
  }
  for (const std::size_t bits : {256, 512, 1024, 2048}) {
    add(fmt::format("`pow`, {} bits, portable", bits), "GMP", [=] {
      return pow_against_gmp(one_core("portable"), random_odd(bits), {(1U << 27) / bits / bits});
    });
  }
  all.push_back(command_row("The command `ecm`, one curve, 512 bits", "GMP-ECM", 1,
                            "echo " + random_prime(512).get_str(), "ecm",
                            "-q -sigma 1:12345 -savea /dev/stdout 5e4 0", "X=0x"));
  all.push_back(command_row("The command `factor`, numbers near 10^9", "GNU factor", 100'000,
                            "seq 1000000001 1000100000", "factor", ""));
  return all;
}

}  // namespace
}  // namespace modlane::bench

int main(int argc, char** argv) {
  return modlane::bench::report({modlane::bench::rows()}, argc, argv);
}
