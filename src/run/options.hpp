// How a scan is run. None of this changes its results.
#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"

namespace dynscan {

constexpr int most_threads = 4096;

struct DeviceOptions {
  std::string backend;  // auto, cuda or cpu; empty for the output's own, or else auto
  std::vector<int> gpus;
  int threads = 0;  // 0 for the rank's share of the cores
  std::vector<Path> nvrtc_folders;
};

struct RunOptions {
  DeviceOptions devices;
  u64 batch_points = 0;  // 0 for sizes that follow the measured speed
  bool shortcuts = true;
  double checkpoint_seconds = 60;
  // A stop takes about 0.1 s, for someone who waits at a prompt. Otherwise each launch runs to its end, so
  // that even a very short job gets something done.
  bool stops_at_once = false;
  Path reuse;  // an earlier output, from which to take what still holds
  Path report;
  bool quiet = false;
};

}  // namespace dynscan
