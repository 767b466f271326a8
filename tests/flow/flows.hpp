// Flows that several tests scan.
#pragma once

#include "support/fixture.hpp"

namespace dynscan::test {

inline std::string ode(const std::string& state, const std::string& equations, const std::string& more = "") {
  return "system: {type: ode, state: {" + state + "}, equations: {" + equations + "}, " + more + "}\n";
}

inline std::string example(const std::string& name) {
  return read_file(source_path("configs/" + name + ".yaml"));
}

inline const std::string lorenz =
    ode("x: 1, y: 1, z: 20", "x: 10*(y - x), y: x*(rho - z) - y, z: x*y - 8/3*z", "parameters: {rho: 28}");

// The values that are not NaN.
inline Values present(Values values) {
  std::erase_if(values, [](double value) { return value != value; });  // NOLINT(misc-redundant-expression)
  return values;
}

}  // namespace dynscan::test
