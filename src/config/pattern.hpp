// Arrays that a field starts from.
#pragma once

#include "config/read_axes.hpp"
#include "model/field.hpp"

namespace dynscan {

// From a variable's entry in `system.state`: a list, or a map with `values`, `rle` or `file`, and `at`.
Pattern read_pattern(Setting& entry, const Field& field, const FileReader& read, InputFiles& files);

// An output must go on from the array that it began with. Where the first revision read a stored text array
// otherwise than it is read today, this rewrites the text so that it gives the same numbers.
void migrate_text_arrays(const std::string& config, InputFiles& files);

}  // namespace dynscan
