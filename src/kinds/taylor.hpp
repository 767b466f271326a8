// What Taylor's method is told: the terms of an expression, each with the rule for its series.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

// The order at which a tolerance is met with the least work.
int taylor_order(double rtol);

// These give the SeriesKeys: for the equations, and for the rates of a tangent vector and of a volume. They
// fail at `blamed` if there are too many terms.
void plan_series(System& system, const Setting& blamed, KernelSettings& settings);
void plan_tangent_series(System& system, const Nodes& image, Node volume_change, const Setting& blamed,
                         KernelSettings& settings);

}  // namespace dynscan
