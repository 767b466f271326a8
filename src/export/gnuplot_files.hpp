// Text files as AnTGPU writes them: a row is the initial state, the parameters, and then values.
#pragma once

#include <functional>

#include "base/files.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// These names come from a config or an output, which may be someone else's. Refuses those of dot files,
// folders, HDF5 files and an output's own companions.
void check_gnuplot_files(const Path& output, const std::vector<GnuplotFile>& files);

// Writes those that are missing, beside the finished output. A file with other content is kept under another
// name. Returns false if `stopped` held before all were written.
bool write_gnuplot_files(const Path& output, const std::vector<GnuplotFile>& files,
                         const std::function<bool()>& stopped);

}  // namespace dynscan
