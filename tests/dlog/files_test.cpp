// Instances in JSON, checkpoints and progress, through the public API.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "modlane/dlog_files.hpp"
#include "tests/dlog/instances.hpp"
#include "tests/support/catch.hpp"

namespace modlane::test {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

dlog::Notify append_to(Lines& lines) {
  return [&lines](const std::string& line) { lines.push_back(line); };
}

Lines records_of(dlog::PointFile& file, std::string_view search) {
  Lines records;
  file.read(search, [&](std::string_view bytes) { records.emplace_back(bytes); });
  std::ranges::sort(records);
  return records;
}

// A folder for checkpoints, and a search that no test can finish.
struct LongSearch {
  LongSearch() { fs::create_directory(folder); }
  LongSearch(const LongSearch&) = delete;
  LongSearch& operator=(const LongSearch&) = delete;
  ~LongSearch() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  // A solver reads its journal in the step that begins a search.
  [[nodiscard]] dlog::Progress resumed(const fs::path& path) const {
    dlog::PointFile file(path, job);
    dlog::Solver solver(engine, instance, {.memory = dlog::least_memory, .journal = &file});
    while (solver.progress().steps_under_way == 0) solver.step();
    return solver.progress();
  }

  fs::path folder = fs::temp_directory_path() / ("modlane-dlog-" + std::to_string(::getpid()));
  Engine engine{Options{.threads = 1}};
  Random random{20};
  dlog::Instance instance = prime_subgroup(random, 60).instance(two_to(58) + 12345);
  std::string job = dlog::describe(instance);
};

TEST_CASE("JSON gives instances, whose description ignores their spelling", "[dlog]") {
  std::vector<dlog::Item> items;
  const auto keep = [&](const dlog::Item& item) { items.push_back(item); };
  dlog::read_instances(R"([
    {"p": "10^6+3", "a": -1000001, "b": 3, "n": 999708, "P": [17175, 289954], "Q": null},
    {"curve": "p256", "Q": [1, 2]}, {"curve": "p256"}])",
                       keep);
  REQUIRE(items.size() == 3);
  CHECK(dlog::describe(items[0].instance.value(), items[0].targets) ==
        "1000003 2 3 999708 17175,289954 O all\n");
  CHECK(dlog::describe(items[1].instance.value(), items[1].targets).empty());
  CHECK(items[2].failure == "Q is missing");
  CHECK_THROWS_AS(dlog::read_instances("[{}, ", keep), Error);
  CHECK(items.size() == 3);
}

TEST_CASE_METHOD(LongSearch, "a run that is stopped has saved every point", "[dlog]") {
  for (const bool by_exception : {false, true}) {
    const fs::path path = folder / (by_exception ? "thrown" : "interrupted");
    dlog::Progress stopped;
    {
      dlog::PointFile file(path, job);
      std::optional<dlog::Solver> solver;
      const auto interrupted = [&] {
        const bool has_points = solver->progress().points != 0;
        if (has_points && by_exception) throw std::runtime_error("stop");
        return has_points;
      };
      solver.emplace(engine, instance,
                     dlog::Settings{.memory = dlog::least_memory,
                                    .seed = 1,
                                    .journal = &file,
                                    .interrupted = interrupted});
      Lines status;
      if (by_exception) {
        CHECK_THROWS_WITH(solver->run({append_to(status)}), "stop");
      } else {
        CHECK(!solver->run({append_to(status)}));
      }
      CHECK(!status.empty());
      stopped = solver->progress();
    }
    const dlog::Progress again = resumed(path);
    CHECK(again.points == stopped.points);
    CHECK(again.steps == stopped.steps);
    CHECK(dlog::work_done(again).starts_with("after " + std::to_string(again.steps) + " steps"));
  }
}

TEST_CASE_METHOD(LongSearch, "a checkpoint has one job and one user", "[dlog]") {
  const fs::path path = folder / "points";
  {
    const dlog::PointFile file(path, job);
    CHECK_THROWS_AS(dlog::PointFile(path, job), Error);
  }
  CHECK_NOTHROW(dlog::PointFile(path, job));
  CHECK_THROWS_AS(dlog::PointFile(path, job + job), Error);
  CHECK_THROWS_AS(dlog::PointFile(folder / "new", ""), Error);
  CHECK_THROWS_AS(dlog::PointFile(folder / "absent" / "new", job), std::system_error);
}

TEST_CASE_METHOD(LongSearch, "a merge keeps each sound line once", "[dlog]") {
  for (const char* name : {"a", "b"}) {
    dlog::PointFile file(folder / name, job);
    file.add("search", "shared");
    file.add("search", name);
  }
  std::ofstream(folder / "b", std::ios::app) << "damage\n";
  Lines warnings;
  dlog::merge_point_files(folder / "all", {folder / "a", folder / "b"}, append_to(warnings));
  REQUIRE(warnings.size() == 1);
  CHECK(warnings[0].starts_with("passing over 1 damaged line"));
  dlog::PointFile all(folder / "all", job);
  CHECK(records_of(all, "search") == Lines{"a", "b", "shared"});
  CHECK(records_of(all, "another").empty());
}

TEST_CASE_METHOD(LongSearch, "dropped lines stay dropped, and leave the file", "[dlog]") {
  const fs::path path = folder / "points";
  std::ofstream(folder / "real").flush();
  fs::permissions(folder / "real", fs::perms::owner_all);
  fs::create_symlink("real", path);
  const std::string bulk(600'000, 'x');
  {
    dlog::PointFile file(path, job);
    file.add("kept", "one");
    file.add("search", "old");
    file.drop("search");
    file.add("search", "new");
  }
  dlog::merge_point_files(folder / "merged", {path});
  for (const fs::path& each : {path, folder / "merged"}) {
    dlog::PointFile file(each, job);
    CHECK(records_of(file, "search") == Lines{"new"});
  }
  {
    dlog::PointFile file(path, job);
    for (int round = 0; round < 5; ++round) {
      file.add("walks", bulk);
      file.drop("walks");
      CHECK(fs::file_size(path) < 1 << 20);
    }
    CHECK_THROWS_AS(dlog::PointFile(path, job), Error);
    file.add("kept", "two");
    CHECK(records_of(file, "kept") == Lines{"one", "two"});
    CHECK(file.flush());
  }
  CHECK(fs::is_symlink(path));
  CHECK(fs::status(path).permissions() == fs::perms::owner_all);
  CHECK(fs::file_size(path) < 300);
  dlog::PointFile file(path, job);
  CHECK(records_of(file, "kept") == Lines{"one", "two"});
}

}  // namespace
}  // namespace modlane::test
