#include <dlfcn.h>
#include <fmt/core.h>
#include <gnu/libc-version.h>
#include <sleef.h>
#include <unistd.h>

#include <algorithm>

#include "backend/cache.hpp"
#include "backend/cpu/cpu.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"

namespace dynscan {
namespace {

std::string compiler() {
  if (const auto chosen = environment("DYNSCAN_CXX")) return *chosen;
  return access(DYNSCAN_BUILD_CXX, X_OK) == 0 ? DYNSCAN_BUILD_CXX : "c++";
}

// More vectors side by side hide more latency, until their values no longer fit in registers.
int interleaved_vectors(const KernelSource& source, const std::string& target) {
  const int vector_bytes = target == "avx512" ? 64 : target == "avx2" ? 32 : 16;
  const int lanes = vector_bytes / source.value_bytes;
  const int registers = target == "avx512" ? 48 : 32;  // Constants can be read from memory.
  if (source.field) return 1;                          // Its sites do not wait for each other.
  int vectors = 1;
  while (vectors < 8 && 2 * vectors * lanes <= 64 && 2 * vectors * source.registers <= registers &&
         static_cast<u64>(vectors) * static_cast<u64>(lanes) < source.most_orbits) {
    vectors *= 2;
  }
  return vectors;
}

Names options_for(const KernelSource& source, const std::string& target) {
  // GCC 12's auto-vectoriser fuses multiply-adds even with contraction off.
  Names options{"-std=c++20",
                "-O2",
                "-ffp-contract=off",
                "-fno-tree-vectorize",
                "-fno-math-errno",
                "-fno-trapping-math",
                "-fno-exceptions",
                "-fvisibility=hidden",
                "-fPIC",
                "-shared",
                "-pipe",
                "-s",
                "--param=sccvn-max-alias-queries-per-access=200",
                "--param=sra-max-scalarization-size-Ospeed=8192",
                fmt::format("-DDYN_VECTORS={}", interleaved_vectors(source, target))};
  // C allows what C++ would make undefined or refuse, and a missing return would crash.
  const Names for_c{"-fwrapv", "-fno-strict-aliasing", "-fsigned-char", "-Wno-narrowing",
                    "-Werror=return-type"};
  if (source.system_file) options.insert(options.end(), for_c.begin(), for_c.end());
  if (!source.system_file) options.emplace_back("-w");
  // The work at a site is a lambda, which must be inlined into the loop over sites.
  if (source.field)
    options.insert(options.end(),
                   {"--param=max-inline-insns-single=3000", "--param=max-inline-insns-auto=3000",
                    "--param=large-stack-frame=100000", "--param=large-function-insns=100000"});
  if (target != "baseline") options.insert(options.end(), {"-mavx2", "-mfma", "-mbmi", "-mbmi2", "-mpopcnt"});
  if (target == "avx512")
    options.insert(options.end(), {"-mavx512f", "-mavx512dq", "-mavx512vl", "-mavx512bw"});
  return options;
}

// The copy of SLEEF that this process has loaded, wherever it lies: a wheel has its own, under another name.
// A kernel is linked with it, and so finds it by that name, also in a program that keeps its symbols private.
const Path& sleef_library() {
  static const Path* const path = [] {
    Dl_info found{};
    if (dladdr(reinterpret_cast<void*>(&Sleef_sin_u10), &found) == 0)
      throw std::runtime_error("cannot find SLEEF");
    return new Path(found.dli_fname);
  }();
  return *path;
}

Bytes run_compiler(const KernelSource& source, Names command) {
  const ScratchFolder folder;
  const Path input = folder.path() / "kernel.cpp";
  const Path output = folder.path() / "kernel.so";
  write_file(input, source.text());
  command.insert(command.begin(), compiler());
  command.insert(command.end(), {input.string(), sleef_library().string(), "-o", output.string()});
  // A compiler that is killed cannot remove its own temporary files, so they go into the same folder.
  const Finished build = run_program(command, {"TMPDIR=" + folder.path().string()});
  if (build.succeeded) return read_file(output);
  if (const Finished version = run_program({compiler(), "--version"}); !version.succeeded) {
    throw std::runtime_error(
        "the CPU back end needs a C++20 compiler; install one, or name it in DYNSCAN_CXX: " + version.output);
  }
  fail_to_compile(source, compiler(), build.output);
}

std::size_t best_level() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
    return 0;
  const bool wide = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                    __builtin_cpu_supports("avx512bw");
  return wide ? 2 : 1;
#else
  return 0;
#endif
}

}  // namespace

std::string best_cpu_target() {
  const std::string limit = environment("DYNSCAN_CPU_TARGET").value_or(cpu_targets.back());
  const auto level = index_of(cpu_targets, limit);
  if (!level)
    throw InputError(
        fmt::format("DYNSCAN_CPU_TARGET cannot be '{}'; {}", limit, suggest(limit, cpu_targets)));
  return cpu_targets[std::min(*level, best_level())];
}

std::string cpu_arithmetic(const std::string& target) {
  if (target == "baseline") return "C library";
  return fmt::format("SLEEF {}.{}.{}", SLEEF_VERSION_MAJOR, SLEEF_VERSION_MINOR, SLEEF_VERSION_PATCHLEVEL);
}

// The key leaves out the compiler, which a node with a warm cache need not have. Results do not depend on it.
KernelRecipe cpu_recipe(const KernelSource& source, const std::string& target) {
  const Names options = options_for(source, target);
  const std::string key = digest(join({"cpu", DYNSCAN_PROCESSOR, gnu_get_libc_version(),
                                       sleef_library().filename(), join(options), source.text_digest()},
                                      "\n"));
  return {key, [=, &source] { return cached(key, [&] { return run_compiler(source, options); }); }};
}

}  // namespace dynscan
