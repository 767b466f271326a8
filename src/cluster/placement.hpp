// Shares a node's cores and GPUs among its ranks.
#pragma once

#include <vector>

#include "base/text.hpp"
#include "base/threads.hpp"
#include "cluster/world.hpp"

namespace dynscan {

// The cores that each of a node's ranks may use, and this rank's place among them.
struct NodeCores {
  std::vector<Cores> ranks;
  std::size_t own = 0;
};
// Collective.
NodeCores cores_on_node(const World& world);

// A rank's threads, where each core is divided among the ranks that may use it; at least 1.
int fair_threads(const std::vector<Cores>& ranks, std::size_t own);
// Collective. The same for this rank.
int fair_threads(const World& world);

// For each rank, the places in its list of the GPUs that it should drive. GPUs are named by UUID, since
// their numbers differ from rank to rank. Every rank that sees one gets one, every GPU is used, and none
// is shared while another that the rank sees is free.
std::vector<std::vector<std::size_t>> share_gpus(const std::vector<Names>& visible);

}  // namespace dynscan
