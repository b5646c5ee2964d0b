#include "ecm/save_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "modlane/text.hpp"

namespace modlane::cli {
namespace {

using ecm::Family;
using Fields = std::map<std::string_view, std::string_view>;

constexpr unsigned long checksum_modulus = 4294967291;
constexpr std::array<std::string_view, 17> tags{
    "METHOD", "PARAM",    "SIGMA", "A",  "ETYPE",   "B1",  "N",    "X",      "Z",
    "Y",      "CHECKSUM", "X0",    "Y0", "PROGRAM", "WHO", "TIME", "COMMENT"};

std::string_view trimmed(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

Fields split(std::string_view line) {
  Fields fields;
  for (line = trimmed(line); !line.empty();) {
    const std::size_t end = line.find(';');
    const std::size_t equals = line.substr(0, end).find('=');
    if (equals == std::string_view::npos) throw Error("expected fields such as METHOD=ECM;");
    if (end == std::string_view::npos)
      throw Error("the last field has no ';', so it may be cut short");
    std::string_view tag = trimmed(line.substr(0, equals));
    if (tag == "QX") tag = "X";
    if (std::ranges::find(tags, tag) == tags.end()) {
      throw Error(fmt::format("unknown field '{}'", printable(tag)));
    }
    if (!fields.emplace(tag, trimmed(line.substr(equals + 1, end - equals - 1))).second) {
      throw Error(fmt::format("{} is given twice", tag));
    }
    line = trimmed(line.substr(end + 1));
  }
  return fields;
}

template <class Reader>
auto field(const Fields& fields, std::string_view tag, const Reader& read) {
  if (!fields.contains(tag)) throw Error(fmt::format("{} is missing", tag));
  try {
    return read(fields.at(tag));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", tag, error.what()));
  }
}

Integer integer(std::string_view text) {
  Integer value;
  const std::string cause = read_integer(text, value);
  if (!cause.empty()) throw Error(cause);
  return value;
}

Number number(std::string_view text) {
  const std::vector<std::string> expressions = split_ecm_line(text);
  if (expressions.size() != 1) throw Error("expected a number");
  return Number::read(expressions.front());
}

unsigned long checksum(const Integer& product) {
  return mpz_fdiv_ui(product.get_mpz_t(), checksum_modulus);
}

// GMP-ECM 7 leaves PARAM out when it chose the parametrisation itself. Its random sigmas then tell:
// those of param 1 have 32 bits, and those of param 0 have 64.
Family unstated_family(const Fields& fields, const EcmJob& job) {
  if (job.family != Family::edwards) return job.family;
  const bool chosen = fields.contains("PROGRAM") && fields.at("PROGRAM").starts_with("GMP-ECM 7");
  return chosen && valid_sigma(Family::param1, job.sigma) ? Family::param1 : Family::param0;
}

}  // namespace

bool holds_residue(std::string_view line) {
  line = trimmed(line);
  return !line.empty() && !line.starts_with('#');
}

void read_save_line(std::string_view line, EcmJob& job) {
  const Fields fields = split(line);
  if (fields.contains("METHOD") && fields.at("METHOD") != "ECM") {
    throw Error(fmt::format("METHOD={} is not supported", printable(fields.at("METHOD"))));
  }
  if (fields.contains("ETYPE") && field(fields, "ETYPE", integer) != 1) {
    throw Error("ETYPE: only Montgomery curves are supported");
  }
  job.input = field(fields, "N", number);
  job.x = field(fields, "X", integer);
  job.b1_done = field(fields, "B1", [](auto text) { return read_bound(text, ecm::max_b1); });
  const bool coefficient = fields.contains("A") && !fields.contains("SIGMA");
  job.sigma = field(fields, coefficient ? "A" : "SIGMA", integer);
  const bool stated = fields.contains("PARAM");
  job.family = stated ? field(fields, "PARAM", read_param) : unstated_family(fields, job);
  const Integer z = fields.contains("Z") ? field(fields, "Z", integer) : 1;

  Integer product = to_integer(job.b1_done) * job.sigma * job.input.value * job.x * z;
  if (stated) product *= param_of(job.family) + 1;
  if (fields.contains("A") && !coefficient) product *= field(fields, "A", integer);
  if (fields.contains("CHECKSUM") && field(fields, "CHECKSUM", integer) != checksum(product)) {
    throw Error("the checksum is wrong");
  }
  if (coefficient) {
    job.family = Family::coefficient;
  } else if (!valid_sigma(job.family, job.sigma)) {
    throw Error(fmt::format("SIGMA: invalid value for param {}", param_of(job.family)));
  }
  Integer inverse;
  if (mpz_invert(inverse.get_mpz_t(), z.get_mpz_t(), job.input.value.get_mpz_t()) == 0) {
    throw Error("Z shares the factor " + Integer(gcd(z, job.input.value)).get_str() + " with N");
  }
  job.x *= inverse;
}

std::string save_line(Family family, const Integer& sigma, std::uint64_t b1, const Number& n,
                      const Integer& x) {
  const unsigned param = param_of(family);
  const std::string curve = family == Family::coefficient
                                ? fmt::format("ETYPE=1; A={}", sigma.get_str())
                                : fmt::format("PARAM={}; SIGMA={}", param, sigma.get_str());
  return fmt::format("METHOD=ECM; {}; B1={}; N={}; X=0x{}; CHECKSUM={}; PROGRAM=modlane {};\n",
                     curve, b1, n.text, x.get_str(16),
                     checksum(to_integer(b1) * sigma * n.value * x * (param + 1)), MODLANE_VERSION);
}

}  // namespace modlane::cli
