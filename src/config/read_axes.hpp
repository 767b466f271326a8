// The `scan` section.
#pragma once

#include "config/file_reader.hpp"
#include "scan/scan.hpp"

namespace dynscan {

constexpr u64 largest_config = 16'000'000;
constexpr u64 largest_table = 1'000'000'000;

// Fills the scan's axes, files and layout. Its system's names must be known.
void read_axes(Setting& axes, const FileReader& read, Scan& scan);

// Checks what can only be checked once the results are known.
void check_axes_against_results(const Setting& axes, Scan& scan);

}  // namespace dynscan
