// Rules for integrating over the unit triangle or tetrahedron.
#pragma once

#include <vector>

#include "kernels/elements/tables.hpp"

namespace dynscan {

// For each point, its dimension + 1 barycentric coordinates and then its weight. All weights are positive.
//
// A rule for cells or faces is exact for the product of two basis functions of that order. A face lies
// opposite the last corner. A rule for integrals is exact for the square of an interpolation error.
std::vector<double> quadrature_rule(dyn::QuadratureRule purpose, int dimension, int order);

}  // namespace dynscan
