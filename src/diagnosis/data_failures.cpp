#include "diagnosis/data_failures.hpp"

#include <fmt/core.h>

#include "data/gridded.hpp"
#include "diagnosis/term_text.hpp"
#include "model/data_array.hpp"

namespace dynscan {
namespace {

// "u and v cover time 0 to 378, lat 20 to 60"
std::string extents_of_data(const System& system) {
  std::map<std::string, Names> by_extent;
  for (const auto& array : system.graph.arrays()) {
    if (array->gridded && array->gridded->is_used())
      by_extent[array->gridded->extent_text()].push_back(array->name);
  }
  Names parts;
  for (const auto& [extent, names] : by_extent)
    parts.push_back(fmt::format("{} cover{} {}", join(names, " and "), names.size() == 1 ? "s" : "", extent));
  return join(parts, "; ");
}

// The first argument that lies outside its axis at this place, among those that the state moves, or does not.
std::optional<std::string> argument_outside(PointModel& model, const Place& at, bool of_state) {
  const System& system = model.scan.system;
  const Graph& g = system.graph;
  Nodes terms = system.equations;
  terms.insert(terms.end(), system.initial.begin(), system.initial.end());
  for (const Node node : g.needed_by(terms)) {
    if (g[node].op != Op::gridded) continue;
    const Gridded& data = *g[node].array->gridded;
    const Nodes arguments = g.arguments_of(g[node]);
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      if (((g[arguments[k]].depends & on_state) != 0) != of_state) continue;
      const double value = model.values({arguments[k]}, at)[0];
      if (std::isnan(value) || data.axes[k].covers(value)) continue;
      const Interval extent = data.axes[k].extent();
      return fmt::format("{} needs {} = {:.8g}, but the data have only {:.8g} to {:.8g}",
                         term_text(system, node), data.source_of(data.axes[k]).name, value, extent.low,
                         extent.high);
    }
  }
  return std::nullopt;
}

double end_time(PointModel& model) {
  const System& system = model.scan.system;
  if (!system.is<Ode>()) return static_cast<double>(system.steps().count - 1);
  return model.fixed_value(system.times().start) + model.fixed_value(system.times().time);
}

}  // namespace

bool is_fault(dyn::Failure failure) {
  return failure == dyn::failure_pole || status_of(failure) == dyn::status_left_data;
}

FaultText explain_fault(dyn::Failure failure, PointModel& model, bool afresh, const std::string& when) {
  const System& system = model.scan.system;
  if (failure == dyn::failure_pole) {
    return {"the orbit is at a pole, or past it," + when + (when.empty() ? "" : ",") +
                " where east and north mean nothing",
            "Start off the poles; with fixed steps, orbits that pass near one need adaptive steps"};
  }
  if (failure == dyn::failure_missing_value) {
    return {"the orbit met a missing value" + when,
            "A fill value or NaN, such as land or a lost time, spoils the cells around it; to give those a "
            "number, add missing: 0 to the data"};
  }
  const Place start = model.start();
  if (failure == dyn::failure_data_ended) {
    const std::string advice =
        "A call takes the data's own numbers, so check the units of time, orbit.start "
        "and the orbit's length";
    if (const auto found = argument_outside(model, start, false)) return {"at the start, " + *found, advice};
    if (const auto found = argument_outside(model, {end_time(model), start.x}, false))
      return {"at the end, " + *found, advice};
    return {"the data ended" + when + "; " + extents_of_data(system), advice};
  }
  if (const auto found = afresh ? argument_outside(model, start, true) : std::nullopt)
    return {"at the start, " + *found, "Start within the data, in their own coordinates"};
  return {"the orbit crossed their edge" + when + "; " + extents_of_data(system),
          "Only a shorter orbit or wider data can keep it inside"};
}

}  // namespace dynscan
