// The CUDA back end. A build without CUDA has the same functions, and finds no GPU.
#pragma once

#include "backend/device.hpp"
#include "base/files.hpp"
#include "codegen/kernel_source.hpp"

namespace dynscan {

struct Gpu {
  int index = 0;
  std::string name;
  std::string uuid;
  std::string target;  // sm_90
  u64 memory = 0;
  int multiprocessors = 0;
};

struct GpuSearch {
  std::vector<Gpu> gpus;
  std::string problem;  // why there are none
};

GpuSearch find_gpus();

// Loads NVRTC, unless the process has it already. `folders` are searched before the usual places. Returns why
// it is missing; nothing if it is there.
std::string load_nvrtc(const std::vector<Path>& folders);
// These two need NVRTC, but no GPU. The source must outlive the recipe.
std::string cuda_arithmetic();
KernelRecipe cuda_recipe(const KernelSource& source, const std::string& target);

std::unique_ptr<Device> make_cuda_device(const Gpu& gpu);

}  // namespace dynscan
