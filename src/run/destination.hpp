// Rank 0 decides what a run does with its output file, and claims it.
#pragma once

#include "run/options.hpp"
#include "store/claim.hpp"
#include "store/output.hpp"

namespace dynscan {

struct RunRequest {
  Path config;  // empty to resume `output` with the config that it holds
  Names overrides;
  Path output;  // empty for the one that the config names
  bool overwrite = false;
  RunOptions options;
};

struct Destination {
  Path name;  // as the user gave it
  Path path;  // with links followed, so that the file stays where a link points
  Scan scan;
  std::optional<Output> existing;  // to go on with
  std::unique_ptr<Claim> claim;    // none if there is nothing to do

  bool complete() const { return existing && existing->record.complete(); }
};

// Refuses bad input before anything is written.
Destination open_destination(const RunRequest& request);

// Refuses outputs that would replace an input, or one another.
void protect_inputs(const Path& config, const Scan& scan, const std::vector<Path>& outputs);

// Follows links, and refuses a name that cannot be an output file.
Path output_path(const Path& name);

}  // namespace dynscan
