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

// That of the runtime which is linked in: a driver that serves it also loads what this NVRTC compiles, or an
// older one.
constexpr int cuda_major = CUDART_VERSION / 1000;
// Before this, NVRTC checks the discarded branches of `if constexpr` in generic lambdas, and fails on flows.
constexpr std::pair oldest_version{12, 4};

std::atomic<void*> loaded_nvrtc{nullptr};

std::string library_name(int major) { return fmt::format("libnvrtc.so.{}", major); }

std::vector<Path> nvrtc_candidates(std::vector<Path> folders) {
  std::vector<Path> files;
  const auto look_in = [&](const Path& folder, int major = cuda_major) {
    // The library's own folder, a toolkit, and site-packages with NVIDIA's wheels in their two layouts.
    for (const std::string& inner :
         Names{"", "lib64", "lib", fmt::format("nvidia/cu{}/lib", major), "nvidia/cuda_nvrtc/lib"})
      files.push_back(folder / inner / library_name(major));
  };
  std::istringstream chosen(environment("DYNSCAN_NVRTC_PATH").value_or(""));
  for (std::string folder; std::getline(chosen, folder, ':');) {
    for (int major = cuda_major; major >= oldest_version.first && !folder.empty(); --major)
      look_in(folder, major);
  }
  folders.emplace_back(DYNSCAN_BUILD_CUDA);
  for (const Path& folder : folders) look_in(folder);
  files.emplace_back(library_name(cuda_major));  // wherever the loader looks
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (const auto folder = environment(variable)) look_in(*folder);
  }
  look_in("/usr/local/cuda");
  return files;
}

std::pair<int, int> version_of(void* nvrtc) {
  std::pair<int, int> version;
  reinterpret_cast<decltype(&nvrtcVersion)>(dlsym(nvrtc, "nvrtcVersion"))(&version.first, &version.second);
  return version;
}

}  // namespace

std::string load_nvrtc(const std::vector<Path>& folders) {
  if (loaded_nvrtc != nullptr) return "";
  std::string too_old;
  for (const Path& file : nvrtc_candidates(folders)) {
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr || dlsym(library, "nvrtcVersion") == nullptr) continue;
    const auto [major, minor] = version_of(library);
    if (std::pair(major, minor) < oldest_version) {
      if (too_old.empty()) too_old = fmt::format("{} is NVRTC {}.{}", file.string(), major, minor);
      dlclose(library);
      continue;
    }
    // NVRTC loads a second library by its bare name, which the loader finds only if that is loaded already.
    dlopen((file.parent_path() / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)).c_str(),
           RTLD_NOW | RTLD_LOCAL);
    void* none = nullptr;
    loaded_nvrtc.compare_exchange_strong(none, library);
    return "";
  }
  if (!too_old.empty()) {
    return fmt::format(
        "{}, but kernels need {}.{} or later: load a newer CUDA toolkit, or install NVIDIA's wheel "
        "nvidia-cuda-nvrtc-cu12 and name its folder in DYNSCAN_NVRTC_PATH",
        too_old, oldest_version.first, oldest_version.second);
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
