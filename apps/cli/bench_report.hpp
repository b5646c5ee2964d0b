// What `bench` writes: a table, a row at a time, or JSON at the end.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "workload.hpp"

namespace modlane::cli {

struct Kind {
  Work work;
  const char* operation;
  const char* data;
  const char* peer;
};

struct BenchRow {
  Kind kind;
  Modulus modulus;
  std::string backend;
  std::size_t items = 0;
  double per_second = 0;
  double gmp_per_second = 0;
  bool correct = false;
  std::optional<Method> method{};  ///< These two are for multiplications.
  std::optional<double> ceiling_per_second{};
};

class BenchReport {
 public:
  BenchReport(unsigned threads, bool json);

  /// Later rows compare methods.
  void begin_methods();
  void add(const BenchRow& row);
  void finish() const;
  [[nodiscard]] bool all_correct() const { return all_correct_; }

 private:
  bool json_;
  bool all_correct_ = true;
  const char* section_ = "results";
  nlohmann::ordered_json document_;
};

}  // namespace modlane::cli
