// Reads one coordinate of a PDE's domain.
#pragma once

#include "model/scope.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// Fills the field's axis `index` from an entry of `section`'s domain, with the kinds of its boundary.
void read_coordinate(Setting& section, Setting& entry, int index, u64 least_sites, Scan& scan, Scope& scope);

}  // namespace dynscan
