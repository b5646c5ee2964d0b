// Collects the steps of the formula that this thread is recording.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "host/program/program.hpp"
#include "modlane/values.hpp"

namespace modlane::host {

struct Variable {
  std::uint64_t recording = 0;
  Id step = no_step;
  Id birth = no_step;     // The loop that it began in, after which it means nothing.
  std::size_t depth = 0;  // How many of the open loops carry it or were open before it.
  bool gone = false;      // No Value names it any more.
};

class Recorder {
 public:
  // Becomes the thread's current recorder until it is destroyed.
  Recorder();
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // Throws Error if the thread is not recording.
  static Recorder& current();
  static void assign(Value& to, const Value& from);

  Id add(const Step& step);
  Id add_port(Port port);
  void add_output(Id value);
  void leave_unconverted() { program_.unconverted = true; }
  [[nodiscard]] const Step& step(Id id) const { return program_.steps[id]; }
  [[nodiscard]] const Port& port(Id parameter) const { return program_.ports[step(parameter).k]; }

  // These throw Error for a value that is empty, foreign or from a loop that has ended.
  [[nodiscard]] Id operator[](const Value& value);
  [[nodiscard]] Id operator[](const Fixed& value) const;

  void bind(Value& value, Id step);
  void bind(Fixed& value, Id step) const;
  template <class T>
  T make(Id step) {
    T value;
    bind(value, step);
    return value;
  }

  // The body takes the counter's step and returns a mask that may end the loop, or no_step.
  void loop(Id count, const std::function<Id(Id)>& body);

  Program finish();

 private:
  struct Carried {
    std::shared_ptr<Variable> variable;
    Id phi;
  };
  struct Loop {
    Id head;
    std::vector<Carried> carried{};
  };

  [[nodiscard]] bool usable(const std::shared_ptr<Variable>& variable) const;
  Id carry(const std::shared_ptr<Variable>& variable);

  Recorder* outer_;
  std::uint64_t recording_;
  Program program_;  // Until finish(), a phi stands where it was first needed, with its loop in k.
  std::vector<Id> same_as_;  // A phi that its loop never assigned is its first value.
  std::vector<bool> ended_;
  std::vector<Loop> open_;
};

}  // namespace modlane::host
