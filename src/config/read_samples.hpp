// The axes whose points dynscan makes up: realisations, and Sobol and random samples.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

// Whether an axis is written as one of these.
bool is_sample_or_realisations(const Setting& axis);

// `known` are the names that a sample's columns may have. The scan has the axes before this one.
Axis read_sample_or_realisations(Setting& setting, const Names& known, const Scan& scan);

// Warns of realisations that would all be the same. All the scan's expressions must have been read.
void check_realisations_differ(Scan& scan);

}  // namespace dynscan
