// The part of the Scope that reads calls of gridded data.
#include <fmt/core.h>

#include "data/gridded.hpp"
#include "model/data_array.hpp"
#include "model/scope.hpp"

namespace dynscan {

// A call may leave out the dimensions of size 1, or name the one place that each has.
Node Scope::lower_gridded(const DataArray& array, const Nodes& operands) {
  const std::vector<SourceAxis>& dimensions = array.gridded->source.axes;
  const bool has_all = operands.size() == dimensions.size();
  if (!has_all && operands.size() != array.gridded->axes.size()) {
    throw Extension::Refusal{
        fmt::format("'{}' is given {}", array.name, counted(operands.size(), "argument")),
        "write " + array.gridded->call_text(array.name)};
  }
  Nodes arguments;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const Node argument = graph_.as_real(operands[k]);
    if (!has_all || dimensions[k].size > 1) {
      arguments.push_back(argument);
      continue;
    }
    const std::optional<double> given = graph_.fixed_value(argument);
    const SourceAxis& lone = dimensions[k];
    const double only = lone.coordinates.empty() ? given.value_or(0) : lone.coordinates[0];
    if (checking_ || (given && std::abs(*given - only) <= dyn::node_slack * std::min(std::abs(only), 1.0)))
      continue;
    throw Extension::Refusal{fmt::format("'{}' is given {} for {}", array.name,
                                         given ? fmt::format("{}", *given) : "a term that varies", lone.name),
                             fmt::format("it has only {} = {:.8g}; give that, or write {}", lone.name, only,
                                         array.gridded->call_text(array.name))};
  }
  // The made-up arguments of an unused function must not widen the part of the data that is loaded.
  return checking_ ? arguments[0] : graph_.call_grid(Op::gridded, array, arguments);
}

}  // namespace dynscan
