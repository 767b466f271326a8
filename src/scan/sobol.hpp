// The direction numbers of Sobol's sequence.
#pragma once

#include <vector>

namespace dynscan {

constexpr std::size_t most_sobol_columns = 64;

// For one column, from 0, in the form that kernels/sample.hpp takes.
std::vector<double> sobol_directions(std::size_t column);

}  // namespace dynscan
