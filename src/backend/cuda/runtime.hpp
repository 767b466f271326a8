// Checked calls and owned handles of the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace dynscan {

inline void check_cuda(cudaError_t error, const char* doing) {
  if (error == cudaSuccess) return;
  throw std::runtime_error(std::string("CUDA error while ") + doing + ": " + cudaGetErrorString(error));
}

template <auto Destroy>
struct CudaDeleter {
  template <class T>
  void operator()(T* handle) const {
    Destroy(handle);
  }
};

using Stream = std::unique_ptr<CUstream_st, CudaDeleter<cudaStreamDestroy>>;
using GpuEvent = std::unique_ptr<CUevent_st, CudaDeleter<cudaEventDestroy>>;
using GpuMemory = std::unique_ptr<void, CudaDeleter<cudaFree>>;

// Also makes `gpu` the calling thread's device.
inline Stream make_stream(int gpu) {
  check_cuda(cudaSetDevice(gpu), "opening the GPU");
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Stream(stream);
}

inline GpuEvent make_event(unsigned flags = cudaEventDefault) {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return GpuEvent(event);
}

inline GpuMemory allocate_on_gpu(std::size_t bytes) {
  void* memory = nullptr;
  check_cuda(cudaMalloc(&memory, bytes), "allocating GPU memory");
  return GpuMemory(memory);
}

}  // namespace dynscan
