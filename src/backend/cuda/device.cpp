#include <algorithm>
#include <array>
#include <bit>

#include "backend/cuda/channel.hpp"
#include "backend/cuda/cuda.hpp"
#include "backend/cuda/driver.hpp"
#include "base/error.hpp"
#include "base/shelf.hpp"

namespace dynscan {
namespace {

// A loaded kernel. Its GPU must be the current one, except when it is destroyed.
class Module {
 public:
  Module(int gpu, const Bytes& binary) : gpu_(gpu) {
    DYNSCAN_DRIVER(cuModuleLoadData, &module_, binary.data());
  }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() {
    const OnGpu current(gpu_);
    try_driver<decltype(cuModuleUnload)>("cuModuleUnload", module_);
  }

  CUfunction function(const char* name) const {
    CUfunction function = nullptr;
    DYNSCAN_DRIVER(cuModuleGetFunction, &function, module_, name);
    return function;
  }

  void* arguments() const {
    CUdeviceptr address = 0;
    call_driver<decltype(cuModuleGetGlobal)>("cuModuleGetGlobal_v2", &address, nullptr, module_,
                                             "dynscan_arguments");
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is the driver's form of a pointer
    return reinterpret_cast<void*>(address);
  }

 private:
  int gpu_;
  CUmodule module_ = nullptr;
};

class CudaEngine final : public Engine {
 public:
  CudaEngine(const Gpu& gpu, const Module& module, Device& device)
      : multiprocessors_(static_cast<u64>(gpu.multiprocessors)),
        module_(module),
        device_(device),
        channel_(open_channel(gpu.index)) {}
  CudaEngine(const CudaEngine&) = delete;
  CudaEngine& operator=(const CudaEngine&) = delete;
  // After an error, work may still be queued, which the channel's next user must not meet.
  ~CudaEngine() override { cudaStreamSynchronize(channel_->stream()); }

  void* allocate(u64 bytes) override {
    void* memory = channel_->allocate(bytes);
    zero(memory, bytes);
    return memory;
  }
  void release(void* memory) noexcept override { channel_->release(memory); }
  void zero(void* memory, u64 bytes) override {
    if (bytes != 0) check_cuda(cudaMemsetAsync(memory, 0, bytes, channel_->stream()), "clearing GPU memory");
  }
  void upload(void* to, const void* from, u64 bytes) override { channel_->upload(to, from, bytes); }
  void download(void* to, const void* from, u64 bytes) override { channel_->download(to, from, bytes); }

  dyn::LaunchReport advance(Pass pass, dyn::Launch launch, u64 bundle_points) override {
    launch.report = static_cast<dyn::LaunchReport*>(channel_->report());
    zero(launch.report, sizeof *launch.report);
    channel_->wait("preparing a launch");
    BusyTime::Interval running(device_.busy);
    channel_->start_timing();
    const char* kernel = pass == Pass::survey ? "dynscan_survey" : "dynscan_advance";
    const dyn::KernelTraits& traits = device_.traits;
    std::array<void*, 1> arguments{&launch};
    if (traits.team_blocks != 0) {
      DYNSCAN_DRIVER(cuLaunchCooperativeKernel, module_.function(kernel), traits.team_blocks, 1U, 1U,
                     traits.team_threads, 1U, 1U, traits.shared_bytes, channel_->stream(), arguments.data());
    } else if (traits.team_threads != 0) {
      DYNSCAN_DRIVER(cuLaunchKernel, module_.function(kernel), launch.units, 1U, 1U, traits.team_threads, 1U,
                     1U, traits.shared_bytes, channel_->stream(), arguments.data(), nullptr);
    } else if (pass == Pass::main && traits.tiled != 0) {
      const u64 bundle = std::min<u64>(bundle_points, launch.units);
      run(kernel, launch.units / bundle * divide_up(bundle, dyn::block_threads), dyn::block_threads, launch);
    } else {
      if (launch.fresh == 0) {
        run("dynscan_gather", divide_up(launch.units, dyn::block_threads), dyn::block_threads, launch);
        launch.queued = read<dyn::LaunchReport>().queued;
      }
      const u64 all = u64{launch.fresh != 0 ? launch.units : launch.queued} * device_.traits.crew;
      const unsigned threads = block_size_for(all);
      if (all != 0) run(kernel, divide_up(all, threads), threads, launch);
    }
    channel_->end_timing();
    auto report = read<dyn::LaunchReport>();
    running.lasted(channel_->timed_seconds());
    if (traits.team_blocks == 0) report.started = launch.units;
    return report;
  }

  void finish(const dyn::Launch& launch, u64 bundles, u64 teams, u64 words_each) override {
    run_and_wait("dynscan_finish", teams, words_each <= 64 ? warp_threads : dyn::block_threads, launch,
                 bundles);
  }

  void label(const dyn::Launch& launch, u64 points) override {
    run_and_wait("dynscan_label", divide_up(points, dyn::block_threads), dyn::block_threads, launch, points);
  }

  void reduce(const char* entry, const dyn::ReduceJob& job, u64 tasks) override {
    run_and_wait(entry, divide_up(tasks, dyn::block_threads), dyn::block_threads, job, tasks);
  }

  dyn::KernelTraits describe() {
    run("dynscan_describe", 1, 1, channel_->report());
    return read<dyn::KernelTraits>();
  }

 private:
  static constexpr unsigned warp_threads = 32;

  // A block keeps its registers until its last warp has ended, and few orbits should spread over all
  // multiprocessors. So blocks are as small as the number that a multiprocessor can hold allows; on some GPUs
  // that is 16.
  unsigned block_size_for(u64 threads) const {
    const u64 resident = std::min(threads, device_.parallel_orbits / 2) / multiprocessors_;
    return static_cast<unsigned>(
        std::bit_ceil(std::clamp<u64>(divide_up(resident, 16), warp_threads, dyn::block_threads)));
  }

  template <class... Argument>
  void run(const char* name, u64 blocks, unsigned threads, Argument... arguments) {
    std::array<void*, sizeof...(Argument)> addresses{&arguments...};
    DYNSCAN_DRIVER(cuLaunchKernel, module_.function(name), static_cast<unsigned>(blocks), 1U, 1U, threads, 1U,
                   1U, 0U, channel_->stream(), addresses.data(), nullptr);
  }

  template <class Job>
  void run_and_wait(const char* name, u64 blocks, unsigned threads, const Job& launch, u64 count) {
    BusyTime::Interval running(device_.busy);
    channel_->start_timing();
    run(name, blocks, threads, launch, count);
    channel_->end_timing();
    channel_->wait("finishing bundles");
    running.lasted(channel_->timed_seconds());
  }

  template <class T>
  T read() {
    T value;
    download(&value, channel_->report(), sizeof value);
    return value;
  }

  u64 multiprocessors_;
  const Module& module_;
  Device& device_;
  std::shared_ptr<Channel> channel_;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(Gpu gpu) : gpu_(std::move(gpu)) {
    name = gpu_.name;
    target = gpu_.target;
    memory = gpu_.memory;
    // While one worker copies its results or waits for a batch, the other's kernel runs.
    workers = 2;
  }
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;
  ~CudaDevice() override {
    if (data_.empty()) return;
    const OnGpu current(gpu_.index);
    data_.clear();
  }

  void load(const KernelRecipe& recipe, const KernelArguments& arguments) override {
    module_ =
        per_process<Shelf<Module>>(most_kept_kernels).lend(fmt::format("{} {}", gpu_.index, recipe.key), [&] {
          // Compiling calls the host program, which may choose another GPU for this thread.
          const Bytes binary = recipe.binary();
          const OnGpu current(gpu_.index);
          check_cuda(cudaSetDevice(gpu_.index), "opening the GPU");
          return std::make_unique<Module>(gpu_.index, binary);
        });
    const OnGpu current(gpu_.index);
    CudaEngine engine(gpu_, *module_, *this);
    data_.clear();
    const Bytes content =
        arguments.with_addresses([&](const DataBlock& block) { return place(block, engine); });
    if (!content.empty()) engine.upload(module_->arguments(), content.data(), content.size());
    traits = engine.describe();
    if (traits.shared_bytes != 0)
      DYNSCAN_DRIVER(cuFuncSetAttribute, module_->function("dynscan_advance"),
                     CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(traits.shared_bytes));
    int blocks = 0;
    DYNSCAN_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, module_->function("dynscan_advance"),
                   static_cast<int>(traits.team_threads != 0 ? traits.team_threads : dyn::block_threads),
                   std::size_t{traits.shared_bytes});
    const auto multiprocessors = static_cast<u64>(gpu_.multiprocessors);
    // Twice what is resident, so that blocks that end early have successors.
    parallel_orbits = 2 * static_cast<u64>(std::max(blocks, 1)) * dyn::block_threads * multiprocessors;
    most_teams = 32 * multiprocessors;
    // Orbits with a history need more to fill the device.
    const u64 filling = parallel_orbits * (traits.record_values * sizeof(double) + traits.work_bytes);
    batch_bytes = std::min(std::clamp(filling, u64{384} << 20, u64{4} << 30), memory / 16);
    runs_fields_in_turn = traits.team_blocks != 0;
    if (traits.team_threads == 0) return;
    const u64 resident = static_cast<u64>(std::max(blocks, 1)) * multiprocessors;
    // A barrier takes longer with more blocks.
    traits.team_blocks =
        static_cast<dyn::u32>(std::min({u64{traits.team_blocks}, resident, 3 * multiprocessors}));
    parallel_orbits = runs_fields_in_turn ? 1 : 2 * resident;
    batch_bytes = std::min(u64{2} << 30, memory / 16);
  }

  std::unique_ptr<Engine> make_engine() override {
    return std::make_unique<CudaEngine>(gpu_, *module_, *this);
  }

 private:
  const void* place(const DataBlock& block, Engine& engine) {
    void* copy = nullptr;
    const cudaError_t state = cudaMalloc(&copy, std::max<std::size_t>(block.bytes.size(), 1));
    if (state == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      throw InputError(fmt::format("an array of system.data takes {}, for which {} has no room",
                                   readable_bytes(static_cast<double>(block.bytes.size())), name));
    }
    check_cuda(state, "allocating GPU memory");
    data_.emplace_back(copy);
    engine.upload(copy, block.bytes.data(), block.bytes.size());
    return copy;
  }

  Gpu gpu_;
  std::shared_ptr<Module> module_;
  std::vector<GpuMemory> data_;
};

}  // namespace

std::unique_ptr<Device> make_cuda_device(const Gpu& gpu) { return std::make_unique<CudaDevice>(gpu); }

}  // namespace dynscan
