// The commands, after their arguments have been parsed. Results go to standard output, messages to
// standard error.
#pragma once

#include <functional>

#include "run/destination.hpp"

namespace dynscan {

struct CheckRequest {
  Path config;
  Names overrides;
  DeviceOptions devices;
  bool shortcuts = true;
  std::string architecture;  // compile for this GPU, without needing one
  Path kernel;               // where to save the generated source
};

ExitCode run_command(const RunRequest& request, double started);
ExitCode check_command(const CheckRequest& request);
ExitCode info_command(const Path& path, bool json);
ExitCode pack_command(const Path& from, const Path& to, bool overwrite);
ExitCode devices_command();

// Turns an exception into its exit code, and prints it if this process speaks for the run.
ExitCode guarded(bool speaks, const std::function<ExitCode()>& command);

}  // namespace dynscan
