#include <fmt/core.h>

#include "backend/cpu/cpu.hpp"
#include "backend/cuda/cuda.hpp"
#include "cli/commands.hpp"
#include "cli/listing.hpp"
#include "cluster/placement.hpp"

namespace dynscan {

ExitCode devices_command() {
  print_field("cpu", fmt::format("{}, {}, {}, {}", cpu_name(), best_cpu_target(),
                                 counted(allowed_cores().size(), "core"),
                                 readable_bytes(static_cast<double>(host_memory()))));
  const GpuSearch search = find_gpus();
  for (const Gpu& gpu : search.gpus) {
    print_field(fmt::format("gpu {}", gpu.index),
                fmt::format("{}, {}, {}, UUID {}", gpu.name, gpu.target,
                            readable_bytes(static_cast<double>(gpu.memory)), gpu.uuid));
  }
  if (search.gpus.empty()) print_field("no gpu", search.problem);
  return exit_complete;
}

}  // namespace dynscan
