#include "host/program/recorder.hpp"

#include <atomic>
#include <utility>

#include "modlane/status.hpp"

namespace modlane::host {
namespace {

thread_local Recorder* current_recorder = nullptr;
std::atomic<std::uint64_t> recordings{0};

constexpr const char* foreign = "a value belongs to another formula";
constexpr const char* escaped =
    "a value made inside a loop is used after it; assign it to a variable that held a value "
    "before the loop";

struct Carried {
  std::shared_ptr<Variable> variable;
  Id phi;
};

}  // namespace

Recorder::Recorder() : outer_(std::exchange(current_recorder, this)), recording_(++recordings) {}

Recorder::~Recorder() { current_recorder = outer_; }

Recorder& Recorder::current() {
  if (current_recorder == nullptr) throw Error("formula values exist only inside a Formula");
  return *current_recorder;
}

void Recorder::assign(Value& to, const Value& from) {
  const Variable source = from.variable_ ? *from.variable_ : Variable{};
  const bool ours = current_recorder != nullptr && source.recording == current_recorder->recording_;
  if (ours && source.step != no_step) {
    current_recorder->bind(to, source.step);
  } else if (to.variable_) {
    *to.variable_ = source;
  } else if (from.variable_) {
    to.variable_ = std::make_shared<Variable>(source);
  }
}

Id Recorder::add(const Step& step) {
  const Id id = append(program_.steps, step);
  same_as_.push_back(id);
  ended_.push_back(false);
  return id;
}

Id Recorder::add_port(Port port) {
  if (depth_ != 0 && !port.built_in) throw Error("a parameter cannot be declared inside a loop");
  program_.ports.push_back(std::move(port));
  Step step = make_step(Op::parameter, Kind::port);
  step.k = static_cast<std::int64_t>(program_.ports.size() - 1);
  return add(step);
}

void Recorder::add_output(Id value) {
  if (depth_ != 0) throw Error("an output cannot be declared inside a loop");
  Step output = make_step(Op::output, Kind::none, value);
  output.k = static_cast<std::int64_t>(program_.outputs.size());
  program_.outputs.push_back(step(value).kind);
  add(output);
}

Id Recorder::operator[](const Value& value) const {
  if (!value.variable_ || value.variable_->recording == 0) {
    throw Error("a variable is used before it has a value");
  }
  if (value.variable_->recording != recording_) throw Error(foreign);
  if (value.variable_->step == no_step) throw Error(escaped);
  return value.variable_->step;
}

Id Recorder::operator[](const Fixed& value) const {
  if (value.recording_ != recording_) throw Error(foreign);
  if (ended_[value.step_]) throw Error("an array made inside a loop is used after it");
  return value.step_;
}

void Recorder::bind(Value& value, Id step) {
  std::shared_ptr<Variable>& variable = value.variable_;
  if (!variable || variable->recording != recording_ || variable->step == no_step) {
    variable = std::make_shared<Variable>();
    variables_.push_back(variable);
  }
  *variable = {recording_, step};
}

void Recorder::bind(Fixed& value, Id step) const {
  value.recording_ = recording_;
  value.step_ = step;
}

void Recorder::loop(Id count, const std::function<Id(Id)>& body) {
  // Any variable may be assigned in the body, so each gets a phi. Most turn out not to need it.
  std::vector<Carried> carried;
  for (const std::weak_ptr<Variable>& each : variables_) {
    std::shared_ptr<Variable> variable = each.lock();
    if (!variable || variable->recording != recording_ || variable->step == no_step) continue;
    const Id phi = add(make_step(Op::phi, step(variable->step).kind, variable->step));
    variable->step = phi;
    carried.push_back({std::move(variable), phi});
  }
  variables_.clear();
  for (const Carried& each : carried) variables_.push_back(each.variable);

  const Id head = add(make_step(Op::loop, Kind::index, count));
  ++depth_;  // Stays raised if this throws, so that a half-recorded loop can never run.
  Id done = body(head);

  std::vector<Carried> changed;
  for (const Carried& each : carried) {
    Variable& variable = *each.variable;
    if (variable.recording != recording_ || variable.step == no_step) {
      throw Error("a loop assigns a variable something that is not a value of this formula");
    }
    if (variable.step == each.phi) {
      variable.step = same_as_[each.phi] = step(each.phi).operands[0];
    } else {
      changed.push_back(each);
    }
  }
  // The phis change one after another, so whatever is still needed of them is copied first.
  const auto settled = [&](Id id) {
    const bool changes = id < head && id >= head - carried.size() && same_as_[id] == id;
    return changes ? add(make_step(copy_op(step(id).kind), step(id).kind, id)) : id;
  };
  for (const Carried& each : changed) each.variable->step = settled(each.variable->step);
  done = settled(done);
  for (const Carried& each : changed) {
    add(make_step(Op::next, Kind::none, each.phi, std::exchange(each.variable->step, each.phi)));
  }
  add(make_step(done == no_step ? Op::end : Op::end_if_vartime, Kind::none, head, count, done));

  --depth_;
  std::fill(ended_.begin() + head, ended_.end(), true);
  for (; variables_.size() > carried.size(); variables_.pop_back()) {
    if (const std::shared_ptr<Variable> inner = variables_.back().lock()) inner->step = no_step;
  }
}

Program Recorder::finish() {
  if (depth_ != 0) throw Error("the body of a loop threw an exception");
  for (Id id = 0; id < program_.steps.size(); ++id) {
    same_as_[id] = same_as_[same_as_[id]];
    for (Id& operand : program_.steps[id].operands) {
      if (operand != no_step) operand = same_as_[operand];
    }
  }
  check_secrets(program_);
  program_.steps = remove_dead_steps(program_.steps);
  return std::move(program_);
}

}  // namespace modlane::host
