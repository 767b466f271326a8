#include "kinds/symplectic.hpp"

#include <array>

namespace dynscan {
namespace {

// For each variable, those that its rate uses and those whose rates use it.
std::vector<std::vector<std::size_t>> partners_of_each(const System& system) {
  std::vector<std::vector<std::size_t>> partners(system.dimension());
  for (std::size_t i = 0; i < system.dimension(); ++i) {
    for (const Node node : system.graph.needed_by({system.equations[i]})) {
      if (system.graph[node].op != Op::state) continue;
      const auto other = static_cast<std::size_t>(system.graph[node].index);
      partners[i].push_back(other);
      partners[other].push_back(i);
    }
  }
  return partners;
}

}  // namespace

std::vector<bool> find_momenta(const System& system) {
  if (system.source) return {};
  const Graph& g = system.graph;
  const auto partners = partners_of_each(system);
  constexpr int unseen = -1;
  std::vector<int> side(system.dimension(), unseen);
  std::vector<bool> momenta(system.dimension());
  // Partners lie on opposite sides, which settles all variables that are linked to the first.
  for (std::size_t first = 0; first < system.dimension(); ++first) {
    if (side[first] != unseen) continue;
    side[first] = 0;
    std::vector<std::size_t> linked{first};
    std::array<Nodes, 2> rates;
    for (std::size_t next = 0; next < linked.size(); ++next) {
      const std::size_t i = linked[next];
      rates[side[i]].push_back(system.equations[i]);
      for (const std::size_t other : partners[i]) {
        if (side[other] == side[i]) return {};
        if (side[other] == unseen) linked.push_back(other);
        side[other] = 1 - side[i];
      }
    }
    const auto uses_time = [&](int which) { return (g.depends(rates[which]) & on_time) != 0; };
    if (uses_time(0) && uses_time(1)) return {};
    // The momenta's rates are evaluated once less in each step.
    const int forced = uses_time(0) || (!uses_time(1) && g.cost(rates[0]) > g.cost(rates[1])) ? 0 : 1;
    for (const std::size_t i : linked) momenta[i] = side[i] == forced;
  }
  return momenta;
}

}  // namespace dynscan
