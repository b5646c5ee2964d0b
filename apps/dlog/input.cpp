// Reads instances from JSON, and from the input file of Jean-Luc Pons's Kangaroo.
#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <span>
#include <sstream>

#include "modlane/dlog_files.hpp"
#include "modlane/files.hpp"
#include "modlane/hex.hpp"
#include "modlane/interrupt.hpp"
#include "modlane/support/json.hpp"
#include "modlane/text.hpp"

namespace modlane::dlog {
namespace {

using Names = std::vector<std::string_view>;

// The members of each kind of instance, beside those of all. The first `telling` ones show the
// kind.
struct Kind {
  const char* what;
  Form form;
  Names members;
  std::size_t telling;
};

const Names common_names{"interval", "targets"};
const std::array<Kind, 5> kinds{{
    {"a named curve", Form::weierstrass, {"curve", "P", "Q"}, 1},
    {"a Montgomery curve", Form::montgomery, {"A", "B", "p", "n", "P", "Q"}, 2},
    {"an Edwards curve", Form::edwards, {"d", "a", "p", "n", "P", "Q"}, 1},
    {"a Weierstrass curve", Form::weierstrass, {"a", "b", "P", "Q", "p", "n"}, 4},
    {"the multiplicative group", Form::multiplicative, {"g", "h", "p", "n"}, 2},
}};
const Names note_names{"name", "comment", "note", "source", "k"};

// Other programs have these names for the interval, the base and the target, so they get a hint.
constexpr std::array interval_words{"interval", "range", "keyspace", "bounds", "lo",
                                    "hi",       "low",   "high",     "lower",  "upper",
                                    "min",      "max",   "start",    "end"};
constexpr std::array base_words{"G", "base", "base_point", "basepoint", "generator"};
constexpr std::array target_words{"y", "target", "public_key", "pubkey"};

bool has(const Names& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool among(const std::string& name, std::span<const char* const> words) {
  return std::ranges::any_of(
      words, [&](const char* word) { return ::strcasecmp(name.c_str(), word) == 0; });
}

std::string unknown_member(const std::string& name) {
  const char* hint = "the name of a note starts with _";
  if (among(name, interval_words)) hint = R"(write "interval": [low, high])";
  if (among(name, base_words)) hint = "the base is called P on a curve, and g modulo a prime";
  if (among(name, target_words)) hint = "the target is called Q on a curve, and h modulo a prime";
  return fmt::format("unknown member '{}'; {}", printable(name), hint);
}

std::optional<std::vector<std::uint8_t>> hex_bytes(std::string_view text) {
  const std::string_view digits = without_hex_prefix(text);
  std::vector<std::uint8_t> bytes((digits.size() + 1) / 2);
  return !digits.empty() && read_hex(digits, bytes) ? std::optional(std::move(bytes))
                                                    : std::nullopt;
}

// Reads the targets of one instance. Those that lack a coordinate are completed together.
class TargetList {
 public:
  TargetList(const Instance& instance, std::string curve)
      : instance_(instance), curve_(std::move(curve)) {}

  void add(Target target) { targets_.push_back(std::move(target)); }
  void add_encoded(std::vector<std::uint8_t> bytes) {
    encoded_.push_back(std::move(bytes));
    encoded_at_.push_back(targets_.size());
    add({});
  }
  void add_x(Integer x) {
    xs_.push_back(std::move(x));
    xs_at_.push_back(targets_.size());
    add({});
  }

  // `name` starts the cause of a point that cannot be completed.
  std::vector<Target> take(const std::string& name) {
    const auto place = [&](const std::vector<std::size_t>& places, std::vector<Target> found) {
      for (std::size_t i = 0; i < places.size(); ++i) {
        if (!found[i].failure.empty()) found[i].failure.insert(0, name + ": ");
        targets_[places[i]] = std::move(found[i]);
      }
    };
    if (!encoded_.empty()) place(encoded_at_, decode_targets(curve_, encoded_));
    if (!xs_.empty()) place(xs_at_, targets_at(instance_, xs_));
    return std::move(targets_);
  }

 private:
  const Instance& instance_;
  std::string curve_;
  std::vector<Target> targets_;
  std::vector<std::vector<std::uint8_t>> encoded_;
  std::vector<Integer> xs_;
  std::vector<std::size_t> encoded_at_, xs_at_;
};

struct Member {
  JsonValue::Kind kind = JsonValue::null;
  std::string text;
  std::vector<Member> parts = {};  // An array's entries, up to one more than it may have.

  [[nodiscard]] bool scalar() const {
    return kind == JsonValue::number || kind == JsonValue::string;
  }
};

// Collects the members of one object, and makes an item of them.
class Fields {
 public:
  // `depth` is 1 for a member.
  void add(const JsonValue& value, std::size_t depth) {
    if (depth > 1) return add_part(value, depth);
    open_.clear();
    const std::string name(value.name);
    const auto knows = [&](const Kind& kind) { return has(kind.members, name); };
    if (has(common_names, name) || std::ranges::any_of(kinds, knows)) {
      const auto [entry, is_new] =
          members_.try_emplace(name, Member{value.kind, std::string(value.text)});
      if (!is_new) return refuse(name + " is given twice");
      open_ = {&entry->second};
      open_name_ = name;
    } else if (!name.starts_with('_') && !has(note_names, name)) {
      refuse(unknown_member(name));
    }
  }

  [[nodiscard]] Item item() {
    try {
      if (!fault_.empty()) throw Error(fault_);
      read_group();
      std::vector<Target> targets = read_targets();
      return {std::move(instance_), {}, std::move(targets)};
    } catch (const Error& error) {
      const std::size_t count = given("targets") ? member("targets").parts.size() : 1;
      return {{},
              error.what(),
              std::vector<Target>(count <= max_targets ? std::max<std::size_t>(count, 1) : 1)};
    }
  }

 private:
  void refuse(std::string cause) {
    if (fault_.empty()) fault_ = std::move(cause);
  }

  void add_part(const JsonValue& value, std::size_t depth) {
    if (open_.size() < depth - 1) return;
    if (!value.name.empty()) {
      refuse(fmt::format("unknown member '{}' in {}, which takes no object", printable(value.name),
                         open_name_));
    }
    open_.resize(depth - 1);
    std::vector<Member>& parts = open_.back()->parts;
    const bool is_target = depth == 2 && open_name_ == "targets";
    if (depth > 3 || parts.size() > (is_target ? max_targets : 2)) return;
    open_.push_back(&parts.emplace_back(Member{value.kind, std::string(value.text)}));
  }

  [[nodiscard]] bool given(const std::string& name) const {
    return members_.contains(name) && member(name).kind != JsonValue::null;
  }

  [[nodiscard]] const Member& member(const std::string& name) const {
    const auto found = members_.find(name);
    if (found == members_.end()) throw Error(name + " is missing");
    return found->second;
  }

  static Integer number(const std::string& name, const Member& found) {
    if (!found.scalar()) throw Error(name + " must be a number");
    try {
      return parse_expression(found.text);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", name, error.what()));
    }
  }
  [[nodiscard]] Integer number(const std::string& name) const { return number(name, member(name)); }

  static curves::Coordinates pair(const std::string& name, const Member& found, const char* shape) {
    if (found.kind != JsonValue::array || found.parts.size() != 2 || !found.parts[0].scalar() ||
        !found.parts[1].scalar()) {
      throw Error(fmt::format("{} must be two numbers, {}", name, shape));
    }
    return {number(name, found.parts[0]), number(name, found.parts[1])};
  }

  [[nodiscard]] const Kind& kind() const {
    const auto is_given = [&](std::string_view name) {
      return members_.contains(std::string(name));
    };
    const auto* found = std::ranges::find_if(kinds, [&](const Kind& each) {
      return std::ranges::any_of(std::span(each.members).first(each.telling), is_given);
    });
    if (found == kinds.end()) throw Error("give a curve and P, or p and g");
    for (const auto& [name, value] : members_) {
      if (has(common_names, name) || has(found->members, name)) continue;
      if (name == "g")
        throw Error("modulo a prime, give p, g and h alone; on a curve, the base is called P");
      if (is_given("curve") && name != "h")
        throw Error(fmt::format("give curve or {}, not both", name));
      throw Error(fmt::format("{} has no member '{}'", found->what, name));
    }
    return *found;
  }

  void read_group() {
    const Kind& of = kind();
    if (members_.contains("curve")) {
      if (member("curve").kind != JsonValue::string) throw Error("curve must be a name");
      instance_ = instance_on(curve_ = member("curve").text);
    } else {
      instance_.form = of.form;
      instance_.p = number("p");
      if (given("n")) instance_.n = number("n");
      if (of.form == Form::montgomery) {
        instance_.a = number("A");
        instance_.b = given("B") ? number("B") : 1;
      } else if (of.form != Form::multiplicative) {
        instance_.a = number("a");
        instance_.b = number(of.form == Form::edwards ? "d" : "b");
      }
    }
    if (given("interval")) {
      const auto [low, high] = pair("interval", member("interval"), "[low, high]");
      instance_.interval = {low, high};
    }
    if (!curve_.empty() && !members_.contains("P")) return;
    const std::string name = of.form == Form::multiplicative ? "g" : "P";
    const Target base = points(name, {&member(name), 1})[0];
    if (!base.failure.empty()) throw Error(base.failure);
    instance_.base = base.point;
    base_has_either_sign_ = base.either_sign;
  }

  [[nodiscard]] std::vector<Target> read_targets() const {
    const std::string name = instance_.form == Form::multiplicative ? "h" : "Q";
    std::vector<Target> targets;
    if (!members_.contains("targets")) {
      targets = points(name, {&member(name), 1});
    } else {
      const Member& list = member("targets");
      if (members_.contains(name)) throw Error(fmt::format("give {} or targets, not both", name));
      if (list.kind != JsonValue::array) throw Error("targets must be an array");
      if (list.parts.size() > max_targets)
        throw Error(fmt::format("there are more than {} targets", max_targets));
      targets = points(name, list.parts);
    }
    for (Target& target : targets) target.either_sign |= base_has_either_sign_;
    return targets;
  }

  // On x25519 and x448 a string may also be the number x. Bytes have no 0x, as a number in hex has
  // its digits the other way round.
  [[nodiscard]] bool is_encoded(const std::string& name, const Member& found) const {
    if (found.kind != JsonValue::string || curve_.empty()) return false;
    if (instance_.form != Form::montgomery) return true;
    const std::string_view digits = without_hex_prefix(found.text);
    const bool is_full = digits.size() == (bit_length(instance_.p) + 7) / 8 * 2;
    if (!hex_bytes(digits)) return false;
    if (digits.size() == found.text.size()) {
      return is_full || digits[0] == '0' ||
             digits.find_first_not_of("0123456789") != std::string_view::npos;
    }
    if (is_full)
      throw Error(name + " could be bytes or a number: write bytes without 0x, or x in decimal");
    return false;
  }

  [[nodiscard]] std::vector<Target> points(const std::string& name,
                                           std::span<const Member> all) const {
    // Points are reduced at once, as a million short expressions could fill the memory.
    const auto reduced = [&](const Integer& n) {
      return instance_.p > 0 ? curves::mod(n, instance_.p) : 0;
    };
    if (bit_length(instance_.p) > max_modulus_bits) std::ignore = checked(instance_);
    TargetList list(instance_, curve_);
    for (const Member& found : all) {
      Interrupter::poll();
      try {
        if (instance_.form == Form::multiplicative) {
          list.add({{{reduced(number(name, found)), 0}}});
        } else if (found.kind == JsonValue::null) {
          list.add({});
        } else if (is_encoded(name, found)) {
          auto bytes = hex_bytes(found.text);
          if (!bytes) throw Error(name + " must be [x, y], or the curve's encoding in hex");
          list.add_encoded(std::move(*bytes));
        } else if (found.scalar() && instance_.form == Form::montgomery) {
          list.add_x(reduced(number(name, found)));
        } else {
          const auto [x, y] = pair(name, found, "[x, y]");
          list.add({{{reduced(x), reduced(y)}}});
        }
      } catch (const Error& error) {
        list.add({.point = {}, .failure = error.what()});
      }
    }
    return list.take(name);
  }

  std::map<std::string, Member> members_;
  std::vector<Member*>
      open_;  // The member and its arrays that hold the next value. A note has none.
  std::string open_name_;
  std::string fault_;

  Instance instance_;
  std::string curve_;
  bool base_has_either_sign_ = false;
};

void read_json_instances(std::string_view json, const std::function<void(const Item&)>& use) {
  std::size_t item_depth = 0;
  const auto starts_item = [&](const JsonValue& value) {
    if (value.depth == 0) item_depth = value.kind == JsonValue::array ? 1 : 0;
    return value.depth == item_depth;
  };
  // The whole text is read first, so that a fault in its syntax costs no arithmetic.
  std::size_t count = 0;
  read_json_sequence(json, [&](const JsonValue& value) {
    if (value.depth == 0 && value.kind < JsonValue::object)
      throw Error("expected a JSON object or array");
    if (starts_item(value) && ++count > max_instances) {
      throw Error(fmt::format("there are more than {} instances", max_instances));
    }
  });

  std::optional<Fields> fields;
  const auto finish = [&] {
    if (!fields) return;
    const Item item = fields->item();
    fields.reset();
    use(item);
  };
  read_json_sequence(json, [&](const JsonValue& value) {
    if (starts_item(value)) {
      finish();
      if (value.kind != JsonValue::object)
        return use({{}, "an instance must be a JSON object", {{}}});
      fields.emplace();
    } else if (fields && value.depth > item_depth) {
      fields->add(value, value.depth - item_depth);
    }
  });
  finish();
}

// The two ends of an interval, and then public keys of secp256k1: all in hex, and a line each.
Item read_kangaroo(std::string_view text) {
  Instance instance = instance_on("secp256k1");
  TargetList keys(instance, "secp256k1");
  std::vector<Integer> ends;
  std::size_t count = 0;
  std::size_t number = 0;
  std::istringstream lines{std::string(text)};
  for (std::string line; ++number, std::getline(lines, line);) {
    std::istringstream words(line.substr(0, line.find('#')));
    std::string word;
    if (!(words >> word)) continue;
    std::string more;
    auto bytes = words >> more ? std::nullopt : hex_bytes(word);
    if (ends.size() < 2) {
      if (!bytes) {
        throw Error(fmt::format(
            "line {}: expected a JSON object or array, or an end of Kangaroo's interval in hex",
            number));
      }
      ends.emplace_back(std::string(without_hex_prefix(word)), 16);
    } else if (++count > max_targets) {
      throw Error(fmt::format("there are more than {} keys", max_targets));
    } else if (bytes) {
      keys.add_encoded(std::move(*bytes));
    } else {
      keys.add(
          {.point = {}, .failure = fmt::format("line {} is not one public key in hex", number)});
    }
  }
  if (count == 0) {
    throw Error(
        "expected a JSON object or array, or Kangaroo's file: two ends of an interval and then "
        "public keys");
  }
  instance.interval = {ends[0], ends[1]};
  return {instance, {}, keys.take("the key")};
}

}  // namespace

void read_instances(std::string_view text, const std::function<void(const Item&)>& use) {
  text = without_byte_order_mark(text);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool is_kangaroo =
      first != std::string_view::npos && text.find('\0') == std::string_view::npos &&
      (std::isxdigit(static_cast<unsigned char>(text[first])) != 0 || text[first] == '#');
  is_kangaroo ? use(read_kangaroo(text)) : read_json_instances(text, use);
}

}  // namespace modlane::dlog
