// How often inferring went wrong, from a random sample of the inferred sites that was computed after all.
#pragma once

#include "store/record.hpp"

namespace dynscan {

// Sites from `first` on, in order, among which about so many are inferred as the scan's audit asks for.
Words draw_audit(const Scan& scan, u64 first, u64 sites, u64 inferred);

u64 computed_sites(const Scan& scan, const Audit& audit);
// Wilson's interval, at 95%.
std::pair<double, double> wrong_share_interval(const Audit& audit);
std::string describe_audit(const Scan& scan, const Audit& audit);
// For a run into memory, which has no record.
Attributes audit_attributes(const Scan& scan, const Audit& audit);

}  // namespace dynscan
