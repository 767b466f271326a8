// Agents that act strictly one after the other, and clusters that are found by flooding.
#pragma once

#include <cmath>

#include "field/plain_lattice.hpp"
#include "kernels/field/order.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {

using Place = std::array<int, 3>;

inline Place operator+(Place a, const Place& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }

// Along the last `rank` axes, in the order in which a move counts them.
inline std::vector<Place> adjacent(int rank, bool with_corners = true) {
  std::vector<Place> found;
  for (int i = rank > 2 ? -1 : 0; i <= (rank > 2 ? 1 : 0); ++i) {
    for (int j = rank > 1 ? -1 : 0; j <= (rank > 1 ? 1 : 0); ++j) {
      for (int k = -1; k <= 1; ++k) {
        const int length = std::abs(i) + std::abs(j) + std::abs(k);
        if (length == 1 || (length > 1 && with_corners)) found.push_back({i, j, k});
      }
    }
  }
  return found;
}

// One of the values that lie side by side along a result's last dimension.
inline Values column_of(const Data& data, const std::string& name, std::size_t column) {
  Values found;
  for (std::size_t i = column; i < data[name].size(); i += data.shape(name).back())
    found.push_back(data[name][i]);
  return found;
}

// The site's number, or -1 beyond an edge that is not periodic.
inline int number_of(const PlainLattice& lattice, Place site) {
  int number = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const int size = lattice.shape[axis];
    if (lattice.boundary != "periodic" && (site[axis] < 0 || site[axis] >= size)) return -1;
    number = number * size + (site[axis] % size + size) % size;
  }
  return number;
}

inline Place place_of(const PlainLattice& lattice, int number) {
  const auto [planes, rows, columns] = lattice.shape;
  return {number / columns / rows, number / columns % rows, number % columns};
}

inline int count_clusters(PlainLattice lattice) {
  int found = 0;
  for (int first = 0; first < std::ssize(lattice.cells); ++first) {
    const double value = std::exchange(lattice.cells[first], 0);
    found += value != 0 ? 1 : 0;
    for (std::vector<int> open(value != 0 ? 1 : 0, first); !open.empty();) {
      const Place site = place_of(lattice, open.back());
      open.pop_back();
      for (const Place& step : adjacent(3)) {
        const int other = number_of(lattice, site + step);
        if (other < 0 || lattice.cells[other] != value) continue;
        lattice.cells[other] = 0;
        open.push_back(other);
      }
    }
  }
  return found;
}

// A lattice with one variable of its own. It starts from the first of two samples of `last_states` and
// `last_agents`, and draws the same random numbers as a scan with the seed 0.
struct PlainColony {
  struct Agent {
    Place site{};
    Values values;
    std::array<double, 4> draws{};  // of this turn
  };

  PlainLattice cells, crowd;
  std::vector<Agent> agents;
  int rank;
  u64 point;

  PlainColony(const Data& data, int at, Place shape, const std::string& boundary)
      : cells(shape, boundary, column_of(data, "last_states", 0), 2 * at),
        crowd(shape, boundary, column_of(data, "last_states", 1), 2 * at),
        rank(shape[0] > 1   ? 3
             : shape[1] > 1 ? 2
                            : 1),
        point(at) {
    const Values rows = rows_of(data, 0);
    const auto width = static_cast<std::ptrdiff_t>(data.shape("last_agents").back());
    for (auto row = rows.begin(); row != rows.end(); row += width) {
      Agent& agent = agents.emplace_back(Agent{.values = {row + rank, row + width}});
      std::copy(row, row + rank, agent.site.end() - rank);
    }
  }

  // Of the agents that this point has.
  Values rows_of(const Data& data, u64 sample) const {
    const std::vector<u64>& shape = data.shape("last_agents");
    const u64 size = shape.back() * shape[shape.size() - 2];
    const double* first = &data["last_agents"][(2 * point + sample) * size];
    return {first, std::find_if(first, first + size, [](double value) { return std::isnan(value); })};
  }

  double& cell(const Agent& agent) { return cells.cells[number_of(cells, agent.site)]; }

  // Returns whether the agent moved.
  bool move(Agent& agent, Place step, bool exclusive) {
    const int from = number_of(cells, agent.site);
    const int to = number_of(cells, agent.site + step);
    if (to < 0 || to == from || (exclusive && crowd.cells[to] != 0)) return false;
    crowd.cells[from] -= 1;
    crowd.cells[to] += 1;
    agent.site = place_of(cells, to);
    return true;
  }

  template <class Turn>
  void act(u64 step, Turn&& turn) {
    const u64 key = dyn::random_key(0, dyn::agents_place) + (step << 8);
    double number = 0;
    for (Agent& agent : agents) {
      const auto [low, high] = dyn::philox(key, point, dyn::bit_cast<u64>(number++));
      for (std::size_t i = 0; i < 4; ++i)
        agent.draws[i] = static_cast<dyn::u32>((i < 2 ? low : high) >> (i % 2 * 32)) * 0x1p-32;
      turn(agent);
    }
  }

  void expect_as_in(const Data& data) const {
    Values rows;
    for (const Agent& agent : agents) {
      rows.insert(rows.end(), agent.site.end() - rank, agent.site.end());
      rows.insert(rows.end(), agent.values.begin(), agent.values.end());
    }
    const int last = 2 * static_cast<int>(point) + 1;
    EXPECT_TRUE(agree(rows_of(data, 1), rows)) << point;
    EXPECT_TRUE(agree(cells.field_of(column_of(data, "last_states", 0), last), cells.cells)) << point;
    EXPECT_TRUE(agree(cells.field_of(column_of(data, "last_states", 1), last), crowd.cells)) << point;
    EXPECT_EQ(data["clusters"][point], count_clusters(cells)) << point;
  }
};

}  // namespace dynscan::test
