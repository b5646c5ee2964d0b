// A request to the helpers is a line "PROBLEM VERB NUMBER WORK", and then any bytes.
//
//   walk   They do the work, and each answers with its report.
//   who    Each answers with its first seed and its number of walks.
//   take   The one whose first seed is NUMBER takes the bytes, which are saved walks.
//   give   Each answers with part NUMBER of its walks.
#include "apps/dlog/workers.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

namespace modlane::dlog {
namespace {

constexpr std::size_t walks_per_request = 1 << 16;

}  // namespace

Workers::Workers(const Engine& engine, const IterationFunction& iteration, double most_walks,
                 std::optional<std::uint64_t> seed, LastFormula& formula, Team* team)
    : own_(engine, iteration, most_walks, seed, formula),
      team_(team),
      problem_(team != nullptr ? iteration.problem().text() : "") {
  last_.most_walks = most_walks;
}

void Workers::post(std::string_view verb, std::uint64_t number, std::string_view bytes) {
  if (team_ == nullptr) return;
  posted_ = true;
  team_->post(fmt::format("{} {} {} {}\n{}", problem_, verb, number, last_.text(), bytes));
}

std::vector<std::string> Workers::answers() {
  if (team_ == nullptr) return {};
  std::vector<std::string> all = team_->collect();
  posted_ = false;
  return all;
}

void Workers::post(const WorkRequest& request) {
  last_ = request;
  post("walk", 0);
}

std::vector<WorkReport> Workers::collect() {
  std::vector<WorkReport> reports;
  for (const std::string& bytes : answers()) reports.push_back(WorkReport::read(bytes));
  return reports;
}

void Workers::resume(const SavedWalks& saved) {
  if (saved.size() == 0) return;
  post("who", 0);
  std::vector<std::pair<std::uint64_t, double>> helpers;
  double all = own_.walks();
  for (const std::string& answer : answers()) {
    auto& [seed, walks] = helpers.emplace_back();
    std::istringstream(answer) >> seed >> walks;
    all += walks;
  }
  std::size_t given = 0;
  for (const auto& [seed, walks] : helpers) {
    const std::size_t end = given + static_cast<std::size_t>(walks * saved.size() / all);
    for (std::size_t count = 0; given < end; given += count) {
      count = std::min(walks_per_request, end - given);
      post("take", seed, saved.bytes(given, count));
      answers();
    }
  }
  own_.resume(saved.bytes(given));
}

bool Workers::save(const std::function<void(std::string_view)>& use) {
  if (posted_) return false;
  for (std::size_t part = 0;; ++part) {
    post("give", part);
    const std::string own = own_.saved_part(part);
    std::vector<std::string> parts = answers();
    parts.push_back(own);
    std::erase(parts, "");
    if (parts.empty()) return true;
    for (const std::string& bytes : parts) use(bytes);
  }
}

class Helper::State {
 public:
  explicit State(Engine engine) : engine_(std::move(engine)) {}

  std::string answer(std::string_view text, const std::function<bool()>& interrupted) {
    const std::string_view line = text.substr(0, text.find('\n'));
    std::istringstream words{std::string(line)};
    Problem problem = Problem::read(words);
    std::string verb;
    std::uint64_t number = 0;
    words >> verb >> number;
    const WorkRequest request = WorkRequest::read(words);
    // "who" begins a search, even if the last one had the same problem.
    if (!worker_ || verb == "who" || problem.text() != iteration_->problem().text()) {
      worker_.reset();
      formula_.reset();
      iteration_.emplace(std::move(problem));
      worker_.emplace(engine_, *iteration_, request.most_walks, std::nullopt, formula_);
    }
    if (verb == "walk") return worker_->work(request, interrupted).bytes();
    if (verb == "who") return fmt::format("{} {}", worker_->first_seed(), worker_->walks());
    if (verb == "give") return worker_->saved_part(number);
    if (number == worker_->first_seed()) worker_->resume(text.substr(line.size() + 1));
    return {};
  }

 private:
  Engine engine_;
  std::optional<IterationFunction> iteration_;
  LastFormula formula_;
  std::optional<Worker> worker_;
};

Helper::Helper(const Engine& engine) : state_(std::make_unique<State>(engine)) {}
Helper::Helper(Helper&& other) noexcept = default;
Helper& Helper::operator=(Helper&& other) noexcept = default;
Helper::~Helper() = default;

std::string Helper::answer(std::string_view request, const std::function<bool()>& interrupted) {
  return state_->answer(request, interrupted);
}

}  // namespace modlane::dlog
