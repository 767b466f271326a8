// The `system` of a flow map: a mesh, and where each of its points ends. Its one axis runs over those points.
#pragma once

#include "config/file_reader.hpp"
#include "scan/scan.hpp"

namespace dynscan {

bool is_flow_map(const Setting& section);
void read_flow_map(Setting& root, const FileReader& read, Scan& scan);

}  // namespace dynscan
