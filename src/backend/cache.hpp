// Compiled kernels on disk. Entries appear whole and carry a checksum, so any number of jobs can share
// the folder without locks, and a damaged entry is just compiled again.
#pragma once

#include <functional>

#include "base/bytes.hpp"

namespace dynscan {

// `key` must hold all that decides the result: source, options, target and compiler.
Bytes cached(const std::string& key, const std::function<Bytes()>& compile);

}  // namespace dynscan
