#include "modlane/dlog.hpp"

#include "lists.hpp"

using namespace modlane;
using namespace modlane::c;

namespace {

Integer one_number(const char* name, const modlane_numbers& number) {
  if (number.count != 1) throw Error(std::string(name) + " must have a count of 1");
  return integers(number, 1).front();
}

/// No logarithm is above this. A curve has at most p + 1 + 2 sqrt(p) points, and 2 p from p = 7.
Integer largest_logarithm(const dlog::Instance& instance) {
  if (instance.interval) return instance.interval->high;
  if (instance.n != 0) return instance.n;
  return instance.form == dlog::Form::multiplicative ? instance.p : Integer(2 * instance.p);
}

/// For an instance that is sound apart from its target.
bool is_element(dlog::Instance instance, const dlog::Target& target) {
  if (!target.failure.empty()) return false;
  instance.target = target.point;
  try {
    dlog::checked(std::move(instance));
    return true;
  } catch (const Error&) {
    return false;
  }
}

modlane_status find_logarithms(const modlane_engine* engine, dlog::Instance instance,
                               const std::vector<dlog::Target>& targets,
                               const modlane_dlog_options* given, const modlane_results& out) {
  const modlane_dlog_options options = given == nullptr ? modlane_dlog_options{} : *given;
  if (options.order.count != 0) instance.n = one_number("order", options.order);
  if (options.low.count != 0 || options.high.count != 0) {
    instance.interval = {options.low.count == 0 ? Integer(0) : one_number("low", options.low),
                         one_number("high", options.high)};
  }
  dlog::Settings settings;
  if (options.memory != 0) settings.memory = options.memory;
  if (options.miss_chance != 0) settings.miss_chance = options.miss_chance;
  // The width is checked first, so that no work is lost to it.
  destination(out);
  require_room(limbs_of(largest_logarithm(instance)), out);

  const ItemResults<dlog::Answer> answers =
      dlog::solve_all(need(engine)->engine, instance, targets, settings);
  const auto deliver_one = [&](std::size_t item) {
    store({}, out, item);
    if (!answers.failure(item).empty()) {
      return is_element(instance, targets[item]) ? MODLANE_OUT_OF_REACH : MODLANE_BAD_POINT;
    }
    const dlog::Answer& answer = answers[item];
    if (!answer.k) {
      return answer.miss_chance == 0 ? MODLANE_NO_LOGARITHM : MODLANE_LOGARITHM_NOT_FOUND;
    }
    store(limbs_of(*answer.k), out, item);
    return MODLANE_OK;
  };
  return report(out.count, out.statuses, deliver_one,
                [&](std::size_t item) { return answers.failure(item); });
}

std::vector<dlog::Target> points_at(const dlog::Instance& curve, const std::vector<Integer>& xs,
                                    const modlane_numbers& y) {
  std::vector<dlog::Target> points;
  if (y.count == 0 && !xs.empty()) {
    points = dlog::targets_at(curve, xs);
  } else {
    const std::vector<Integer> ys = integers(y, xs.size());
    points.resize(xs.size());
    for (std::size_t i = 0; i < xs.size(); ++i) points[i].point = {{xs[i], ys[i]}};
  }
  for (std::size_t i = 0; i < xs.size(); ++i) {
    if (xs[i] == curve.p) points[i] = {};
  }
  return points;
}

}  // namespace

modlane_status modlane_dlog(const modlane_engine* engine, modlane_numbers g, modlane_numbers h,
                            modlane_numbers p, const modlane_dlog_options* options,
                            modlane_results out) {
  return guard([&] {
    require_count(out, h);
    std::vector<Integer> residues = integers(h, out.count);
    std::vector<dlog::Target> targets(out.count);
    for (std::size_t i = 0; i < out.count; ++i) targets[i].point = {{std::move(residues[i]), 0}};
    return find_logarithms(engine, dlog::instance_modulo(one_number("p", p), one_number("g", g), 1),
                           targets, options, out);
  });
}

modlane_status modlane_dlog_named(const modlane_engine* engine, const char* curve,
                                  modlane_list points, const modlane_dlog_options* options,
                                  modlane_results out) {
  return guard([&] {
    require_count(out, points);
    const std::string_view name = need(curve);
    return find_logarithms(engine, dlog::instance_on(name),
                           dlog::decode_targets(name, List(points).per_item()), options, out);
  });
}

modlane_status modlane_dlog_curve(const modlane_engine* engine, const modlane_curve* curve,
                                  modlane_numbers x, modlane_numbers y,
                                  const modlane_dlog_options* options, modlane_results out) {
  return guard([&] {
    require_count(out, x);
    dlog::Instance instance;
    instance.form = static_cast<dlog::Form>(
        choose("form", need(curve)->form, {"weierstrass", "montgomery", "edwards"}));
    instance.p = one_number("p", curve->p);
    instance.a = one_number("a", curve->a);
    instance.b = one_number("b", curve->b);
    const dlog::Target base =
        points_at(instance, {one_number("the base's x", curve->x)}, curve->y).front();
    if (!base.failure.empty()) throw Error("the base: " + base.failure);
    instance.base = base.point;
    std::vector<dlog::Target> targets = points_at(instance, integers(x, out.count), y);
    for (dlog::Target& target : targets) target.either_sign |= base.either_sign;
    return find_logarithms(engine, std::move(instance), targets, options, out);
  });
}
