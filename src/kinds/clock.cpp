#include "kinds/clock.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kernels/orbit/analysis.hpp"

namespace dynscan {

u64 read_transient(Setting& transient, u64 steps) {
  const u64 value = transient.count(0);
  if (value >= steps) {
    transient.fail(
        fmt::format("{} is {}, which leaves nothing of an orbit of {} to measure; shorten it, or raise "
                    "orbit.steps, which includes the transient",
                    transient.title(), grouped(value), counted(steps, "step")));
  }
  return value;
}

Node read_time(Setting& setting, Scan& scan, Scope& scope) {
  const Node node = scope.fixed(setting.expression(), setting.title());
  if (!std::isfinite(scan.system.graph.fixed_value(node).value_or(0))) {
    setting.fail(setting.title() + " is not a finite number; check for a division by zero");
  }
  return node;
}

Node read_flow_transient(Setting& transient, Scan& scan, Scope& scope) {
  const Node node = read_time(transient, scan, scope);
  const auto value = scan.system.graph.fixed_value(node);
  const auto time = scan.system.graph.fixed_value(scan.system.times().time);
  if (value && time && (std::abs(*value) >= std::abs(*time) || (*value < 0 && *time > 0))) {
    transient.fail(
        fmt::format("{} is {}, but the orbit's time is {}; it must be from 0 to below that, since orbit.time "
                    "includes the transient",
                    transient.title(), *value, *time));
  }
  return node;
}

Node read_interval(Setting& setting, Scan& scan, Scope& scope) {
  const Node node = read_time(setting, scan, scope);
  const auto value = scan.system.graph.fixed_value(node);
  const auto time = scan.system.graph.fixed_value(scan.system.times().time);
  if (value && (*value == 0 || (*value < 0 && time > 0.0))) {
    setting.fail(fmt::format("{} is {}; it must be greater than 0. To run backward, make orbit.time negative",
                             setting.title(), *value));
  }
  if (value && time && std::abs(*time / *value) >= 0x1p52) {
    setting.fail(fmt::format("{} is {}, which double precision cannot add up to a time of {}; lengthen it",
                             setting.title(), *value, *time));
  }
  return node;
}

Steps read_steps(Setting& orbit, u64 most) {
  const u64 count = orbit.require("steps", "10000").count(1, most);
  return {count, read_transient(orbit.get("transient", "0"), count)};
}

void begin_by_steps(const Steps& steps, const BeginRequest& request) {
  Onset& begin = request.part.begin;
  begin = {request.transient != nullptr ? read_transient(*request.transient, steps.count) : steps.transient};
  if (request.last)
    begin = {std::max(begin.step, steps.count - std::min(steps.count, *request.last)),
             Onset::Tie::last_steps};
}

void begin_by_time(const Times& times, bool timed, const BeginRequest& request) {
  Graph& g = request.scan.system.graph;
  Node& after = request.part.after;
  after = g.call(Op::abs, request.transient != nullptr
                              ? read_flow_transient(*request.transient, request.scan, request.scope)
                              : times.transient);
  if (!request.last || !timed) return;
  const Node needed =
      g.multiply(g.number(static_cast<double>(*request.last) + 1), g.call(Op::abs, times.interval));
  after = g.call(Op::max, after, g.subtract(g.call(Op::abs, times.time), needed));
}

void plan_transients(Plan& plan) {
  for (KernelPart& part : plan.parts) part.settings.set(dyn::AnalysisKeys::transient, {part.after});
}

}  // namespace dynscan
