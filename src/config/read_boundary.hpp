// `system.boundary`, of a lattice or a PDE.
#pragma once

#include "model/field_terms.hpp"
#include "model/system.hpp"
#include "scan/setting.hpp"

namespace dynscan {

// Which kind of condition each end of an axis has. That is needed to read the equations.
void read_boundary_kinds(Setting& section, int axis, System& system);

// The conditions' values, once the equations and initial values are read. Both are changed to obey them.
void apply_boundaries(Setting& section, FieldTerms& terms, System& system, Scope& scope);

// The parts of that which finite elements use too: the values at the ends of all axes, and one whole
// condition.
void read_boundary_values(Setting& section, System& system, Scope& scope);
Field::End read_condition(Setting& boundary, System& system, Scope& scope);

}  // namespace dynscan
