// What a PDE's config is warned of before it runs.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "scan/field/corners.hpp"
#include "scan/field/warnings.hpp"

namespace dynscan {
namespace {

// A domain that is not scanned has been checked when it was read.
std::optional<std::string> domain_warning(const System& system, int axis, const Corner& corner) {
  const Field::Axis& own = system.field().axes[axis];
  if (values_at(system.field(), system.graph, {own.spacing}, {corner.inputs})[0] > 0) return std::nullopt;
  return fmt::format(
      "system.domain.{} is empty{}, so the results there mean nothing; `to` must be above `from`", own.name,
      corner.place);
}

// Past the ends of a ring, the field wraps but the coordinate runs on, which suits a tilt such as u + x. A
// coefficient such as if(x < 1, a, b)*u is then given the wrong side's value. So a term's response to the
// field must be the same, to a hundredth of its size, one ring's length further on.
std::optional<std::string> seam_warning(const System& system, int axis, const Corner& corner) {
  const Field& field = system.field();
  const Field::Axis& own = field.axes[axis];
  if (own.edge != dyn::edge_periodic) return std::nullopt;
  for (const Node term : std::set<Node>(own.differentiated.begin(), own.differentiated.end())) {
    const auto response = [&](int index) {
      Circumstances at{corner.inputs, 0, {0, field.axes[1].sites / 2, field.axes[2].sites / 2}};
      at.site[axis] = index;
      const auto value = [&](double level) {
        at.leaves.assign(field.leaves.size(), level);
        return values_at(field, system.graph, {term}, at)[0];
      };
      return std::pair{value(0.75) - value(0.25), std::abs(value(0.75))};
    };
    double size = 0;
    for (int i = 0; i < 7; ++i) size = std::max(size, response(i * (own.sites - 1) / 6).second);
    for (const int index : {-1, 0}) {
      if (!(std::abs(response(index).first - response(index + own.sites).first) > size / 100)) continue;
      return fmt::format(
          "a term that is differentiated along {0} has a coefficient that does not repeat with the periodic "
          "domain{1}, so its differences are wrong near the ends. In it, write {0} as mod({0}, L) for a "
          "domain "
          "from 0 to L, or choose another boundary",
          own.name, corner.place);
    }
  }
  return std::nullopt;
}

}  // namespace

Names field_warnings(const Scan& scan) {
  if (!scan.system.is<Pde>() || scan.system.elements() != nullptr) return {};
  Names warnings = scan.system.field().warnings;
  if (scan.system.field().network) return warnings;
  const std::vector<Corner> corners = corners_of(scan);
  for (const auto check : {domain_warning, seam_warning}) {
    for (int axis = scan.system.field().first_axis(); axis < 3; ++axis) {
      for (const Corner& corner : corners) {
        const std::optional<std::string> warning = check(scan.system, axis, corner);
        if (!warning) continue;
        warnings.push_back(*warning);
        break;
      }
    }
  }
  if (const auto warning = step_warning(scan, corners)) warnings.push_back(*warning);
  return warnings;
}

}  // namespace dynscan
