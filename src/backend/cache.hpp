// Compiled kernels on disk. Entries appear whole and carry a checksum, so any number of jobs can share
// the folder without locks, and a damaged entry is just compiled again.
#pragma once

#include <functional>

#include "base/bytes.hpp"

namespace dynscan {

// How to get a compiled kernel.
struct KernelRecipe {
  std::string key;  // the digest of all that decides the binary: source, options and target
  std::function<Bytes()> binary;
};

// The entry under the digest `key`. If there is none, `compile` makes it, and the entries that have been
// unused for longest make room for it.
Bytes cached(const std::string& key, const std::function<Bytes()>& compile);

}  // namespace dynscan
