// How a scan is run. None of this changes its results.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace dynscan {

enum ExitCode { exit_complete = 0, exit_failure = 1, exit_bad_input = 2, exit_stopped = 75 };

struct DeviceOptions {
  std::string backend;  // auto, cuda or cpu; empty for the output's own, or else auto
  std::vector<int> gpus;
  int threads = 0;  // 0 for the rank's share of the cores
};

struct RunOptions {
  DeviceOptions devices;
  u64 batch_points = 0;  // 0 for sizes that follow the measured speed
  bool shortcuts = true;
  double checkpoint_seconds = 60;
  std::optional<double> time_limit;
  Path report;
  bool quiet = false;
};

}  // namespace dynscan
