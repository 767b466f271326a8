#include "data/gridded.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>

namespace dynscan {
namespace {

// A spline feels a node 0.27 times less than the one before. So beyond the first of these margins nodes
// change it by 1e-4 of its own error, and beyond the second by no more than rounding does.
constexpr std::int64_t spline_margin = 7;
constexpr std::int64_t seam_margin = 26;

std::int64_t wrapped(std::int64_t number, std::int64_t count) { return (number % count + count) % count; }

}  // namespace

double GriddedAxis::node(std::int64_t number) const {
  const std::int64_t count = std::ssize(nodes);
  if (period == 0) return nodes[std::clamp<std::int64_t>(number, 0, count - 1)];
  const std::int64_t index = wrapped(number, count);
  const std::int64_t laps = (number - index) / count;
  return nodes[index] + period * static_cast<double>(laps);
}

std::int64_t GriddedAxis::last_node_up_to(double x) const {
  const double laps = period == 0 ? 0 : std::floor((x - nodes[0]) / period);
  const std::int64_t index = std::ranges::upper_bound(nodes, x - laps * period) - nodes.begin() - 1;
  return static_cast<std::int64_t>(laps) * std::ssize(nodes) + std::max<std::int64_t>(index, 0);
}

// A periodic axis that the range goes round gives one whole period.
std::pair<std::int64_t, std::int64_t> GriddedAxis::nodes_around(const Interval& range) const {
  const std::int64_t count = std::ssize(nodes);
  if (period != 0 && !(std::abs(range.low) < 1e6 * period && range.high - range.low < period))
    return {0, count};
  const std::int64_t first = last_node_up_to(range.low);
  std::int64_t last = last_node_up_to(range.high);
  if (node(last) < range.high && (period != 0 || last + 1 < count)) ++last;
  if (period != 0 && last - first + 2 >= count) return {0, count};
  return {first, last};
}

Interval GriddedAxis::extent() const {
  const auto [first, last] = nodes_around(within);
  return last - first == std::ssize(nodes) ? Interval{} : Interval{node(first), node(last)};
}

bool GriddedAxis::covers(double x) const {
  if (period != 0) x -= period * std::floor((x - window.origin) / period);
  return x >= window.allowed.low && x <= window.allowed.high;
}

void GriddedAxis::choose_window(Interval needed, bool is_last) {
  const std::int64_t count = std::ssize(nodes);
  auto [lowest, highest] = nodes_around(within);
  const bool goes_round = highest - lowest == count;
  if (period != 0 && !goes_round) needed = within;
  auto [first, last] = nodes_around(needed);
  if (needed.is_point() && last - first == 1) {  // A level may be stored as a float.
    const double rounding = std::min(FLT_EPSILON * std::abs(needed.low), 1e-5 * (node(last) - node(first)));
    for (const std::int64_t end : {first, last}) {
      if (std::abs(needed.low - node(end)) <= rounding) first = last = end;
    }
  }
  const bool is_whole = last - first == count;
  // Arguments that move have derivatives, and may end on a node up to rounding.
  const std::int64_t margin = first == last && needed.is_point() ? 0
                              : !cubic                           ? (is_whole || first < last ? 0 : 1)
                              : is_whole                         ? seam_margin
                                                                 : spline_margin;
  first = goes_round ? first - margin : std::clamp(first - margin, lowest, highest);
  last = goes_round ? last + margin : std::clamp(last + margin, lowest, highest);

  window = {};
  for (std::int64_t number = first; number <= last; ++number) {
    window.nodes.push_back(node(number));
    window.indices.push_back(descending ? count + left_out - 1 - wrapped(number, count)
                                        : wrapped(number, count));
  }
  if (first == last) {
    window.indices.resize(!is_last ? 1 : cubic ? 4 : 2, window.indices[0]);
  } else if (cubic) {
    window.indices.insert(window.indices.begin(), AxisWindow::no_index);
    window.indices.push_back(AxisWindow::no_index);
  }
  const auto slack = [&](std::int64_t end, std::int64_t inwards) {
    const double width = std::abs(node(end + inwards) - node(end));
    return dyn::node_slack * (width != 0 ? width : std::abs(node(end - inwards) - node(end)));
  };
  window.allowed = {node(first) - slack(first, 1), node(last) + slack(last, -1)};
  window.origin = is_whole ? nodes[0] : (node(first) + node(last) - period) / 2;
}

double Gridded::loaded_bytes() const {
  double bytes = in_floats ? sizeof(float) : sizeof(double);
  for (const GriddedAxis& axis : axes) bytes *= static_cast<double>(axis.window.indices.size());
  return bytes;
}

std::string Gridded::call_text(const std::string& name) const {
  Names names;
  for (const GriddedAxis& axis : axes) names.push_back(source_of(axis).name);
  return fmt::format("{}({})", name, join(names));
}

std::string Gridded::extent_text() const {
  Names parts;
  for (const GriddedAxis& axis : axes) {
    const Interval extent = axis.extent();
    parts.push_back(source_of(axis).name + (std::isinf(extent.low)
                                                ? fmt::format(" with the period {:g}", axis.period)
                                                : fmt::format(" {:.8g} to {:.8g}", extent.low, extent.high)));
  }
  return join(parts);
}

bool Gridded::has_same_values(const Gridded& other) const {
  const auto same_nodes = [](const GriddedAxis& a, const GriddedAxis& b) {
    return a.window.nodes == b.window.nodes && a.descending == b.descending;
  };
  const auto same_bytes = [](const auto& a, const auto& b) {
    return a.second.in_memory.value_or("").bytes() == b.second.in_memory.value_or("").bytes();
  };
  return std::ranges::equal(axes, other.axes, same_nodes) &&
         std::ranges::equal(source.references, other.source.references, same_bytes);
}

dyn::GridAxis Gridded::view_of(std::size_t axis) const {
  const AxisWindow& window = axes[axis].window;
  const double period = axes[axis].period;
  const auto cells = static_cast<double>(window.nodes.size() - 1);
  u64 stride = window.indices.size() == 1 ? 0 : 1;
  for (std::size_t later = axis + 1; later < axes.size(); ++later)
    stride *= axes[later].window.indices.size();
  return {.stride = stride,
          .last_cell = std::max(cells - 1, 0.0),
          .first = window.nodes.front(),
          .last = window.nodes.back(),
          .low = window.allowed.low,
          .high = window.allowed.high,
          .density = cells == 0 ? 0 : cells / (window.nodes.back() - window.nodes.front()),
          .period = period,
          .per_period = period == 0 ? 0 : 1 / period,
          .origin = window.origin};
}

}  // namespace dynscan
