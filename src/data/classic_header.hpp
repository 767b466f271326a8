// The header of a classic netCDF file (CDF-1, 2 and 5). The library does not tell where the values end, and
// reads those that a truncated file lacks as zeros.
#pragma once

#include <functional>

#include "base/bytes.hpp"

namespace dynscan {

// The bytes that the file must have. `read_at` gives fewer than asked for where the file ends. Throws
// std::runtime_error with the cause if the header itself is damaged or cut short.
u64 classic_file_size(const std::function<Bytes(u64 offset, u64 size)>& read_at);

}  // namespace dynscan
