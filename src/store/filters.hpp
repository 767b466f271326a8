// HDF5's standard filters, which HDF5 itself applies on one thread only.
#pragma once

#include "base/bytes.hpp"

namespace dynscan {

constexpr int deflate_level = 4;

// Shuffle for values of this size, deflate, and Fletcher-32.
Bytes apply_filters(std::string_view chunk, u64 value_bytes);

}  // namespace dynscan
