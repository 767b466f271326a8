#include "cluster/placement.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace dynscan {

int fair_threads(const std::vector<Cores>& ranks, std::size_t own) {
  std::map<int, int> users;
  for (const Cores& cores : ranks) {
    for (const int core : cores) ++users[core];
  }
  double share = 0;
  for (const int core : ranks[own]) share += 1.0 / users[core];
  return std::max(1, static_cast<int>(share + 1e-6));
}

NodeCores cores_on_node(const World& world) {
  const World::Neighbours node = world.gather_on_node(Packer().put_list(allowed_cores()).take());
  NodeCores cores{{}, node.own};
  for (const Bytes& bytes : node.values) cores.ranks.push_back(Unpacker(bytes).get_list<int>());
  return cores;
}

int fair_threads(const World& world) {
  const NodeCores node = cores_on_node(world);
  return fair_threads(node.ranks, node.own);
}

std::vector<std::vector<std::size_t>> share_gpus(const std::vector<Names>& visible) {
  std::vector<std::vector<std::size_t>> taken(visible.size());
  std::map<std::string, int> users;
  // Ranks with the least choice choose first.
  std::vector<std::size_t> order(visible.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return visible[a].size() < visible[b].size(); });
  for (bool first_round = true, any_taken = true; any_taken; first_round = false) {
    any_taken = false;
    for (const std::size_t rank : order) {
      const Names& uuids = visible[rank];
      const auto least_used = std::min_element(
          uuids.begin(), uuids.end(), [&](const auto& a, const auto& b) { return users[a] < users[b]; });
      if (least_used == uuids.end() || (!first_round && users[*least_used] != 0)) continue;
      ++users[*least_used];
      taken[rank].push_back(static_cast<std::size_t>(least_used - uuids.begin()));
      any_taken = true;
    }
  }
  return taken;
}

}  // namespace dynscan
