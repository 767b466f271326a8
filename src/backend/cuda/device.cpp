#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "backend/cuda/cuda.hpp"
#include "backend/cuda/runtime.hpp"

namespace dynscan {
namespace {

// Loading a module takes the driver's own functions before CUDA 12.8. They are looked up when needed,
// so that the program also starts where there is no driver.
template <class Function, class... Argument>
void call_driver(const char* name, Argument... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  auto* function = driver != nullptr ? reinterpret_cast<Function*>(dlsym(driver, name)) : nullptr;
  if (function == nullptr) throw std::runtime_error(std::string("the NVIDIA driver has no ") + name);
  const CUresult result = function(arguments...);
  if (result == CUDA_SUCCESS) return;
  const char* text = "unknown error";
  reinterpret_cast<decltype(&cuGetErrorString)>(dlsym(driver, "cuGetErrorString"))(result, &text);
  throw std::runtime_error(fmt::format("CUDA error in {}: {}", name, text));
}
#define DYNSCAN_DRIVER(name, ...) call_driver<decltype(name)>(#name, __VA_ARGS__)

CUfunction function_of(CUmodule module, const char* name) {
  CUfunction function = nullptr;
  DYNSCAN_DRIVER(cuModuleGetFunction, &function, module, name);
  return function;
}

class CudaEngine final : public Engine {
 public:
  CudaEngine(const Gpu& gpu, CUmodule module, Device& device)
      : multiprocessors_(static_cast<u64>(gpu.multiprocessors)),
        module_(module),
        device_(device),
        stream_(make_stream(gpu.index)) {
    void* staging = nullptr;
    check_cuda(cudaMallocHost(&staging, staging_bytes), "allocating pinned memory");
    staging_.reset(staging);
    report_ = allocate_on_gpu(std::max(sizeof(dyn::LaunchReport), sizeof(dyn::KernelTraits)));
  }

  // In stream order, because cudaMalloc and cudaFree would wait for the other worker's kernel.
  void* allocate(u64 bytes) override {
    void* memory = nullptr;
    check_cuda(cudaMallocAsync(&memory, bytes, stream_.get()),
               "allocating GPU memory (a smaller --batch-points needs less)");
    zero(memory, bytes);
    return memory;
  }
  void release(void* memory) noexcept override {
    if (memory != nullptr) cudaFreeAsync(memory, stream_.get());
  }
  void zero(void* memory, u64 bytes) override {
    if (bytes != 0) check_cuda(cudaMemsetAsync(memory, 0, bytes, stream_.get()), "clearing GPU memory");
  }

  void upload(void* to, const void* from, u64 bytes) override {
    for (u64 done = 0; done < bytes; done += staging_bytes) {
      const u64 size = std::min(staging_bytes, bytes - done);
      std::memcpy(staging_.get(), static_cast<const char*>(from) + done, size);
      copy(static_cast<char*>(to) + done, staging_.get(), size);
    }
  }
  void download(void* to, const void* from, u64 bytes) override {
    for (u64 done = 0; done < bytes; done += staging_bytes) {
      const u64 size = std::min(staging_bytes, bytes - done);
      copy(staging_.get(), static_cast<const char*>(from) + done, size);
      std::memcpy(static_cast<char*>(to) + done, staging_.get(), size);
    }
  }

  dyn::LaunchReport advance(Pass pass, dyn::Launch launch, u64 bundle_points) override {
    launch.report = static_cast<dyn::LaunchReport*>(report_.get());
    zero(launch.report, sizeof *launch.report);
    wait("preparing a launch");
    BusyTime::Interval running(device_.busy);
    mark(began_);
    const char* kernel = pass == Pass::survey ? "dynscan_survey" : "dynscan_advance";
    const dyn::KernelTraits& traits = device_.traits;
    if (traits.team_blocks != 0) {
      std::array<void*, 1> arguments{&launch};
      DYNSCAN_DRIVER(cuLaunchCooperativeKernel, function_of(module_, kernel), traits.team_blocks, 1U, 1U,
                     traits.team_threads, 1U, 1U, 0U, stream_.get(), arguments.data());
    } else if (traits.team_threads != 0) {
      run(kernel, launch.units, traits.team_threads, launch);
    } else if (pass == Pass::main && traits.tiled != 0) {
      const u64 bundle = std::min<u64>(bundle_points, launch.units);
      run(kernel, launch.units / bundle * divide_up(bundle, dyn::block_threads), dyn::block_threads, launch);
    } else {
      if (launch.fresh == 0) {
        run("dynscan_gather", divide_up(launch.units, dyn::block_threads), dyn::block_threads, launch);
        launch.queued = read<dyn::LaunchReport>().queued;
      }
      // Few orbits go in small blocks, which spread over all multiprocessors.
      const u64 all = u64{launch.fresh != 0 ? launch.units : launch.queued} * device_.traits.crew;
      const unsigned threads =
          all < 2 * multiprocessors_ * dyn::block_threads ? warp_threads : dyn::block_threads;
      if (all != 0) run(kernel, divide_up(all, threads), threads, launch);
    }
    mark(ended_);
    auto report = read<dyn::LaunchReport>();
    running.lasted(seconds_between_marks());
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

  dyn::KernelTraits describe() {
    run("dynscan_describe", 1, 1, report_.get());
    return read<dyn::KernelTraits>();
  }

 private:
  static constexpr unsigned warp_threads = 32;
  static constexpr u64 staging_bytes = u64{4} << 20;

  template <class... Argument>
  void run(const char* name, u64 blocks, unsigned threads, Argument... arguments) {
    std::array<void*, sizeof...(Argument)> addresses{&arguments...};
    DYNSCAN_DRIVER(cuLaunchKernel, function_of(module_, name), static_cast<unsigned>(blocks), 1U, 1U, threads,
                   1U, 1U, 0U, stream_.get(), addresses.data(), nullptr);
  }

  void run_and_wait(const char* name, u64 blocks, unsigned threads, const dyn::Launch& launch, u64 count) {
    BusyTime::Interval running(device_.busy);
    mark(began_);
    run(name, blocks, threads, launch, count);
    mark(ended_);
    wait("finishing bundles");
    running.lasted(seconds_between_marks());
  }

  void mark(const GpuEvent& event) {
    check_cuda(cudaEventRecord(event.get(), stream_.get()), "timing a kernel");
  }
  double seconds_between_marks() {
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, began_.get(), ended_.get()), "timing a kernel");
    return milliseconds / 1e3;
  }

  void wait(const char* doing) { check_cuda(cudaStreamSynchronize(stream_.get()), doing); }

  void copy(void* to, const void* from, u64 bytes) {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()), "copying");
    wait("running a kernel or copying");
  }

  template <class T>
  T read() {
    T value;
    download(&value, report_.get(), sizeof value);
    return value;
  }

  u64 multiprocessors_;
  CUmodule module_;
  Device& device_;
  Stream stream_;
  GpuEvent began_ = make_event();
  GpuEvent ended_ = make_event();
  std::unique_ptr<void, CudaDeleter<cudaFreeHost>> staging_;
  GpuMemory report_;
};

// The module lives as long as the process's context.
class CudaDevice final : public Device {
 public:
  explicit CudaDevice(Gpu gpu) : gpu_(std::move(gpu)) {
    name = gpu_.name;
    target = gpu_.target;
    memory = gpu_.memory;
    // While one worker copies its results or waits for a batch, the other's kernel runs.
    workers = 2;
  }

  void load(const Bytes& binary, const Bytes& arguments) override {
    check_cuda(cudaSetDevice(gpu_.index), "opening the GPU");
    // Workers sleep while they wait, and leave their cores to the writer and to other ranks.
    check_cuda(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync), "opening the GPU");
    DYNSCAN_DRIVER(cuModuleLoadData, &module_, binary.data());
    CudaEngine engine(gpu_, module_, *this);
    if (!arguments.empty()) {
      void* block = nullptr;
      call_driver<decltype(cuModuleGetGlobal)>("cuModuleGetGlobal_v2", reinterpret_cast<CUdeviceptr*>(&block),
                                               nullptr, module_, "dynscan_arguments");
      engine.upload(block, arguments.data(), arguments.size());
    }
    traits = engine.describe();
    int blocks = 0;
    DYNSCAN_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks,
                   function_of(module_, "dynscan_advance"),
                   static_cast<int>(traits.team_threads != 0 ? traits.team_threads : dyn::block_threads),
                   std::size_t{0});
    const auto multiprocessors = static_cast<u64>(gpu_.multiprocessors);
    // Twice what is resident, so that blocks that end early have successors.
    parallel_orbits = 2 * static_cast<u64>(std::max(blocks, 1)) * dyn::block_threads * multiprocessors;
    most_teams = 32 * multiprocessors;
    batch_bytes = std::min(u64{384} << 20, memory / 16);
    if (traits.team_threads == 0) return;
    const u64 resident = static_cast<u64>(std::max(blocks, 1)) * multiprocessors;
    runs_fields_in_turn = traits.team_blocks != 0;
    // A barrier takes longer with more blocks.
    traits.team_blocks =
        static_cast<dyn::u32>(std::min({u64{traits.team_blocks}, resident, 3 * multiprocessors}));
    parallel_orbits = runs_fields_in_turn ? 1 : 2 * resident;
    batch_bytes = std::min(u64{2} << 30, memory / 16);
  }

  std::unique_ptr<Engine> make_engine() override {
    return std::make_unique<CudaEngine>(gpu_, module_, *this);
  }

 private:
  Gpu gpu_;
  CUmodule module_ = nullptr;
};

}  // namespace

GpuSearch find_gpus() {
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error != cudaSuccess) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    return {{}, driver == 0 ? "no NVIDIA driver was found" : cudaGetErrorString(error)};
  }
  GpuSearch search;
  for (int i = 0; i < count; ++i) {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, i), "examining a GPU");
    std::string uuid;
    for (const char byte : properties.uuid.bytes)
      uuid += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    search.gpus.push_back({i, properties.name, uuid,
                           fmt::format("sm_{}{}", properties.major, properties.minor),
                           properties.totalGlobalMem, properties.multiProcessorCount});
  }
  return search;
}

std::unique_ptr<Device> make_cuda_device(const Gpu& gpu) { return std::make_unique<CudaDevice>(gpu); }

}  // namespace dynscan
