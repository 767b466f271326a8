#include "reuse/obstacles.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/data_array.hpp"

namespace dynscan {
namespace {

const Setting& section(const Scan& scan, const char* name) { return *scan.resolved.find(name); }

bool has_same_values(const Scan& old, const Scan& scan, std::size_t axis) {
  const std::string& name = scan.axes[axis].name;
  return differences(*section(old, "scan").find(name), *section(scan, "scan").find(name)).empty() &&
         old.axes[axis].table == scan.axes[axis].table;
}

std::string obstacle_in_axes(const Scan& old, const Scan& scan) {
  const auto is_alike = [](const Axis& a, const Axis& b) {
    return a.name == b.name && a.targets == b.targets;
  };
  if (!std::ranges::equal(old.axes, scan.axes, is_alike))
    return "it has other axes, or another order of them";
  if (old.layout.line_points != scan.layout.line_points)
    return "a carried sweep depends on all the points before, and these differ";
  const auto is_spline = [](const auto& array) { return array->gridded != nullptr; };
  for (std::size_t i = 0; i < scan.axes.size(); ++i) {
    if (has_same_values(old, scan, i)) continue;
    if (i >= axes_of_sites(scan)) {
      return fmt::format("each {} depends on all values of {}, and these differ",
                         scan.layout.line_points > 1 ? "carried sweep" : "bundle's result",
                         scan.axes[i].name);
    }
    if (std::ranges::any_of(scan.system.graph.arrays(), is_spline))
      return "the part of the gridded data that is interpolated depends on the axes, and these differ";
  }
  return "";
}

// Without the options that only add results for which no orbit is needed.
Setting deciding(Setting analysis) {
  analysis.erase("match");
  analysis.erase("entropy");
  return analysis;
}

// Why the scan's analyses cannot run apart from one another; empty if they can.
std::string entanglement(const Scan& scan) {
  if (!scan.reductions.empty()) return "reduce sums all results together";
  if (scan.plan.stops_early) return "first_time stops the orbits";
  if (scan.system.elements() != nullptr || scan.system.is<FlowMap>())
    return "all analyses are found together";
  if (!scan.system.is<Ode>()) return "";
  const Ode& ode = scan.system.ode();
  if (ode.settles) return "with orbit.settle, the analyses decide where an orbit leaps";
  if (!ode.adaptive) return "";
  for (const char* name : {"lyapunov", "ftle", "sali", "megno", "first_time"}) {
    if (section(scan, "analysis").find(name) != nullptr)
      return fmt::format("{} steers the adaptive steps", name);
  }
  return ode.sampled ? "taking samples limits the adaptive steps" : "";
}

}  // namespace

std::size_t axes_of_sites(const Scan& scan) {
  std::size_t axes = scan.axes.size();
  for (u64 points = 1; points < std::max(scan.layout.line_points, scan.layout.bundle_points);)
    points *= scan.axes[--axes].points;
  return axes;
}

std::string obstacle_to_reuse(const Output& old, const Scan& scan, const Provenance& run) {
  if (scan.refine && scan.refine->by_labels) return "refining by attractor needs the orbits themselves";
  // The old scan, as it would be with the new one's axes and analyses.
  Scan adapted = old.scan;
  Scan wanted = scan;
  for (const char* name : {"scan", "analysis", "refine"}) {
    adapted.resolved.erase(name);
    wanted.resolved.erase(name);
  }
  adapted.axes = wanted.axes;
  if (const Names found = differences(adapted, wanted); !found.empty()) return join(found, "; ");
  for (const Provenance& earlier : old.record.history) {
    if (earlier.revision != run.revision)
      return fmt::format("it has revision {} of the arithmetic, and not {}", earlier.revision, run.revision);
    if (earlier.backend != run.backend || earlier.arithmetic != run.arithmetic) {
      return fmt::format("it was computed on the {} back end ({}), which rounds otherwise than {} ({})",
                         earlier.backend, earlier.arithmetic, run.backend, run.arithmetic);
    }
  }
  return scan.system.is<FlowMap>() ? "a flow map is read anew in any case" : obstacle_in_axes(old.scan, scan);
}

AnalysisChange compare_analyses(const Scan& old, const Scan& scan) {
  const Setting& theirs = section(old, "analysis");
  const Setting& own = section(scan, "analysis");
  const auto is_unchanged = [&](const std::string& name) {
    const Setting* there = theirs.find(name);
    const Setting* here = own.find(name);
    return there == nullptr || here == nullptr ? there == here
                                               : differences(deciding(*there), deciding(*here)).empty();
  };
  // The first of each pair looks at what the second has found.
  const auto is_tied_to_change = [&](const std::string& name) {
    for (const auto& [user, source] : {std::pair{"symbols", "period"}, {"dimensions", "density"}}) {
      if ((name == user && !is_unchanged(source)) ||
          (name == source && own.find(user) != nullptr && !is_unchanged(user)))
        return true;
    }
    return false;
  };
  AnalysisChange change;
  for (const Setting& analysis : own.items) {
    const std::string& name = analysis.key.value;
    if (!is_unchanged(name) || is_tied_to_change(name)) change.lacking.push_back(name);
  }
  const std::size_t kept = own.items.size() - change.lacking.size();
  change.drops = kept != theirs.items.size();
  if (change.lacking.empty() && !change.drops) return change;
  if (kept == 0) change.obstacle = "none of its analyses is wanted with the same options";
  for (const Scan* each : {&old, &scan}) {
    if (const std::string cause = entanglement(*each); change.obstacle.empty() && !cause.empty())
      change.obstacle = "the analyses differ, and " + cause;
  }
  return change;
}

}  // namespace dynscan
