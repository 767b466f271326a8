// One or more netCDF files as one source. Several are joined along their first dimension, which is time as a
// rule, in its order and in the units of the earliest.
#pragma once

#include "data/source.hpp"

namespace dynscan {

// The names that a pattern with *, ? or [...] stands for in `folder`, sorted; any other name itself.
Names matching_files(const std::string& pattern, const Path& folder);

// `named` has, for some dimensions, the variable that holds their coordinates. Throws an InputError for files
// that are damaged or do not belong together.
GridSource describe_netcdf(const Names& files, const Path& folder, const std::string& variable,
                           const std::map<std::string, std::string>& named);

}  // namespace dynscan
