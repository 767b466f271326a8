// What the readers of an AnT config's three sections share.
#pragma once

#include "config/ant/record.hpp"
#include "config/read_axes.hpp"

namespace dynscan::ant {

// The parts of the dynscan config that is being built, and what `dynamical_system` says.
struct Translation {
  Setting& state;
  Setting& parameters;
  Setting& axes;
  Setting& analyses;
  Setting& files;

  std::map<std::string, std::string> objects;  // what a scan may vary: AnT's names, and dynscan's for them
  bool carries = false;
  u64 steps = 0;
  std::string step_size;  // of an ODE; empty for a map
  bool is_flow = false;   // an ODE that is not run as a map

  // So many steps, on the orbit's own clock.
  Text duration(u64 count, const Span& where = {}) const {
    return {std::to_string(count) + (is_flow ? "*(" + step_size + ")" : ""), where};
  }
};

// `wanted` if it can be the name of another variable or parameter, else `otherwise`.
std::string free_name(const Translation& into, const std::string& wanted, std::string otherwise);

void translate_items(const Record& scan, const FileReader& read, Translation& into);
void translate_methods(const Record& methods, Translation& into);

}  // namespace dynscan::ant
