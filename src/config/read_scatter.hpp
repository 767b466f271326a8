// Starts that put exact numbers of things on distinct random sites.
#pragma once

#include "model/field_leaves.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// A number of things, which may use parameters and be scanned. It is rounded.
Node read_amount(Setting& amount, const Scan& scan, Graph& graph, Scope& scope);

// The largest value of such a term at the scan's corners, and where that is, as in " at n = 50".
std::pair<double, std::string> largest_amount(Node amount, const Scan& scan);

// A variable's initial value from {scatter: {VALUE: AMOUNT, ...}}. Each `order`, from 1 on, gives other
// sites.
Node read_scatter(Setting& start, int order, FieldLeaves& leaves, const Scan& scan, Scope& scope);

}  // namespace dynscan
