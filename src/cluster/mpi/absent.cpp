#include "base/error.hpp"
#include "cluster/launcher.hpp"

namespace dynscan {
namespace {

bool told_to_run_alone() { return environment("DYNSCAN_ALONE").has_value(); }

}  // namespace

std::optional<int> launcher_rank() {
  return told_to_run_alone() ? std::nullopt : launcher_number(rank_variables);
}

// Tasks that cannot talk would each compute the whole scan.
std::unique_ptr<World> start_world() {
  const int tasks = launcher_number({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}).value_or(1);
  if (!told_to_run_alone() && (tasks > 1 || launcher_rank().value_or(0) > 0)) {
    throw InputError(
        "this dynscan was built without MPI, so several tasks cannot share a scan; start one task, which "
        "uses all of its machine, or build dynscan with MPI. If each task has a scan and an output of its "
        "own, set DYNSCAN_ALONE=1");
  }
  return std::make_unique<World>();
}

}  // namespace dynscan
