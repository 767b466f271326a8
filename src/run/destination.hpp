// Rank 0 decides what a run does with its output file, and claims it.
#pragma once

#include "run/options.hpp"
#include "store/claim.hpp"
#include "store/output.hpp"

namespace dynscan {

struct RunRequest {
  const Config* config =
      nullptr;  // null to resume `output` with the config that it holds; only rank 0 looks at it
  Path output;  // empty for the one that the config names
  bool overwrite = false;
  RunOptions options;
  bool pack = false;  // the finished output, in place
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
void protect_inputs(std::vector<Path> inputs, const std::vector<Path>& outputs);

}  // namespace dynscan
