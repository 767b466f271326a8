#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <thread>

#include "backend/cpu/cpu.hpp"
#include "base/error.hpp"
#include "base/files.hpp"

namespace dynscan {
namespace {

// A shared library loaded from memory, which also works where temporary files may not be executed.
class Library {
 public:
  explicit Library(const Bytes& binary) : descriptor_(memfd_create("dynscan-kernel", MFD_CLOEXEC)) {
    if (descriptor_ < 0) fail_with_errno("cannot load the kernel");
    const std::string path = fmt::format("/proc/self/fd/{}", descriptor_);
    write_file(path, binary);
    handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ == nullptr) throw std::runtime_error(std::string("cannot load the kernel: ") + dlerror());
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() {
    dlclose(handle_);
    close(descriptor_);
  }

  void set_arguments(const Bytes& arguments) const {
    std::copy(arguments.begin(), arguments.end(), static_cast<char*>(dlsym(handle_, "dynscan_arguments")));
  }

  template <class... Argument>
  void call(const char* name, Argument... arguments) const {
    reinterpret_cast<void (*)(Argument...)>(dlsym(handle_, name))(arguments...);
  }

 private:
  int descriptor_;
  void* handle_ = nullptr;
};

class CpuEngine final : public Engine {
 public:
  CpuEngine(const Library& kernel, BusyTime& busy, unsigned team)
      : kernel_(kernel), busy_(busy), team_(team) {}

  void* allocate(u64 bytes) override {
    // A field's vectors should not straddle cache lines. The block's own address lies just before.
    constexpr u64 line = 64;
    auto* block = static_cast<char*>(std::calloc(bytes + line, 1));
    if (block == nullptr)
      throw std::runtime_error("out of memory; use fewer threads, or a smaller --batch-points");
    char* memory = block + line - reinterpret_cast<std::uintptr_t>(block) % line;
    reinterpret_cast<char**>(memory)[-1] = block;
    return memory;
  }
  void release(void* memory) noexcept override {
    if (memory != nullptr) std::free(static_cast<char**>(memory)[-1]);
  }
  void zero(void* memory, u64 bytes) override { std::fill_n(static_cast<char*>(memory), bytes, 0); }
  void upload(void* to, const void* from, u64 bytes) override {
    std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to));
  }
  void download(void* to, const void* from, u64 bytes) override { upload(to, from, bytes); }

  dyn::LaunchReport advance(Pass pass, dyn::Launch launch, u64 /*bundle_points*/) override {
    const BusyTime::Interval running(busy_);
    dyn::LaunchReport report{};
    launch.report = &report;
    launch.team_size = team_;
    const auto run = [&](unsigned rank) {
      dyn::Launch own = launch;
      own.team_rank = rank;
      kernel_.call<const dyn::Launch*>(pass == Pass::survey ? "dynscan_survey" : "dynscan_advance", &own);
    };
    std::vector<std::thread> others;
    for (unsigned rank = 1; rank < team_; ++rank) others.emplace_back(run, rank);
    run(0);
    for (std::thread& other : others) other.join();
    return report;
  }

  void finish(const dyn::Launch& launch, u64 bundles, u64 /*teams*/, u64 /*words_each*/) override {
    const BusyTime::Interval running(busy_);
    kernel_.call("dynscan_finish", &launch, static_cast<dyn::u64>(bundles));
  }

  void label(const dyn::Launch& launch, u64 points) override {
    const BusyTime::Interval running(busy_);
    kernel_.call("dynscan_label", &launch, static_cast<dyn::u64>(points));
  }

 private:
  const Library& kernel_;
  BusyTime& busy_;
  unsigned team_;
};

class CpuDevice final : public Device {
 public:
  unsigned team = 1;

  void load(const Bytes& binary, const Bytes& arguments) override {
    kernel_ = std::make_unique<Library>(binary);
    kernel_->set_arguments(arguments);
    kernel_->call("dynscan_describe", &traits);
    // Lanes are refilled from the rest of the batch when ragged orbits end.
    parallel_orbits = traits.team_threads != 0 ? 1 : u64{traits.lanes} * (traits.ragged != 0 ? 16 : 1);
    batch_bytes = std::min(u64{32} << 20, (u64{512} << 20) / static_cast<u64>(workers));
  }
  std::unique_ptr<Engine> make_engine() override { return std::make_unique<CpuEngine>(*kernel_, busy, team); }

 private:
  std::unique_ptr<Library> kernel_;
};

}  // namespace

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return DYNSCAN_PROCESSOR " processor";
}

u64 host_memory() {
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

std::unique_ptr<Device> make_cpu_device(const std::string& target, int threads, bool as_team) {
  auto device = std::make_unique<CpuDevice>();
  device->name = cpu_name();
  device->target = target;
  device->workers = as_team ? 1 : threads;
  device->team = as_team ? static_cast<unsigned>(threads) : 1;
  device->memory = host_memory();
  return device;
}

}  // namespace dynscan
