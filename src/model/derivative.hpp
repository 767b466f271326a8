// Derivatives from the expression graph. At a kink they are one-sided; jumps count as flat.
#pragma once

#include "model/graph.hpp"

namespace dynscan {

// The derivatives of `outputs` when the variables change by `direction` and time by `time_rate`.
// no_node stands for no change.
Nodes derivatives(Graph& graph, const Nodes& outputs, const Nodes& direction, Node time_rate = no_node);

// The Jacobian times the tangent leaves. Those past `dimension` are the changes of the delayed values.
Nodes tangent_image(Graph& graph, const Nodes& outputs, std::size_t dimension);

// The same terms with each sum of two products of tangent leaves as a fused multiply-add. Tangent vectors
// have no symmetry that this could break.
Nodes fuse_products(Graph& graph, const Nodes& outputs);

// The derivatives along the direction leaves, the last of which is time's.
Nodes directional_derivatives(Graph& graph, const Nodes& outputs, std::size_t dimension);
// How far each output can move if every variable, and time, moves by at most its direction leaf.
Nodes sensitivities(Graph& graph, const Nodes& outputs, std::size_t dimension);

// The same terms, with 0 for a value that is infinite or NaN.
Nodes finite_or_zero(Graph& graph, Nodes terms);

// Row by row.
Nodes jacobian(Graph& graph, const Nodes& outputs, std::size_t dimension);
Node trace(Graph& graph, const Nodes& matrix, std::size_t dimension);
// By cofactors, so only for a few dimensions.
Node determinant(Graph& graph, const Nodes& matrix, std::size_t dimension);

}  // namespace dynscan
