// What white noises add to the planning of an ODE.
#pragma once

#include "kinds/kinds.hpp"

namespace dynscan {

// Reads orbit.calculus once the method is known, and makes the equations those that the method is to step.
void read_calculus(Setting& orbit, System& system);

// An orbit that is looked at only after each step overlooks some of its passages through a zero of `term`.
// Moving the zero towards the orbit by this much makes up for that; no_node if no noise moves the term.
Node allowance_for_steps(System& system, Node term);

// Call it when all other keys are set. Errors point at `section`.
void plan_noise(const Setting& section, Scan& scan);

}  // namespace dynscan
