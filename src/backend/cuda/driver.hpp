// The NVIDIA driver's own functions, which loading a module takes before CUDA 12.8. They are looked up when
// needed, so that the program also starts where there is no driver.
#pragma once

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include "backend/cuda/runtime.hpp"

namespace dynscan {

inline void* driver_library() {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return library;
}

template <class Function, class... Argument>
CUresult try_driver(const char* name, Argument... arguments) noexcept {
  void* function = driver_library() != nullptr ? dlsym(driver_library(), name) : nullptr;
  return function != nullptr ? reinterpret_cast<Function*>(function)(arguments...) : CUDA_ERROR_NOT_FOUND;
}

template <class Function, class... Argument>
void call_driver(const char* name, Argument... arguments) {
  const CUresult result = try_driver<Function>(name, arguments...);
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  try_driver<decltype(cuGetErrorString)>("cuGetErrorString", result, &text);
  throw std::runtime_error(
      fmt::format("CUDA error in {}: {}", name, text != nullptr ? text : "unknown error"));
}
#define DYNSCAN_DRIVER(name, ...) call_driver<decltype(name)>(#name, __VA_ARGS__)

// Makes `gpu` the thread's current one while it lives. A thread of the host program then has its own choice
// again. It is used in destructors, so it leaves it to the next call to report a GPU that has failed.
class OnGpu {
 public:
  explicit OnGpu(int gpu) {
    try_driver<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent", &before_);
    cudaSetDevice(gpu);
  }
  OnGpu(const OnGpu&) = delete;
  OnGpu& operator=(const OnGpu&) = delete;
  ~OnGpu() { try_driver<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent", before_); }

 private:
  CUcontext before_ = nullptr;
};

}  // namespace dynscan
