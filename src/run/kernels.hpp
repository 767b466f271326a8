// Gives devices the kernel of a scan.
#pragma once

#include "run/hardware.hpp"

namespace dynscan {

// From the disk's cache, or else from the compiler. If that takes long, it says so.
Bytes compile_kernel(const KernelRecipe& recipe, const std::string& target, bool quiet);

// Collective. Rank 0 compiles at most once for each kind of device; returns the time that this took.
double load_kernels(const World& world, const Scan& scan, Hardware& hardware, bool quiet = false);

}  // namespace dynscan
