// An entry of `system.data` that has coordinates.
#pragma once

#include "config/file_reader.hpp"
#include "scan/scan.hpp"

namespace dynscan {

struct Gridded;

// As opposed to a vector, a matrix or a table.
bool names_gridded_data(const Setting& entry);

// Reads the axes, but none of the values.
std::shared_ptr<Gridded> read_gridded(Setting& entry, const FileReader& read, Scan& scan);

}  // namespace dynscan
