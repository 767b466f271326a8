#include "config/read_samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/columns.hpp"
#include "kernels/sample.hpp"
#include "model/syntax.hpp"
#include "scan/sobol.hpp"

namespace dynscan {
namespace {

// From [0, 1], or {from: 1, to: 100, spacing: log}.
SampleColumn read_sample_range(Setting& range) {
  SampleColumn column;
  if (range.kind == Setting::Kind::map) {
    range.as_map({"from", "to", "spacing"});
    column.from = range.require("from", "0").number();
    column.to = range.require("to", "1").number();
    column.geometric = range.get("spacing", "linear").choice({"linear", "log"}) == 1;
  } else if (range.kind == Setting::Kind::list && range.items.size() == 2) {
    column.from = range.items.front().number();
    column.to = range.items.back().number();
  } else {
    range.fail(range.title() + " must be the two ends of a range, as in [0, 1]");
  }
  if (column.from == column.to) {
    range.fail(fmt::format("{} runs from {} to {}, which is empty; widen it, or set the value in `system`",
                           range.title(), column.from, column.to));
  }
  if (column.geometric && !(std::min(column.from, column.to) > 0 || std::max(column.from, column.to) < 0)) {
    range.fail(fmt::format("{} has log spacing from {} to {}; both ends must be on one side of 0",
                           range.title(), column.from, column.to));
  }
  if (!std::isfinite(column.to - column.from))
    range.fail(range.title() + " overflows double precision; narrow it");
  return column;
}

void read_sample(Setting& setting, const Names& known, const Scan& scan, Axis& axis) {
  const bool sobol = setting.find("sobol") != nullptr;
  if (sobol == (setting.find("random") != nullptr))
    setting.fail("a sample has either `sobol` or `random`, with its number of points, as in sobol: 1024");
  axis.kind = sobol ? Axis::Kind::sobol : Axis::Kind::random;
  axis.points = setting.find(sobol ? "sobol" : "random")->count(1, dyn::sample_places);
  const std::string example = "{a: [0, 1], b: [0, 2]}";
  Setting& ranges = setting.require("ranges", example).as_open_map(example, true);
  if (ranges.items.empty()) ranges.fail(ranges.title() + " is empty; name what is to vary, as in " + example);
  if (sobol && ranges.items.size() > most_sobol_columns) {
    ranges.fail(fmt::format("a Sobol sample may have {} columns, and this has {}; use `random`",
                            most_sobol_columns, grouped(ranges.items.size())));
  }
  std::vector<double> table;
  const auto append = [&](const std::vector<double>& more) {
    table.insert(table.end(), more.begin(), more.end());
    return table.size() - more.size();
  };
  for (Setting& range : ranges.items) {
    if (!index_of(known, range.key.value)) range.fail_at_key(unknown_column(range.key.value, known));
    SampleColumn column = read_sample_range(range);
    // The expressions' places of drawing count up from 0, so these count down.
    column.key = dyn::random_key(scan.seed, -1 - static_cast<int>(scan.inputs() + axis.targets.size()));
    if (sobol) column.directions = append(sobol_directions(axis.targets.size()));
    if (column.geometric)
      column.factors = append(geometric_factors(column.from, column.to, dyn::sample_places));
    axis.targets.push_back(range.key.value);
    axis.sample_columns.push_back(column);
  }
  axis.table = std::move(table);
}

}  // namespace

bool is_sample_or_realisations(const Setting& axis) {
  const Names keys{"realisations", "realizations", "sobol", "random", "ranges"};
  // A table's columns may have these names too.
  return axis.kind == Setting::Kind::map && !has_columns(axis) &&
         std::any_of(axis.items.begin(), axis.items.end(),
                     [&](const Setting& item) { return index_of(keys, item.key.value); });
}

Axis read_sample_or_realisations(Setting& setting, const Names& known, const Scan& scan) {
  Axis axis{.name = setting.key.value};
  setting.as_map({"realisations", "sobol", "random", "ranges"});
  Setting* realisations = setting.find("realisations");
  if (!is_name(axis.name) || index_of(known, axis.name)) {
    setting.fail_at_key(fmt::format(
        "this axis needs a name of its own, which no parameter or variable has, as in {}",
        realisations != nullptr ? "rep: {realisations: 100}" : "point: {sobol: 1024, ranges: {a: [0, 1]}}"));
  }
  if (realisations == nullptr) {
    read_sample(setting, known, scan, axis);
    return axis;
  }
  if (setting.items.size() > 1)
    setting.fail("realisations are an axis of their own; give the sample another");
  axis.kind = Axis::Kind::realisations;
  axis.points = realisations->count(1);
  axis.in_bundle = true;
  return axis;
}

void check_realisations_differ(Scan& scan) {
  if (scan.draws()) return;
  for (const Axis& axis : scan.axes) {
    if (axis.kind != Axis::Kind::realisations || axis.points == 1) continue;
    scan.plan.warnings.push_back(
        fmt::format("all realisations along {} are the same, as nothing is random; use uniform() or normal() "
                    "in an initial value, a parameter or an equation",
                    axis.name));
  }
}

}  // namespace dynscan
