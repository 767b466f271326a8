#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "backend/cpu/cpu.hpp"
#include "base/files.hpp"
#include "base/shelf.hpp"

namespace dynscan {
namespace {

std::string read_cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return DYNSCAN_PROCESSOR " processor";
}

u64 read_host_memory() {
  u64 bytes = static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * static_cast<u64>(sysconf(_SC_PAGE_SIZE));
  // A batch job or a container may have less: its control group, or one above it, says so.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    for (Path group = Path(line.substr(line.rfind(':') + 1)).relative_path();; group = group.parent_path()) {
      std::ifstream file(unified ? "/sys/fs/cgroup" / group / "memory.max"
                                 : "/sys/fs/cgroup/memory" / group / "memory.limit_in_bytes");
      if (u64 limit = 0; file >> limit) bytes = std::min(bytes, limit);
      if (group.empty()) break;
    }
  }
  return bytes;
}

// Reading these takes longer than a small scan.
struct Machine {
  std::string name = read_cpu_name();
  u64 memory = read_host_memory();
};

}  // namespace

std::string cpu_name() { return per_process<Machine>().name; }
u64 host_memory() { return per_process<Machine>().memory; }

}  // namespace dynscan
