#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "backend/cpu/cpu.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/shelf.hpp"
#include "base/threads.hpp"

namespace dynscan {
namespace {

// The loader takes a path that it has seen for the library that it loaded from there, and descriptors'
// numbers are used again. So each library gets its own spelling of the path, with a random pattern of "/" and
// "/.".
std::string unique_path_to(int descriptor) {
  // A debugger opens the path too, and would take "self" for itself.
  std::string path = std::filesystem::canonical("/proc/self/fd");
  for (u64 bits = random_id(); bits != 0; bits /= 2) path += bits % 2 != 0 ? "/." : "/";
  return fmt::format("{}/{}", path, descriptor);
}

// A shared library loaded from memory, which also works where temporary files may not be executed.
class Library {
 public:
  explicit Library(const Bytes& binary) {
    const int descriptor = memfd_create("dynscan-kernel", MFD_CLOEXEC);
    if (descriptor < 0) fail_with_errno("cannot load the kernel");
    const std::unique_ptr<const int, void (*)(const int*)> closer(&descriptor,
                                                                  [](const int* open) { close(*open); });
    write_file(fmt::format("/proc/self/fd/{}", descriptor), binary);
    handle_ = dlopen(unique_path_to(descriptor).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ == nullptr) throw std::runtime_error(std::string("cannot load the kernel: ") + dlerror());
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { dlclose(handle_); }

  void set_arguments(const Bytes& arguments) const {
    std::copy(arguments.begin(), arguments.end(), static_cast<char*>(dlsym(handle_, "dynscan_arguments")));
  }

  template <class... Argument>
  void call(const char* name, Argument... arguments) const {
    reinterpret_cast<void (*)(Argument...)>(dlsym(handle_, name))(arguments...);
  }

 private:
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
    const auto run = [&](std::size_t rank) {
      dyn::Launch own = launch;
      own.team_rank = static_cast<dyn::u32>(rank);
      kernel_.call<const dyn::Launch*>(pass == Pass::survey ? "dynscan_survey" : "dynscan_advance", &own);
    };
    Threads others(team_ - 1, [&](std::size_t other) { run(other + 1); });
    run(0);
    others.finish();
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

  void reduce(const char* entry, const dyn::ReduceJob& job, u64 tasks) override {
    const BusyTime::Interval running(busy_);
    kernel_.call(entry, &job, static_cast<dyn::u64>(tasks));
  }

 private:
  const Library& kernel_;
  BusyTime& busy_;
  unsigned team_;
};

class CpuDevice final : public Device {
 public:
  unsigned team = 1;

  void load(const KernelRecipe& recipe, const KernelArguments& arguments) override {
    kernel_ = per_process<Shelf<Library>>(most_kept_kernels).lend(recipe.key, [&] {
      return std::make_unique<Library>(recipe.binary());
    });
    set_interrupted(false);
    data_.clear();
    kernel_->set_arguments(arguments.with_addresses(
        [&](const DataBlock& block) { return data_.emplace_back(block).bytes.data(); }));
    kernel_->call("dynscan_describe", &traits);
    // Lanes are refilled from the rest of the batch when ragged orbits end.
    parallel_orbits = traits.team_threads != 0 ? 1 : u64{traits.lanes} * (traits.ragged != 0 ? 16 : 1);
    batch_bytes = std::min(u64{32} << 20, (u64{512} << 20) / static_cast<u64>(workers));
  }
  void set_interrupted(bool interrupted) override { kernel_->call("dynscan_interrupt", interrupted); }
  std::unique_ptr<Engine> make_engine() override { return std::make_unique<CpuEngine>(*kernel_, busy, team); }

 private:
  std::shared_ptr<Library> kernel_;
  std::vector<DataBlock> data_;
};

}  // namespace

std::unique_ptr<Device> make_cpu_device(const std::string& target, int threads, bool as_team) {
  auto device = std::make_unique<CpuDevice>();
  device->name = cpu_name();
  device->target = target;
  device->workers = as_team ? 1 : threads;
  device->team = as_team ? static_cast<unsigned>(threads) : 1;
  device->memory = host_memory();
  device->can_be_interrupted = true;
  return device;
}

}  // namespace dynscan
