// The text files that a config names. In AnTGPU's layout a row is the initial state, the parameters, and then
// values; tna_rows.hpp has AnT's.
#pragma once

#include <functional>

#include "base/files.hpp"
#include "scan/scan.hpp"

namespace dynscan {

enum class NamedBy { config, output };

// Refuses the names of folders, HDF5 files and an output's own companions. A config may name a dot file that
// is new or dynscan's own. An output, which may be someone else's and hides its names, may name none.
void check_gnuplot_files(const Path& output, const std::vector<GnuplotFile>& files, NamedBy namer);

// Writes those that are missing, beside the finished output. A file with other content is kept under another
// name. Returns false if `stopped` held before all were written.
bool write_gnuplot_files(const Path& output, const std::vector<GnuplotFile>& files,
                         const std::function<bool()>& stopped);

}  // namespace dynscan
