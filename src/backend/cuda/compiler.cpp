#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>

#include "backend/cache.hpp"
#include "backend/cuda/cuda.hpp"
#include "base/error.hpp"

namespace dynscan {
namespace {

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS)
    throw std::runtime_error(std::string("NVRTC failed: ") + nvrtcGetErrorString(result));
}

void require_supported(const std::string& target) {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> numbers(static_cast<std::size_t>(count));
  check(nvrtcGetSupportedArchs(numbers.data()));
  Names supported;
  for (const int number : numbers) supported.push_back(fmt::format("sm_{}", number));
  if (index_of(supported, target)) return;
  throw InputError(
      fmt::format("{} cannot compile for {}, only for {}; build dynscan with another CUDA toolkit",
                  cuda_arithmetic(), target, join(supported)));
}

Bytes run_nvrtc(const KernelSource& source, const Names& options) {
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.text.c_str(), "kernel.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  std::vector<const char*> words;
  for (const std::string& option : options) words.push_back(option.c_str());
  std::size_t size = 0;
  if (nvrtcCompileProgram(program, static_cast<int>(words.size()), words.data()) != NVRTC_SUCCESS) {
    check(nvrtcGetProgramLogSize(program, &size));
    std::string log(size, '\0');
    check(nvrtcGetProgramLog(program, log.data()));
    fail_to_compile(source, "NVRTC", log);
  }
  check(nvrtcGetCUBINSize(program, &size));
  Bytes binary(size, '\0');
  check(nvrtcGetCUBIN(program, binary.data()));
  return binary;
}

}  // namespace

std::string cuda_arithmetic() {
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  return fmt::format("CUDA {}.{}", major, minor);
}

Bytes compile_for_cuda(const KernelSource& source, const std::string& target) {
  const Names options{"--std=c++20", "--gpu-architecture=" + target, "--fmad=false",
                      "--device-as-default-execution-space", "--disable-warnings"};
  return cached(join({cuda_arithmetic(), join(options), source.text}, "\n"), [&] {
    require_supported(target);
    return run_nvrtc(source, options);
  });
}

}  // namespace dynscan
