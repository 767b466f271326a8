// The values of `system.state`.
#pragma once

#include "config/read_axes.hpp"
#include "model/field_leaves.hpp"

namespace dynscan {

// `scanned` has the values that axes give, and no_node for the others. Only a field has `leaves`.
void read_initial_state(Setting& state, const Nodes& scanned, FieldLeaves* leaves, const FileReader& read,
                        Scan& scan, Scope& scope);

}  // namespace dynscan
