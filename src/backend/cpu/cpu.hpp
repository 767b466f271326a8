// The CPU back end: kernels built by the host's C++ compiler, over SIMD lanes, one batch for each thread.
#pragma once

#include "backend/device.hpp"
#include "codegen/kernel_source.hpp"

namespace dynscan {

// From the least capable to the most.
inline const Names cpu_targets{"baseline", "avx2", "avx512"};

// The best that this processor runs, or a lesser one named by DYNSCAN_CPU_TARGET.
std::string best_cpu_target();
std::string cpu_name();
u64 host_memory();
// What decides how library functions round.
std::string cpu_arithmetic(const std::string& target);

// The source must outlive the recipe.
KernelRecipe cpu_recipe(const KernelSource& source, const std::string& target);
// With `as_team`, all threads run one large field at a time.
std::unique_ptr<Device> make_cpu_device(const std::string& target, int threads, bool as_team);

}  // namespace dynscan
