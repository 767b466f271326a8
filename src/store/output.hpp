// The output file. Its structure is made once, before any work starts. From then on only raw values are
// written, at fixed offsets, so no kill can damage it.
#pragma once

#include "config/config.hpp"
#include "store/description.hpp"

namespace dynscan {

constexpr std::int64_t format_version = 1;

struct Offsets {
  std::vector<u64> results;  // 0 for those that are not stored
  u64 record = 0;            // 0 in a packed file
};

struct Output {
  Scan scan;
  Offsets offsets;
  Record record;
  std::int64_t version = format_version;
  bool slot_was_damaged = false;

  bool packed() const { return offsets.record == 0; }
};

// For the command, before MPI starts. HDF5 then tidies up neither at exit nor when MPI ends, which crashes
// after a file could not be closed.
void skip_store_cleanup();

// Follows links, and refuses a name that cannot be an output file.
Path output_path(const Path& name);

// Replaces any file of that name in one step. The caller must hold the claim. `reused` is an earlier output
// that the scan is to take rows from.
void create_output(const Path& path, const Scan& scan, const Provenance& provenance, const Path& reused = {});

// False for an existing file that is plainly another program's. A damaged output or an empty file passes.
bool may_be_output(const Path& path);

// Throws an InputError if it is not a whole output that this version knows.
Output read_output(const Path& path);

}  // namespace dynscan
