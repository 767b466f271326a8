#include "run/hardware.hpp"

#include <fmt/core.h>

#include "backend/batch.hpp"
#include "run/device_choice.hpp"

namespace dynscan {

void require_memory(const Scan& scan, u64 workers, u64 memory, const std::string& device) {
  // A grid is also held as results on their way to the disk, and as rank 0's sum.
  const u64 needed = least_batch_bytes(scan) * workers;
  if (needed <= memory / 2) return;
  throw InputError(fmt::format(
      "the scan's grids and results cannot fit: they need {} on {}, over half of its {}; use fewer bins or "
      "sites",
      readable_bytes(static_cast<double>(needed)), device, readable_bytes(static_cast<double>(memory))));
}

u64 Hardware::workers() const {
  u64 count = 0;
  for (const auto& device : devices) count += static_cast<u64>(device->workers);
  return count;
}

Hardware choose_hardware(const World& world, const Scan& scan, const DeviceOptions& options) {
  Hardware hardware;
  const std::vector<Gpu> gpus = usable_gpus(world, options);
  if (gpus.empty()) {
    choose_cpu(world, scan, options, hardware);
  } else {
    choose_gpus(world, scan, gpus, hardware);
  }
  u64 devices = 0;
  for (const Bytes& bytes :
       world.all_gather(Packer()
                            .put(hardware.workers())
                            .put<u64>(gpus.empty() ? hardware.threads : hardware.devices.size())
                            .take())) {
    Unpacker in(bytes);
    hardware.workers_in_all += in.get<u64>();
    devices += in.get<u64>();
  }
  const Device& first = *hardware.devices[0];
  hardware.summary =
      fmt::format("{} back end, {} ({}, {}), {}", hardware.backend,
                  gpus.empty() ? counted(devices, "thread")
                               : counted(devices, "GPU") + (hardware.shares_gpus ? ", some the same" : ""),
                  first.name, first.target, counted(static_cast<u64>(world.size()), "rank"));
  return hardware;
}

}  // namespace dynscan
