// The section `gnuplot` with `layout: ant`.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

// Refuses a name with a folder.
const std::string& text_file_name(const Setting& file);

// Adds to the scan's text files. `root` is the whole config, whose analyses have been planned.
void read_tna_files(Setting& root, Scan& scan);

}  // namespace dynscan
