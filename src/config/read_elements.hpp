// Reads what a PDE with finite elements has of its own: its mesh or box, its boundary and its weak form.
#pragma once

#include "config/read_axes.hpp"
#include "model/elements/element_terms.hpp"

namespace dynscan {

// With finite elements if its domain asks for them.
Pde pde_kind(const Setting& section);

// Before the equations are read. The scope keeps the terms.
ElementTerms& read_elements(Setting& section, const FileReader& read, Scan& scan, Scope& scope);

// After them.
void complete_elements(Setting& section, ElementTerms& terms, Scan& scan, Scope& scope);

}  // namespace dynscan
