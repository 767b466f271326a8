#include "backend/cuda/channel.hpp"

#include <algorithm>
#include <thread>

#include "backend/cuda/driver.hpp"
#include "base/clock.hpp"
#include "base/pages.hpp"
#include "base/shelf.hpp"
#include "base/text.hpp"
#include "kernels/launch.hpp"

namespace dynscan {
namespace {

constexpr u64 half_bytes = u64{4} << 20;
constexpr u64 most_kept_channels = 32;

// Waking a thread takes longer than a small kernel or a copy, so it first spins for a while. After that it
// sleeps, and leaves its core to the writer and to other ranks.
void await(const GpuEvent& event, const char* doing) {
  constexpr double spinning_seconds = 4e-3;
  for (const double started = now(); now() - started < spinning_seconds; std::this_thread::yield()) {
    const cudaError_t state = cudaEventQuery(event.get());
    if (state != cudaErrorNotReady) return check_cuda(state, doing);
  }
  check_cuda(cudaEventSynchronize(event.get()), doing);
}

}  // namespace

Channel::Resources::Resources(int gpu)
    : stream(make_stream(gpu)),
      report(allocate_on_gpu(std::max(sizeof(dyn::LaunchReport), sizeof(dyn::KernelTraits)))),
      began(make_event()),
      ended(make_event()) {
  for (GpuEvent& event : reached) event = make_event(cudaEventBlockingSync | cudaEventDisableTiming);
  void* pinned = nullptr;
  check_cuda(cudaMallocHost(&pinned, 2 * half_bytes), "allocating pinned memory");
  staging.reset(pinned);

  // Some virtual GPUs have no pools.
  int has_pools = 0;
  check_cuda(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, gpu), "examining the GPU");
  if (has_pools == 0 || environment("DYNSCAN_GPU_POOLS") == "0") return;
  // The GPU's default pool gives freed memory back at once, and its settings belong to the host program.
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = gpu;
  cudaMemPool_t made = nullptr;
  check_cuda(cudaMemPoolCreate(&made, &properties), "creating a memory pool");
  pool.reset(made);
  u64 most_kept_bytes = u64{512} << 20;
  check_cuda(cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &most_kept_bytes),
             "creating a memory pool");
}

Channel::Channel(int gpu) : gpu_(gpu), own_(std::make_unique<Resources>(gpu)) {}

Channel::~Channel() {
  const OnGpu current(gpu_);
  own_.reset();
}

void* Channel::allocate(u64 bytes) {
  void* memory = nullptr;
  check_cuda(own_->pool ? cudaMallocFromPoolAsync(&memory, bytes, own_->pool.get(), stream())
                        : cudaMalloc(&memory, bytes),
             "allocating GPU memory (a smaller --batch-points needs less)");
  return memory;
}

void Channel::release(void* memory) noexcept {
  if (memory != nullptr) own_->pool ? cudaFreeAsync(memory, stream()) : cudaFree(memory);
}

void Channel::record(const GpuEvent& event) {
  check_cuda(cudaEventRecord(event.get(), stream()), "recording an event");
}

void Channel::wait(const char* doing) {
  record(own_->reached[0]);
  await(own_->reached[0], doing);
}

double Channel::timed_seconds() const {
  float milliseconds = 0;
  check_cuda(cudaEventElapsedTime(&milliseconds, own_->began.get(), own_->ended.get()), "timing a kernel");
  return milliseconds / 1e3;
}

void Channel::upload(void* to, const void* from, u64 bytes) {
  auto* staging = static_cast<char*>(own_->staging.get());
  for (u64 done = 0; done < bytes; done += 2 * half_bytes) {
    const u64 size = std::min(2 * half_bytes, bytes - done);
    copy_in_parallel(staging, static_cast<const char*>(from) + done, size);
    check_cuda(cudaMemcpyAsync(static_cast<char*>(to) + done, staging, size, cudaMemcpyDefault, stream()),
               "copying");
    wait("copying");
  }
}

// The GPU fills one half while the host empties the other. Pinning the results' own memory would save that
// copy, but they go to the host program, and pinned memory does not survive a fork.
void Channel::download(void* to, const void* from, u64 bytes) {
  const u64 parts = divide_up(bytes, half_bytes);
  const auto half_for = [&](u64 part) {
    return static_cast<char*>(own_->staging.get()) + part % 2 * half_bytes;
  };
  const auto size_of = [&](u64 part) { return std::min(half_bytes, bytes - part * half_bytes); };
  const auto fetch = [&](u64 part) {
    if (part >= parts) return;
    check_cuda(cudaMemcpyAsync(half_for(part), static_cast<const char*>(from) + part * half_bytes,
                               size_of(part), cudaMemcpyDefault, stream()),
               "copying");
    record(own_->reached[part % 2]);
  };
  fetch(0);
  for (u64 part = 0; part < parts; ++part) {
    fetch(part + 1);
    await(own_->reached[part % 2], "running a kernel or copying");
    copy_in_parallel(static_cast<char*>(to) + part * half_bytes, half_for(part), size_of(part));
  }
}

std::shared_ptr<Channel> open_channel(int gpu) {
  check_cuda(cudaSetDevice(gpu), "opening the GPU");
  return per_process<Shelf<Channel>>(most_kept_channels).lend(std::to_string(gpu), [&] {
    return std::make_unique<Channel>(gpu);
  });
}

}  // namespace dynscan
