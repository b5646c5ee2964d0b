#include "host/program/recorder.hpp"

#include <atomic>
#include <utility>

#include "modlane/status.hpp"

namespace modlane::host {
namespace {

thread_local Recorder* current_recorder = nullptr;
std::atomic<std::uint64_t> recordings{0};

constexpr const char* foreign = "a value belongs to another formula";
constexpr const char* broken = "the body of a loop threw an exception";
constexpr const char* escaped =
    "a value made inside a loop is used after it; assign it to a variable that held a value "
    "before the loop";

}  // namespace

Recorder::Recorder() : outer_(std::exchange(current_recorder, this)), recording_(++recordings) {}

Recorder::~Recorder() { current_recorder = outer_; }

Recorder& Recorder::current() {
  if (current_recorder == nullptr) throw Error("formula values exist only inside a Formula");
  return *current_recorder;
}

void Recorder::assign(Value& to, const Value& from) {
  if (current_recorder != nullptr && current_recorder->usable(from.variable_)) {
    return current_recorder->bind(to, current_recorder->carry(from.variable_));
  }
  // The copy is as unusable as the original, for the same reason.
  if (to.variable_) to.variable_->gone = true;
  to.variable_ = from.variable_ ? std::make_shared<Variable>(*from.variable_) : nullptr;
  if (to.variable_) to.variable_->step = no_step;
}

bool Recorder::usable(const std::shared_ptr<Variable>& variable) const {
  return variable && variable->recording == recording_ && variable->step != no_step &&
         (variable->birth == no_step || !ended_[variable->birth]);
}

// The body may yet assign a variable that it touches, so that gets a phi in each loop around.
Id Recorder::carry(const std::shared_ptr<Variable>& variable) {
  for (; variable->depth < open_.size(); ++variable->depth) {
    Loop& loop = open_[variable->depth];
    Step phi = make_step(Op::phi, step(variable->step).kind, variable->step);
    phi.k = loop.head;
    variable->step = add(phi);
    loop.carried.push_back({variable, variable->step});
  }
  return variable->step;
}

Id Recorder::add(const Step& step) {
  const Id id = append(program_.steps, step);
  same_as_.push_back(id);
  ended_.push_back(false);
  return id;
}

Id Recorder::add_port(Port port) {
  if (!open_.empty() && !port.built_in) throw Error("a parameter cannot be declared inside a loop");
  program_.ports.push_back(std::move(port));
  Step step = make_step(Op::parameter, Kind::port);
  step.k = static_cast<std::int64_t>(program_.ports.size() - 1);
  return add(step);
}

void Recorder::add_output(Id value) {
  if (!open_.empty()) throw Error("an output cannot be declared inside a loop");
  Step output = make_step(Op::output, Kind::none, value);
  output.k = static_cast<std::int64_t>(program_.outputs.size());
  program_.outputs.push_back(step(value).kind);
  add(output);
}

Id Recorder::operator[](const Value& value) {
  if (!value.variable_) throw Error("a variable is used before it has a value");
  if (value.variable_->recording != recording_) throw Error(foreign);
  if (!usable(value.variable_)) throw Error(escaped);
  return carry(value.variable_);
}

Id Recorder::operator[](const Fixed& value) const {
  if (value.recording_ != recording_) throw Error(foreign);
  if (ended_[value.step_]) throw Error("a table or array made inside a loop is used after it");
  return value.step_;
}

void Recorder::bind(Value& value, Id step) {
  if (usable(value.variable_)) {
    carry(value.variable_);
    value.variable_->step = step;
    return;
  }
  if (value.variable_) value.variable_->gone = true;
  value.variable_ = std::make_shared<Variable>(
      Variable{recording_, step, open_.empty() ? no_step : open_.back().head, open_.size()});
}

void Recorder::bind(Fixed& value, Id step) const {
  value.recording_ = recording_;
  value.step_ = step;
}

void Recorder::loop(Id count, const std::function<Id(Id)>& body) {
  const Id head = add(make_step(Op::loop, Kind::index, count));
  open_.push_back({head});  // Stays if this throws, so that a half-recorded loop can never run.
  Id done = body(head);
  if (open_.back().head != head) throw Error(broken);

  std::vector<Carried> changed;
  for (const Carried& each : open_.back().carried) {
    Variable& variable = *each.variable;
    if (variable.gone) {
      throw Error(
          "a loop uses a variable and then destroys it or assigns it something that is not a value "
          "of this formula; to change a container in a loop, assign to its elements");
    }
    --variable.depth;
    if (variable.step == each.phi) {
      variable.step = same_as_[each.phi] = step(each.phi).operands[0];
    } else {
      changed.push_back(each);
    }
  }
  // The phis change one after another, so whatever is still needed of them is copied first.
  const auto settled = [&](Id id) {
    const bool changes =
        id != no_step && step(id).op == Op::phi && step(id).k == head && same_as_[id] == id;
    return changes ? add(make_step(copy_op(step(id).kind), step(id).kind, id)) : id;
  };
  for (const Carried& each : changed) each.variable->step = settled(each.variable->step);
  done = settled(done);
  for (const Carried& each : changed) {
    add(make_step(Op::next, Kind::none, each.phi, std::exchange(each.variable->step, each.phi)));
  }
  add(make_step(done == no_step ? Op::end : Op::end_if_vartime, Kind::none, head, count, done));
  open_.pop_back();
  std::fill(ended_.begin() + head, ended_.end(), true);
}

Program Recorder::finish() {
  if (!open_.empty()) throw Error(broken);
  const Steps recorded = std::exchange(program_.steps, {});
  std::vector<std::vector<Id>> phis(recorded.size());
  for (Id id = 0; id < recorded.size(); ++id) {
    same_as_[id] = same_as_[same_as_[id]];
    if (recorded[id].op == Op::phi) phis[recorded[id].k].push_back(id);
  }
  std::vector<Id> renamed(recorded.size());
  const auto place = [&](Id id) {
    Step step = recorded[id];
    for (Id& operand : step.operands) {
      if (operand != no_step) operand = renamed[same_as_[operand]];
    }
    renamed[id] = append(program_.steps, step);
  };
  for (Id id = 0; id < recorded.size(); ++id) {
    for (const Id phi : phis[id]) place(phi);
    if (recorded[id].op != Op::phi) place(id);
  }
  check_secrets(program_);
  program_.steps = remove_dead_steps(program_.steps);
  return std::move(program_);
}

}  // namespace modlane::host
