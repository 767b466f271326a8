// Terms of moderate size whose parts overflow: exp(x)/(1 + exp(x)), log(1 + exp(x)) and 1/(1 + k/x).
#pragma once

#include "model/stable/removable.hpp"

namespace dynscan {

// For a quotient or a logarithm. `image` gives the stable form of any term within it.
std::optional<StableForm> form_without_overflow(Graph& graph, Algebra& algebra, Node node,
                                                const Algebra::Image& image);

}  // namespace dynscan
