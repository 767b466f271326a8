// The `scan` section.
#pragma once

#include <functional>

#include "scan/scan.hpp"

namespace dynscan {

// Gives the content of a file that the config names.
using FileReader = std::function<Bytes(const Text& name)>;

// Fills the scan's axes, files and layout. Its system's names must be known.
void read_axes(Setting& axes, const FileReader& read, Scan& scan);

// Checks what can only be checked once the results are known.
void check_axes_against_results(const Setting& axes, Scan& scan);

}  // namespace dynscan
