#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "backend/batch.hpp"
#include "backend/cpu/cpu.hpp"
#include "base/host.hpp"
#include "cluster/placement.hpp"
#include "run/device_choice.hpp"

namespace dynscan {
namespace {

bool runs_as_team(const World& world, const Scan& scan, int threads) {
  return scan.plan.spans_device &&
         scan.layout.units() < 2 * static_cast<u64>(threads) * static_cast<u64>(world.size());
}

int choose_threads(const World& world, const Scan& scan, const DeviceOptions& options) {
  const auto [ranks, own] = cores_on_node(world);
  std::set<int> used;
  for (const Cores& cores : ranks) used.insert(cores.begin(), cores.end());
  const u64 memory = host_memory() / ranks.size();
  world.together([&] {
    require_memory(
        scan, runs_as_team(world, scan, options.threads) ? 1 : static_cast<u64>(std::max(options.threads, 1)),
        memory, "this rank's share of the node");
  });

  int threads = options.threads != 0 ? options.threads : fair_threads(ranks, own);
  const u64 fitting = memory / 2 / least_batch_bytes(scan);
  if (static_cast<u64>(threads) > fitting && !runs_as_team(world, scan, threads)) {
    threads = static_cast<int>(fitting);
    if (world.is_root())
      warn("fewer_threads",
           fmt::format("memory for grids allows only {} for each rank", counted(fitting, "thread")));
  }
  const bool bound = environment("OMPI_MCA_orte_bound_at_launch") || environment("PRTE_BOUND_AT_LAUNCH");
  if (!bound) return threads;
  const bool cramped = options.threads == 0 ? static_cast<long>(used.size()) < sysconf(_SC_NPROCESSORS_ONLN)
                                            : static_cast<std::size_t>(threads) > ranks[own].size();
  if (cramped && world.is_root()) {
    warn("bound_ranks", fmt::format("mpirun has bound this node's ranks to {} of its {} cores; to use all, "
                                    "pass --bind-to none to mpirun",
                                    used.size(), sysconf(_SC_NPROCESSORS_ONLN)));
  }
  return threads;
}

}  // namespace

void choose_cpu(const World& world, const Scan& scan, const DeviceOptions& options, Hardware& hardware) {
  std::string best;
  world.together([&] { best = best_cpu_target(); });
  // All ranks run one kernel, so that their results cannot differ.
  std::size_t level = cpu_targets.size();
  for (const Bytes& target : world.all_gather(best)) level = std::min(level, *index_of(cpu_targets, target));
  const int threads = choose_threads(world, scan, options);
  hardware.devices.push_back(
      make_cpu_device(cpu_targets[level], threads, runs_as_team(world, scan, threads)));
  hardware.threads = static_cast<u64>(threads);
  hardware.backend = "cpu";
  hardware.arithmetic = cpu_arithmetic(cpu_targets[level]);
}

}  // namespace dynscan
