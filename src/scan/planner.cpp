#include "scan/planner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "scan/analyses/list.hpp"

namespace dynscan {

std::int64_t Planner::add_result(Result result) {
  scan.results.push_back(std::move(result));
  return static_cast<std::int64_t>(scan.results.size()) - 1;
}

std::int64_t Planner::add_accumulator(Accumulator accumulator) {
  accumulator.offset = scan.accumulator_words;
  scan.accumulator_words += accumulator.words;
  scan.accumulators.push_back(accumulator);
  return static_cast<std::int64_t>(accumulator.offset);
}

u64 Planner::transient(Setting& options) const {
  Setting* own = options.find("transient");
  return own != nullptr ? read_transient(*own, scan.steps) : scan.transient;
}

u64 Planner::begin_of_last(u64 count, Setting& options) const {
  return std::max(transient(options), scan.steps - std::min(scan.steps, count));
}

Dimension Planner::variable_dimension() const {
  return {.name = "variable", .size = scan.system.observables.size(), .labels = scan.system.observables};
}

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

void plan_analyses(Setting& analyses, Scan& scan, Scope& scope) {
  Names names;
  for (const AnalysisEntry& entry : analysis_list) names.emplace_back(entry.name);
  analyses.as_map(names);
  if (analyses.items.empty()) analyses.fail("analysis is empty; name at least one of " + join(names));

  Planner planner{scan, scope, analyses};
  for (const AnalysisEntry& entry : analysis_list) {
    if (Setting* options = analyses.find(entry.name)) entry.plan(*options, planner);
  }
  const auto has_results = [&](bool per_bundle) {
    return std::any_of(scan.results.begin(), scan.results.end(),
                       [&](const Result& result) { return result.per_bundle == per_bundle; });
  };
  if (has_results(false)) {
    planner.add_result({.name = "status",
                        .description =
                            "0 not computed, 1 ok, 2 diverged, 3 gave up, 4 on an unstable cycle, 5 "
                            "never crossed its section",
                        .type = ValueType::u8,
                        .role = Result::Role::marker});
  }
  if (has_results(true)) {
    planner.add_result({.name = "bundle_status",
                        .description = "0 not computed, 1 computed",
                        .type = ValueType::u8,
                        .per_bundle = true,
                        .role = Result::Role::marker});
  }
}

}  // namespace dynscan
