// Discrete logarithms on elliptic curves over prime fields, and modulo a prime. Link modlane::dlog.
// Nothing here is constant time. modlane/dlog_files.hpp has checkpoints, and reads instances.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "modlane/affine.hpp"
#include "modlane/cluster.hpp"
#include "modlane/curve_items.hpp"
#include "modlane/engine.hpp"
#include "modlane/team.hpp"

namespace modlane::dlog {

// These two are for curves. Modulo a prime, both limits are max_modulus_bits.
inline constexpr unsigned max_field_bits = 521;
inline constexpr unsigned max_order_bits = 1100;
/// The longest field in which the order of a point is searched for.
inline constexpr unsigned max_hasse_bits = 130;
inline constexpr std::size_t least_memory = std::size_t{1} << 20;

/// {{x, y}}, or empty for the neutral element. The residue h modulo a prime is {{h, 0}}.
using Point = curves::KnownPoint;

/// An interval includes both ends, and 0 <= low <= high.
struct Interval {
  Integer low, high;

  bool operator==(const Interval&) const = default;
};

/// The group of an instance, modulo its prime p.
enum class Form : std::uint8_t {
  weierstrass,     ///< y^2 = x^3 + a x + b
  montgomery,      ///< b y^2 = x^3 + a x^2 + x
  edwards,         ///< a x^2 + y^2 = 1 + b x^2 y^2
  multiplicative,  ///< The residues other than 0. It has no a or b.
};

/// Asks for the least k >= 0 with k base = target, or with base^k = target.
struct Instance {
  Integer p, a, b;
  Integer n;  ///< The order of the base, or any multiple of it. It is 0 if none is known.
  Point base, target;
  std::optional<Interval> interval = {};  ///< If given, k is the least in it.
  Form form = Form::weierstrass;

  bool operator==(const Instance&) const = default;
};

/// One of many targets of an instance.
struct Target {
  Point point;
  bool either_sign = false;  ///< Only its x is known, so k may be that of its negation.
  std::string failure = {};  ///< If it could not be read, this says why.
};

/// Asks for the logarithm to the curve's generator.
Instance instance_on(const Curve& curve, Point target, std::optional<Interval> interval = {});
/// The same for the name of a Curve. Both throw Error for ristretto255.
Instance instance_on(std::string_view curve, Point target = {},
                     std::optional<Interval> interval = {});
/// Asks for k with g^k = h modulo p.
Instance instance_modulo(Integer p, Integer g, Integer h, std::optional<Interval> interval = {});

/// Reads points of a named curve: SEC 1, or the bytes of RFC 7748 or RFC 8032.
std::vector<Target> decode_targets(std::string_view curve, const ByteStrings& encoded);
/// Finds the points with these x on the instance's curve, which has Montgomery's form. Throws as
/// checked() does.
std::vector<Target> targets_at(const Instance& instance, std::span<const Integer> xs);

/// Returns the instance with a, b and the coordinates reduced modulo p. Throws Error, with the
/// cause, if the instance is not what it claims to be or is past a limit.
Instance checked(Instance instance);

struct Answer {
  std::optional<Integer> k;  ///< It has been multiplied out and found right.
  /// If k is empty, this is 0 when there is certainly no logarithm. Otherwise it estimates the
  /// chance that the search of the interval missed one.
  double miss_chance = 0;
  std::uint64_t steps = 0;  ///< The steps of all walks, a journal's included, up to 2^63.
};

/// Keeps distinguished points, walks and answers from one run to the next. Independent runs may
/// share one.
/// PointFile, in modlane/dlog_files.hpp, is a journal on disk.
class Journal {
 public:
  virtual ~Journal() = default;
  /// `search` is a line of text that names one search within an instance.
  virtual void add(std::string_view search, std::string_view bytes) = 0;
  /// Gives back what was added for that search, in any order.
  virtual void read(std::string_view search, const std::function<void(std::string_view)>& use) = 0;
  /// Forgets what was added for that search. A journal that cannot says false, and gets no walks.
  virtual bool drop(std::string_view /*search*/) { return false; }
};

/// Other processes, each with a Helper.
using Team = modlane::Team;

struct Settings {
  /// The most bytes for distinguished points or baby steps, which are least_memory or more. The
  /// default is 1 GiB, or an eighth of the machine's memory if that is more and walks run on GPUs.
  std::optional<std::size_t> memory = {};
  /// An interval is given up once the chance of a miss has fallen to this, which is in (0, 1).
  double miss_chance = 1e-9;
  /// The seed of this process's walks is random by default.
  std::optional<std::uint64_t> seed = {};
  Journal* journal = nullptr;
  Team* team = nullptr;
  /// Once this returns true, steps end as soon as they can, so that a save need not wait, and
  /// Solver::run stops.
  std::function<bool()> interrupted = {};
  /// Tables of baby steps are sized for at least so many targets, which Solver::retarget will give.
  std::size_t expected_targets = 0;
};

struct Progress {
  enum class Phase : std::uint8_t { factoring, walking, replaying, baby_and_giant_steps };

  Phase phase = Phase::factoring;
  unsigned factor_digits = 0;  ///< While factoring, n has a part with no prime this short.
  std::uint64_t steps = 0;
  double expected_steps = 0;    ///< The mean for the whole instance.
  double steps_left = 0;        ///< The mean, given that the steps so far were not enough.
  double steps_per_second = 0;  ///< It is 0 until walks have run.
  std::uint64_t points = 0;     ///< The distinguished points held for the current search.
  double steps_under_way = 0;   ///< These have led to no point yet.
  bool finding_order = false;   ///< The current search is for the base's order.
  /// Index calculus, which modlane lacks, would take fewer operations than the steps that are left.
  bool index_calculus_wins = false;
  std::size_t targets = 0;
  std::size_t answered = 0;  ///< The targets that are finished, wherever they are in the list.
};

/// Says how far a search has got, as in "after 5000 steps, 12% of the expected work".
std::string work_done(const Progress& progress);

/// Takes one line of text for the user, without a line end. Any of these may be empty.
using Notify = std::function<void(const std::string&)>;

struct Messages {
  /// Gets the speed and the time left, at most ten times a second. Each line outdates the last.
  Notify status = {};
  /// Gets an estimate once the work is known to take over an hour, or over ten seconds where index
  /// calculus or a given order would be quicker.
  Notify estimate = {};
};

/// Solves an instance in steps that leave room to report or stop. For one thread at a time.
class Solver {
 public:
  /// Throws as checked() does, and if a setting is out of range.
  Solver(const Engine& engine, Instance instance, Settings settings = {});
  /// For these targets in place of the instance's. They share their work, and a bad one fails
  /// alone.
  Solver(const Engine& engine, Instance instance, const std::vector<Target>& targets,
         Settings settings);
  Solver(Solver&& other) noexcept;
  Solver& operator=(Solver&& other) noexcept;
  ~Solver();

  /// Starts anew on other targets. The base's order and the tables of baby steps are kept.
  void retarget(const std::vector<Target>& targets);

  /// Steps to the end and returns true, or returns false once Settings::interrupted does. It saves
  /// whenever it stops early, also if a callback or an Interrupter throws.
  bool run(const Messages& messages = {});
  /// Works for about a second at most, but for reading a journal, and tells whether work is left.
  bool step();
  /// Gives the journal all that it lacks. By itself, step() saves points and answers about once a
  /// second, and walks at least twice a minute.
  void save();
  [[nodiscard]] Progress progress() const;
  [[nodiscard]] bool finished(std::size_t target) const;
  /// Throws Error if that target is not finished, or with the cause if it has failed.
  [[nodiscard]] const Answer& answer(std::size_t target = 0) const;
  /// A target that is not finished counts as failed.
  [[nodiscard]] ItemResults<Answer> answers() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

Answer solve(const Engine& engine, Instance instance, Settings settings = {});
/// For many targets in place of the instance's.
ItemResults<Answer> solve_all(const Engine& engine, Instance instance,
                              const std::vector<Target>& targets, Settings settings = {});

/// Walks for a Solver in another process, which must be of the same version.
class Helper {
 public:
  explicit Helper(const Engine& engine);
  Helper(Helper&& other) noexcept;
  Helper& operator=(Helper&& other) noexcept;
  ~Helper();

  /// Takes what was given to Team::post, and gives an answer for Team::collect.
  /// `interrupted` is as in Settings.
  std::string answer(std::string_view request, const std::function<bool()>& interrupted = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Makes a rank other than 0 walk for the solvers of rank 0, which have the cluster as their team,
/// until that rank's Cluster is destroyed. A program that calls this links modlane::cluster.
inline void help(Cluster& cluster, const Options& options,
                 const std::function<bool()>& interrupted = {}) {
  std::optional<Helper> helper;
  cluster.serve([&](std::string_view request) {
    // The engine is made here, so that rank 0 hears of a failure.
    if (!helper) helper.emplace(Engine(cluster.own_share(options)));
    return helper->answer(request, interrupted);
  });
}

}  // namespace modlane::dlog
