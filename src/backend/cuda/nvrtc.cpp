#include "backend/cuda/nvrtc.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <atomic>
#include <sstream>

#include "backend/cuda/cuda.hpp"
#include "base/error.hpp"

namespace dynscan {
namespace {

// That of the runtime which is linked in: a driver that serves it also loads what this NVRTC compiles.
constexpr int cuda_major = CUDART_VERSION / 1000;

std::atomic<void*> loaded_nvrtc{nullptr};

std::vector<Path> nvrtc_candidates(std::vector<Path> folders) {
  const std::string name = fmt::format("libnvrtc.so.{}", cuda_major);
  std::vector<Path> files;
  const auto look_in = [&](const Path& folder) {
    // The library's own folder, a toolkit, and site-packages with NVIDIA's wheels in their two layouts.
    for (const std::string& inner :
         Names{"", "lib64", "lib", fmt::format("nvidia/cu{}/lib", cuda_major), "nvidia/cuda_nvrtc/lib"})
      files.push_back(folder / inner / name);
  };
  std::istringstream chosen(environment("DYNSCAN_NVRTC_PATH").value_or(""));
  for (std::string folder; std::getline(chosen, folder, ':');) {
    if (!folder.empty()) look_in(folder);
  }
  folders.emplace_back(DYNSCAN_BUILD_CUDA);
  for (const Path& folder : folders) look_in(folder);
  files.emplace_back(name);  // wherever the loader looks
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (const auto folder = environment(variable)) look_in(*folder);
  }
  look_in("/usr/local/cuda");
  return files;
}

// NVRTC loads a second library by its bare name, which the loader finds only if that is loaded already.
void load_builtins(void* nvrtc, const Path& folder) {
  int major = 0;
  int minor = 0;
  reinterpret_cast<decltype(&nvrtcVersion)>(dlsym(nvrtc, "nvrtcVersion"))(&major, &minor);
  dlopen((folder / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)).c_str(), RTLD_NOW | RTLD_LOCAL);
}

}  // namespace

std::string load_nvrtc(const std::vector<Path>& folders) {
  if (loaded_nvrtc != nullptr) return "";
  for (const Path& file : nvrtc_candidates(folders)) {
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr || dlsym(library, "nvrtcVersion") == nullptr) continue;
    load_builtins(library, file.parent_path());
    void* none = nullptr;
    loaded_nvrtc.compare_exchange_strong(none, library);
    return "";
  }
  return fmt::format(
      "NVRTC {}, the compiler for GPUs, was not found: install the CUDA toolkit or NVIDIA's wheel "
      "nvidia-cuda-nvrtc, or name its folder in DYNSCAN_NVRTC_PATH",
      cuda_major);
}

void* nvrtc_function(const char* name) {
  if (const std::string problem = load_nvrtc({}); !problem.empty()) throw InputError(problem);
  return dlsym(loaded_nvrtc, name);
}

}  // namespace dynscan
