#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

#include "backend/cuda/cuda.hpp"
#include "backend/cuda/nvrtc.hpp"
#include "base/error.hpp"
#include "base/host.hpp"
#include "base/threads.hpp"

namespace dynscan {
namespace {

void check_nvrtc(nvrtcResult result) {
  if (result != NVRTC_SUCCESS)
    throw std::runtime_error(std::string("NVRTC failed: ") + DYNSCAN_NVRTC(nvrtcGetErrorString)(result));
}

void require_supported(const std::string& target) {
  int count = 0;
  check_nvrtc(DYNSCAN_NVRTC(nvrtcGetNumSupportedArchs)(&count));
  std::vector<int> numbers(static_cast<std::size_t>(count));
  check_nvrtc(DYNSCAN_NVRTC(nvrtcGetSupportedArchs)(numbers.data()));
  Names supported;
  for (const int number : numbers) supported.push_back(fmt::format("sm_{}", number));
  if (index_of(supported, target)) return;
  throw InputError(
      fmt::format("{} cannot compile for {}, only for {}; build dynscan with another CUDA toolkit",
                  cuda_arithmetic(), target, join(supported)));
}

// While NVRTC parses, it has its own handlers for SIGINT and SIGTERM, which end the process. It has no option
// against that, so a thread watches for them and puts the host program's back at once. Other signals, whose
// handlers NVRTC may leave behind, are put right at the end.
class SignalKeeper {
 public:
  SignalKeeper() = default;
  SignalKeeper(const SignalKeeper&) = delete;
  SignalKeeper& operator=(const SignalKeeper&) = delete;
  ~SignalKeeper() {
    over_ = true;
    for (int signal = 1; signal <= SIGSYS; ++signal) restore(signal);
  }

 private:
  using Actions = std::array<struct sigaction, SIGSYS + 1>;

  static Actions current_actions() {
    Actions actions{};
    for (int signal = 1; signal <= SIGSYS; ++signal) sigaction(signal, nullptr, &actions[signal]);
    return actions;
  }

  static void* library_of(void* address) {
    Dl_info found{};
    return dladdr(address, &found) != 0 ? found.dli_fbase : nullptr;
  }

  // Leaves a handler that the host program has installed meanwhile. Where NVRTC puts the old one back itself,
  // it may lose the flags.
  void restore(int signal) const {
    struct sigaction current {};
    sigaction(signal, nullptr, &current);
    const struct sigaction& before = before_[signal];
    const bool spoilt = current.sa_handler == before.sa_handler
                            ? current.sa_flags != before.sa_flags
                            : library_of(reinterpret_cast<void*>(current.sa_handler)) == nvrtc_;
    if (spoilt) sigaction(signal, &before, nullptr);
  }

  void watch() const {
    for (; !over_; std::this_thread::sleep_for(std::chrono::microseconds(200))) {
      for (const int signal : {SIGINT, SIGTERM}) restore(signal);
    }
  }

  void* nvrtc_ = library_of(nvrtc_function("nvrtcVersion"));
  const Actions before_ = current_actions();
  std::atomic<bool> over_ = false;
  Threads watcher_{1, [this](std::size_t) { watch(); }};
};

// From CUDA 12.8 on, NVRTC asks now and then whether to give up.
void give_up_when(nvrtcProgram program, const std::atomic<bool>& abandoned) {
  using Question = int (*)(void*, void*);
  auto* set = reinterpret_cast<nvrtcResult (*)(nvrtcProgram, Question, const void*)>(
      nvrtc_function("nvrtcSetFlowCallback"));
  const Question ask = [](void* flag, void* /*unused*/) {
    return *static_cast<const std::atomic<bool>*>(flag) ? 1 : 0;
  };
  if (set != nullptr) check_nvrtc(set(program, ask, &abandoned));
}

Bytes run_nvrtc(const KernelSource& source, const Names& options, const std::atomic<bool>& abandoned) {
  const SignalKeeper keeper;
  nvrtcProgram program = nullptr;
  check_nvrtc(
      DYNSCAN_NVRTC(nvrtcCreateProgram)(&program, source.text().c_str(), "kernel.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
      &program, DYNSCAN_NVRTC(nvrtcDestroyProgram));
  give_up_when(program, abandoned);
  // The limit is the whole process's, and this thread's stack is large enough.
  std::vector<const char*> words{"--modify-stack-limit=false"};
  for (const std::string& option : options) words.push_back(option.c_str());
  std::size_t size = 0;
  if (DYNSCAN_NVRTC(nvrtcCompileProgram)(program, static_cast<int>(words.size()), words.data()) !=
      NVRTC_SUCCESS) {
    check_nvrtc(DYNSCAN_NVRTC(nvrtcGetProgramLogSize)(program, &size));
    std::string log(size, '\0');
    check_nvrtc(DYNSCAN_NVRTC(nvrtcGetProgramLog)(program, log.data()));
    fail_to_compile(source, "NVRTC", log);
  }
  check_nvrtc(DYNSCAN_NVRTC(nvrtcGetCUBINSize)(program, &size));
  Bytes binary(size, '\0');
  check_nvrtc(DYNSCAN_NVRTC(nvrtcGetCUBIN)(program, binary.data()));
  return binary;
}

}  // namespace

std::string cuda_arithmetic() {
  int major = 0;
  int minor = 0;
  check_nvrtc(DYNSCAN_NVRTC(nvrtcVersion)(&major, &minor));
  return fmt::format("CUDA {}.{}", major, minor);
}

KernelRecipe cuda_recipe(const KernelSource& source, const std::string& target) {
  const Names options{"--std=c++20", "--gpu-architecture=" + target, "--fmad=false",
                      "--device-as-default-execution-space", "--disable-warnings"};
  const std::string key = digest(join({cuda_arithmetic(), join(options), source.text_digest()}, "\n"));
  const auto compile = [=, &source] {
    require_supported(target);
    return run_abandonably([source, options](const std::atomic<bool>& abandoned) {
      return run_nvrtc(source, options, abandoned);
    });
  };
  return {key, [=] { return cached(key, compile); }};
}

}  // namespace dynscan
