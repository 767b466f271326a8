// NIST's Matrix Market format, as SciPy's mmwrite and the SuiteSparse collection write it.
#pragma once

#include "base/error.hpp"
#include "model/data_array.hpp"

namespace dynscan {

// By its first line.
bool is_matrix_market(std::string_view text);

// The format `coordinate` gives a sparse matrix, and `array` a dense one.
DataArray read_matrix_market(const std::shared_ptr<const Source>& file);

}  // namespace dynscan
