#include "base/error.hpp"
#include "cluster/launcher.hpp"

namespace dynscan {

bool has_mpi() { return false; }

// Tasks that cannot talk would each compute the whole scan.
std::unique_ptr<World> start_mpi_world() {
  throw InputError(
      "this dynscan was built without MPI, so several tasks cannot share a scan; start one task, which "
      "uses all of its machine, or build dynscan with MPI. If each task has a scan and an output of its "
      "own, set DYNSCAN_ALONE=1");
}

}  // namespace dynscan
