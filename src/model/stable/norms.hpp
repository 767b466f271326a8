// Products that divide by a norm, such as a drag of speed^2 in the direction u/speed. At rest they are 0/0.
#pragma once

#include "model/stable/removable.hpp"

namespace dynscan {

// The terms of which `node` is the norm, as sqrt(u^2 + w^2), hypot(u, w) or abs(u); none if it is no norm.
Nodes components_of(const Graph& graph, Node node);

// For a product that divides by `norm`, if it tends to 0 with the norm all the same.
std::optional<StableForm> form_at_rest(Graph& graph, Algebra& algebra, Node node, Node norm,
                                       const Algebra::Image& image);

}  // namespace dynscan
