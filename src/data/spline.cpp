#include "data/spline.hpp"

#include <algorithm>
#include <cmath>

namespace dynscan {

// By the recurrence of Cox and de Boor, on polynomials. Beyond the ends, knots go on at the last spacing.
dyn::SplineCell spline_cell(std::span<const double> nodes, std::size_t cell) {
  if (nodes.size() == 1) return {{{1}}};
  const auto last = static_cast<std::ptrdiff_t>(nodes.size()) - 1;
  const auto knot = [&](int offset) {  // from the cell's start
    const std::ptrdiff_t number = static_cast<std::ptrdiff_t>(cell) + offset;
    const std::ptrdiff_t nearest = std::clamp<std::ptrdiff_t>(number, 0, last);
    const double spacing = number < 0 ? nodes[1] - nodes[0] : nodes[last] - nodes[last - 1];
    return nodes[nearest] - nodes[cell] + static_cast<double>(number - nearest) * spacing;
  };
  dyn::SplineCell splines{{{1}}};
  for (int degree = 1; degree <= 3; ++degree) {
    dyn::SplineCell higher{};
    for (int k = 0; k < degree; ++k) {
      const double from = knot(k + 1 - degree);
      const double to = knot(k + 1);
      for (int power = 0; power < degree; ++power) {
        const double share = splines.power[power][k] / (to - from);
        higher.power[power][k] += to * share;
        higher.power[power + 1][k] -= share;
        higher.power[power][k + 1] -= from * share;
        higher.power[power + 1][k + 1] += share;
      }
    }
    splines = higher;
  }
  return splines;
}

SplineFitter::SplineFitter(std::span<const double> nodes)
    : secants_(nodes.size()),
      slopes_(nodes.size()),
      below_(nodes.size()),
      above_(nodes.size()),
      per_pivot_(nodes.size()) {
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    widths_.push_back(nodes[i] - nodes[i - 1]);
    per_widths_.push_back(1 / widths_.back());
  }
}

void SplineFitter::fit(std::span<double> line) {
  const std::size_t nodes = widths_.size() + 1;
  for (std::size_t first = 0, end = 0; first < nodes; first = ++end) {
    while (end < nodes && !std::isnan(line[end + 1])) ++end;
    if (end - first > 1) fit_stretch(line, first, end - first);
  }
}

void SplineFitter::eliminate(std::size_t first, std::size_t count) {
  const double* h = &widths_[first];
  const std::size_t last = count - 1;
  for (std::size_t i = 0; i < count; ++i) {
    below_[i] = i == 0 ? 0 : i == last ? h[i - 1] + h[i - 2] : h[i];
    const double diagonal = i == 0 ? h[1] : i == last ? h[i - 2] : 2 * (h[i - 1] + h[i]);
    per_pivot_[i] = 1 / (i == 0 ? diagonal : diagonal - below_[i] * above_[i - 1]);
    above_[i] = (i == 0 ? h[0] + h[1] : i == last ? 0 : h[i - 1]) * per_pivot_[i];
  }
  eliminated_ = {first, count};
}

// Two nodes give a straight line, and three a parabola.
void SplineFitter::find_slopes(std::size_t first, std::size_t count) {
  const double* h = &widths_[first];
  const std::vector<double>& d = secants_;
  const std::size_t last = count - 1;
  if (count <= 3) {
    slopes_[1] = count == 2 ? d[0] : (h[1] * d[0] + h[0] * d[1]) / (h[0] + h[1]);
    slopes_[0] = 2 * d[0] - slopes_[1];
    if (count == 3) slopes_[2] = 2 * d[1] - slopes_[1];
    return;
  }
  if (eliminated_ != std::pair{first, count}) eliminate(first, count);
  const auto at_end = [&](std::size_t outer, std::size_t inner) {
    return ((3 * h[outer] + 2 * h[inner]) * h[inner] * d[outer] + h[outer] * h[outer] * d[inner]) /
           (h[outer] + h[inner]);
  };
  double slope = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double right = i == 0      ? at_end(0, 1)
                         : i == last ? at_end(i - 1, i - 2)
                                     : 3 * (h[i] * d[i - 1] + h[i - 1] * d[i]);
    slopes_[i] = slope = right * per_pivot_[i] - below_[i] * per_pivot_[i] * slope;
  }
  for (std::size_t i = last; i-- > 0;) slopes_[i] = slope = slopes_[i] - above_[i] * slope;
}

// A coefficient is the spline's blossom at three knots in a row. With one of those at a node, and the others
// at the distances a and b from it, that is f + (a + b) f'/3 + a b f''/6.
void SplineFitter::fit_stretch(std::span<double> line, std::size_t first, std::size_t count) {
  double* values = &line[first + 1];
  for (std::size_t i = 0; i + 1 < count; ++i)
    secants_[i] = (values[i + 1] - values[i]) * per_widths_[first + i];
  find_slopes(first, count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t node = first + i;
    const double bend =
        i + 1 < count ? (6 * secants_[i] - 4 * slopes_[i] - 2 * slopes_[i + 1]) * per_widths_[node]
                      : (4 * slopes_[i] + 2 * slopes_[i - 1] - 6 * secants_[i - 1]) * per_widths_[node - 1];
    const auto blossom = [&, value = values[i]](double a, double b) {
      return value + (a + b) * slopes_[i] * (1.0 / 3) + a * b * bend * (1.0 / 6);
    };
    const double before = widths_[node == 0 ? 0 : node - 1];
    const double after = widths_[std::min(node, widths_.size() - 1)];
    values[i] = blossom(-before, after);
    if (node == 0) line.front() = blossom(-2 * before, -before);
    if (node == widths_.size()) line.back() = blossom(after, 2 * after);
  }
}

}  // namespace dynscan
