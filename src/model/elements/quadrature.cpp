#include "model/elements/quadrature.hpp"

#include <algorithm>
#include <cmath>

namespace dynscan {
namespace {

struct WeightedPoint {
  std::vector<double> place;  // barycentric
  double weight;
};
using Rule = std::vector<WeightedPoint>;

// Each point stands for all orders of its coordinates.
Rule symmetric_rule(const Rule& representatives) {
  Rule rule;
  for (WeightedPoint point : representatives) {
    std::sort(point.place.begin(), point.place.end());
    do {
      rule.push_back(point);
    } while (std::next_permutation(point.place.begin(), point.place.end()));
  }
  return rule;
}

// Of degree 2; of degree 4 on a triangle, by Strang and Fix; and of degree 5 on a tetrahedron, by Walkington.
Rule cell_rule(int dimension, int order) {
  const auto towards_corner = [&](double others, double weight) {
    std::vector<double> place(static_cast<std::size_t>(dimension), others);
    place.push_back(1 - dimension * others);
    return WeightedPoint{place, weight};
  };
  if (order == 1)
    return symmetric_rule({dimension == 2 ? towards_corner(1.0 / 6, 1.0 / 6)
                                          : towards_corner((5 - std::sqrt(5.0)) / 20, 1.0 / 24)});
  if (dimension == 2)
    return symmetric_rule({towards_corner(0.44594849091596488632, 0.22338158967801146570 / 2),
                           towards_corner(0.09157621350977074346, 0.10995174365532186764 / 2)});
  constexpr double off_edge = 0.045503704125649649492;
  return symmetric_rule({towards_corner(0.31088591926330060980, 0.018781320953002641800),
                         towards_corner(0.092735250310891226402, 0.012248840519393658257),
                         {{off_edge, off_edge, 0.5 - off_edge, 0.5 - off_edge}, 0.0070910034628469110730}});
}

// Gauss's rule of 3 to 5 points on a line. Roots alone give the same bits everywhere.
Rule line_rule(int points) {
  const auto pair = [](double distance, double weight) {
    return WeightedPoint{{(1 - distance) / 2, (1 + distance) / 2}, weight / 2};
  };
  if (points == 3) return symmetric_rule({pair(0, 8.0 / 9), pair(std::sqrt(0.6), 5.0 / 9)});
  Rule half;
  if (points == 5) half.push_back(pair(0, 128.0 / 225));
  for (const double sign : {-1.0, 1.0}) {
    half.push_back(
        points == 4 ? pair(std::sqrt((3 + sign * 2 * std::sqrt(1.2)) / 7), (18 - sign * std::sqrt(30.0)) / 36)
                    : pair(std::sqrt(5 + sign * 2 * std::sqrt(10.0 / 7)) / 3,
                           (322 - sign * 13 * std::sqrt(70.0)) / 900));
  }
  return symmetric_rule(half);
}

// A simplex is a cone over one of a dimension less. The rule's degree is 2 points - dimension.
Rule conical_rule(int dimension, int points) {
  if (dimension == 1) return line_rule(points);
  Rule rule;
  for (const WeightedPoint& height : line_rule(points)) {
    for (WeightedPoint point : conical_rule(dimension - 1, points)) {
      const double shrunk = height.place[0];
      for (double& coordinate : point.place) coordinate *= shrunk;
      point.place.push_back(height.place[1]);
      point.weight *= height.weight * (dimension == 3 ? shrunk * shrunk : shrunk);
      rule.push_back(point);
    }
  }
  return rule;
}

}  // namespace

std::vector<double> quadrature_rule(dyn::QuadratureRule purpose, int dimension, int order) {
  const Rule rule = purpose == dyn::rule_of_cells   ? cell_rule(dimension, order)
                    : purpose == dyn::rule_of_faces ? conical_rule(dimension - 1, 3)
                                                    : conical_rule(dimension, 3 + order);
  std::vector<double> table;
  for (const WeightedPoint& point : rule) {
    table.insert(table.end(), point.place.begin(), point.place.end());
    if (purpose == dyn::rule_of_faces) table.push_back(0);
    table.push_back(point.weight);
  }
  return table;
}

}  // namespace dynscan
