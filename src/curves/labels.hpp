// Reads from an output the labels whose borders are to be explained.
#pragma once

#include "curves/curves.hpp"
#include "store/output.hpp"

namespace dynscan {

// At most 1,024 points a side are read, however large the scan. `source` becomes the name of the result that
// gave the labels, or stays empty if none suits; they are then all equal.
LabelGrid read_labels(const Path& path, const Output& content, std::string& source);

}  // namespace dynscan
