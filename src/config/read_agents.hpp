// A lattice's `agents`.
#pragma once

#include "model/field_terms.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// Before any expression is read: the names that they bring.
void declare_agents(Setting& section, FieldTerms& terms, System& system, Scope& scope);

// Once the rest of the lattice is complete. It adds the variable `agents`.
void read_agents(Setting& section, FieldTerms& terms, Scan& scan, Scope& scope);

}  // namespace dynscan
