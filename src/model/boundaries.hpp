// What a PDE's boundary conditions make of its terms.
#pragma once

#include "model/field_leaves.hpp"

namespace dynscan {

// The term with each value that it reads beyond an end replaced by what the boundary puts there: the mirror
// image turned over about a held value, or tilted by a given derivative. A kernel reads plain mirror images,
// or turned ones where all variables are held at both ends. Since the rest is in the graph, tangent vectors
// and the estimate of stability follow the conditions without knowing of them.
Node with_boundaries(FieldLeaves& leaves, Node term);

}  // namespace dynscan
