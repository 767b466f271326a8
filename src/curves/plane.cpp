// Which scans can have curves, and how their axes span the plane.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "curves/curves.hpp"
#include "curves/model.hpp"
#include "diagnosis/point_model.hpp"

namespace dynscan {
namespace {

// The work of a flow's step grows with the cube of this.
constexpr std::size_t most_curve_variables = 32;

void check_system_for_curves(const Scan& scan) {
  const System& system = scan.system;
  const auto refuse = [](std::string_view cause) {
    throw InputError(fmt::format("curves needs a map or an ODE with fixed equations, but {}", cause));
  };
  if (system.is_field()) refuse("this system is a field: a lattice, a PDE or a network");
  if (system.is<FlowMap>()) refuse("this is a flow map, which has no equations");
  if (system.source) refuse("a system file has no derivatives; write it under system.equations");
  if (system.is_delayed()) refuse("this system has delays");
  if (!system.noises.empty()) refuse("this system has white noise");
  Nodes terms = system.equations;
  if (system.is<Ode>()) {
    terms.insert(terms.end(), system.ode().modes.begin(), system.ode().modes.end());
    for (const Event& event : system.ode().events) {
      terms.push_back(event.zero);
      terms.insert(terms.end(), event.reset.begin(), event.reset.end());
    }
  }
  for (const Node node : system.graph.needed_by(terms)) {
    const Term& term = system.graph[node];
    if (term.op >= Op::uniform && term.op <= Op::point_normal)
      refuse("this system has noise: its equations or parameters use uniform() or normal()");
    if (term.calls_grid()) refuse("this system reads gridded data");
    if (term.op == Op::time && system.is<Map>())
      refuse("this map depends on the step n; make the force's phase a variable");
  }
  if (system.dimension() > most_curve_variables) {
    throw InputError(fmt::format("curves takes at most {} variables, and this system has {}",
                                 most_curve_variables, system.dimension()));
  }
  if (system.is<Ode>() && PointModel(scan, 0).fixed_value(system.times().time) < 0)
    throw InputError("curves needs orbits that run forward; negate the equations in place of orbit.time");
}

}  // namespace

std::array<std::size_t, 2> parameter_axes(const Scan& scan) {
  check_system_for_curves(scan);
  std::vector<std::size_t> found;
  Names names;
  for (std::size_t i = 0; i < scan.axes.size(); ++i) {
    const Axis& axis = scan.axes[i];
    const bool sets_parameter = std::any_of(axis.targets.begin(), axis.targets.end(), [&](const auto& name) {
      return index_of(scan.system.parameters, name).has_value();
    });
    if (axis.points == 1 || !sets_parameter) continue;
    if (axis.is_numbered()) {
      throw InputError(fmt::format(
          "curves needs parameter axes that are ranges or lists, but {} is a table or a sample", axis.name));
    }
    if (const curves::Side side(axis); side.low == side.high)
      throw InputError(fmt::format("curves needs a plane, but all values of {} are equal", axis.name));
    found.push_back(i);
    names.push_back(axis.name);
  }
  if (found.size() != 2) {
    throw InputError(fmt::format("curves needs a scan over exactly two parameters, but this one varies {}",
                                 names.empty() ? "none" : fmt::format("{}: {}", names.size(), join(names))));
  }
  return {found[0], found[1]};
}

u64 point_at(const Scan& scan, const std::array<std::size_t, 2>& axes, const std::array<u64, 2>& indices,
             u64 start) {
  const u64 starts = scan.layout.points / scan.axes[axes[0]].points / scan.axes[axes[1]].points;
  // Steps of about the golden share that have no factor in common with the count reach every start.
  u64 stride = static_cast<u64>(0.618 * static_cast<double>(starts));
  while (std::gcd(stride, starts) != 1) ++stride;
  u64 rest = (starts / 2 + start % starts * stride) % starts;
  u64 point = 0;
  for (std::size_t i = 0; i < scan.axes.size(); ++i) {
    const u64 points = scan.axes[i].points;
    const bool spans_plane = i == axes[0] || i == axes[1];
    point = point * points + (spans_plane ? indices[i == axes[1] ? 1 : 0] : rest % points);
    if (!spans_plane) rest /= points;
  }
  return point;
}

namespace curves {

Side::Side(const Axis& axis)
    : low(std::min(axis.value(0), axis.value(axis.points - 1))),
      high(std::max(axis.value(0), axis.value(axis.points - 1))),
      geometric(axis.kind == Axis::Kind::geometric) {
  for (u64 i = 0; axis.is_listed() && i < axis.points; ++i) {
    low = std::min(low, axis.value(i));
    high = std::max(high, axis.value(i));
  }
}

double Side::value(double coordinate) const {
  if (coordinate == 1) return high;
  return geometric ? low * std::pow(high / low, coordinate) : low + (high - low) * coordinate;
}

double Side::slope(double coordinate) const {
  return geometric ? value(coordinate) * std::log(high / low) : high - low;
}

double Side::coordinate(double value) const {
  return geometric ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

}  // namespace curves
}  // namespace dynscan
