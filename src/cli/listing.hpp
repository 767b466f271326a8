// The plain-text description of a scan that `check` and `info` share.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

void print_field(std::string_view label, std::string_view text);
void print_scan(const Scan& scan);
// As NumPy names it.
std::string type_name(const Result& result);

}  // namespace dynscan
