// Which terms are polynomials in the state and in time.
#pragma once

#include "model/graph.hpp"

namespace dynscan {

// Up to this degree, a term cannot wiggle much faster than the interpolant of a step.
constexpr int most_tame_degree = 3;

// Whether its degree is at most `most`. The sides of a flow's switches count as constants.
bool is_polynomial(const Graph& graph, Node term, int most);

}  // namespace dynscan
