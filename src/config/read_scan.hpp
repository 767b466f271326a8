// From a config's tree to a checked and planned Scan.
#pragma once

#include "config/read_axes.hpp"

namespace dynscan {

// `read` gives the content of the files that the config names.
Scan read_scan(Setting root, const FileReader& read);

}  // namespace dynscan
