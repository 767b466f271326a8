// What one worker needs to talk to a GPU: a stream, memory on the GPU, and pinned memory to copy through.
// Making these takes many milliseconds, so they are kept for the next run.
#pragma once

#include <array>

#include "backend/cuda/runtime.hpp"
#include "base/bytes.hpp"

namespace dynscan {

class Channel {
 public:
  explicit Channel(int gpu);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  cudaStream_t stream() const { return own_->stream.get(); }
  // Room on the GPU for a launch's report, or a kernel's traits.
  void* report() const { return own_->report.get(); }
  // In stream order if the GPU can, because cudaMalloc and cudaFree wait for the other worker's kernel.
  void* allocate(u64 bytes);
  void release(void* memory) noexcept;

  // These three return when the stream's work is done.
  void upload(void* to, const void* from, u64 bytes);
  void download(void* to, const void* from, u64 bytes);
  void wait(const char* doing);

  // The GPU's own clock, for what is queued between these two.
  void start_timing() { record(own_->began); }
  void end_timing() { record(own_->ended); }
  // Once that is done.
  double timed_seconds() const;

 private:
  struct Resources {
    explicit Resources(int gpu);

    Stream stream;
    std::unique_ptr<CUmemPoolHandle_st, CudaDeleter<cudaMemPoolDestroy>> pool;
    std::unique_ptr<void, CudaDeleter<cudaFreeHost>> staging;  // two halves
    GpuMemory report;
    GpuEvent began;
    GpuEvent ended;
    std::array<GpuEvent, 2> reached;  // one for each half
  };

  void record(const GpuEvent& event);

  int gpu_;
  std::unique_ptr<Resources>
      own_;  // by pointer, so that they can be destroyed while their GPU is the current one
};

// Lends one, and makes `gpu` the calling thread's device.
std::shared_ptr<Channel> open_channel(int gpu);

}  // namespace dynscan
