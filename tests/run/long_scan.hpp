// A scan that takes long enough to be interrupted, with every analysis and shared grids.
#pragma once

#include "store/output.hpp"
#include "store/restart_folder.hpp"
#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {

inline const std::string long_scan = henon_bundles + "orbit: {steps: 1000001, transient: 77777}\n";

// Orbits that would take hours, and never repeat.
inline const std::string endless_scan = R"(
system: {type: map, state: {x: 0}, parameters: {k: 1}, equations: {x: x + k}}
scan: {k: [1, 2]}
orbit: {steps: 1e12, bound: 1e20}
analysis: {statistics: [mean], density: {grid: {x: {from: 0, to: 1e12, bins: 10}}}}
)";

inline std::vector<Path> restart_files(const Path& output) {
  std::vector<Path> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(with_suffix(output, ".restart"), ignored)) {
    if (entry.path().extension() == ".state") files.push_back(entry.path());
  }
  return files;
}

}  // namespace dynscan::test
