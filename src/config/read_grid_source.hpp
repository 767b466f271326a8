// The keys of gridded data that say where they come from: `file` or `values`, `variable` and `coordinates`.
#pragma once

#include "config/file_reader.hpp"
#include "data/source.hpp"

namespace dynscan {

// Each of its dimensions has coordinates, unless its size is 1.
GridSource read_grid_source(Setting& entry, const FileReader& read, InputFiles& files);

}  // namespace dynscan
