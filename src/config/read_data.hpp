// `system.data`: named arrays, which expressions index or call.
#pragma once

#include "config/read_axes.hpp"
#include "model/scope.hpp"

namespace dynscan {

// Before any expression is read.
void read_data(Setting& section, const FileReader& read, Scan& scan, Scope& scope);

}  // namespace dynscan
