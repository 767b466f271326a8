// What a field's stepper needs to know.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

// Fills `scan.plan.stepper`, once all expressions are read. `section` is what errors point at.
void plan_field(const Setting& section, Scan& scan);

// Tells the stepper the rule's table, and returns true, if the rule can be applied to words of bits.
bool plan_bit_slices(Scan& scan);

// For a PDE: equations that its differences answer wrongly, and corners of the scan where the domain is empty
// or the step is too long for RK4.
Names field_warnings(const Scan& scan);

}  // namespace dynscan
