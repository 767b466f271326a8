#include "config/read_scatter.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kernels/field/order.hpp"
#include "scan/field/corners.hpp"

namespace dynscan {
namespace {

double value_at(const Corner& corner, Node term, const Scan& scan) {
  return values_at(scan.system.field(), scan.system.graph, {term}, {corner.inputs})[0];
}

}  // namespace

Node read_amount(Setting& amount, const Scan& scan, Graph& graph, Scope& scope) {
  // As a parameter, it is no part of the scan's shape.
  const Node term = graph.parameter(scope.fixed(amount.expression(), amount.title()));
  for (const Node part : graph.needed_by({term})) {
    if (graph[part].op == Op::point_uniform || graph[part].op == Op::point_normal)
      amount.fail(amount.title() + " is random; to vary it, scan a parameter");
  }
  for (const Corner& corner : corners_of(scan)) {
    const double value = value_at(corner, term, scan);
    if (!(value >= 0) || std::isinf(value))
      amount.fail(fmt::format("{} is {}{}; it must be 0 or more", amount.title(), value,
                              graph.fixed_value(term) ? "" : corner.place));
  }
  return graph.call(Op::round, term);
}

std::pair<double, std::string> largest_amount(Node amount, const Scan& scan) {
  std::pair<double, std::string> largest;
  for (const Corner& corner : corners_of(scan)) {
    const double value = value_at(corner, amount, scan);
    if (value > largest.first) largest = {value, scan.system.graph.fixed_value(amount) ? "" : corner.place};
  }
  return largest;
}

Node read_scatter(Setting& start, int order, FieldLeaves& leaves, const Scan& scan, Scope& scope) {
  constexpr std::size_t most_values = 1000;
  Graph& g = leaves.graph;
  const u64 sites = leaves.field.sites();
  Setting& amounts = start.as_map({"scatter"}).find("scatter")->as_open_map("{1: 250, 2: 250}", true);
  if (amounts.items.empty() || amounts.items.size() > most_values)
    amounts.fail(
        fmt::format("{} must give 1 to {} values, each with its number of sites, as in {{1: 250, 2: 250}}",
                    amounts.title(), grouped(most_values)));
  if (scan.single_precision && sites > u64{1} << 24)
    amounts.fail("single precision cannot count more than 2^24 sites; use precision: double");

  // The sites take the values in a random order.
  const Node rank = leaves.leaf({dyn::leaf_rank, order});
  Node total = g.number(0);
  Node value = g.number(0);
  for (Setting& entry : amounts.items) {
    const Node own = scope.fixed(entry.key, "a value of " + amounts.title());
    value = g.select(g.compare(Op::less, rank, total), value, own);
    total = g.add(total, read_amount(entry, scan, g, scope));
  }
  if (const auto [most, place] = largest_amount(total, scan); most > static_cast<double>(sites))
    amounts.fail(
        fmt::format("{} needs {:.0f} sites{}, but the field has {}", amounts.title(), most, place, sites));
  g.leaf(Op::uniform, dyn::order_place);  // It tells that realisations differ.
  return g.select(g.compare(Op::less, rank, total), value, g.number(0));
}

}  // namespace dynscan
