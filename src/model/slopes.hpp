// The derivatives of the built-in functions of one argument.
#pragma once

#include "model/graph.hpp"

namespace dynscan {

// The slope of `value`, which is the smooth function `op` of `a`.
Node slope_of(Graph& g, Op op, Node a, Node value);

}  // namespace dynscan
