// Chooses between the two symplectic methods of kernels/flow/symplectic.hpp.
#pragma once

#include "model/system.hpp"

namespace dynscan {

// Parts the variables into positions and momenta, so that no rate needs a variable of its own kind and only
// the momenta's need the time. Returns whether each is a momentum, or nothing if there is no such parting.
std::vector<bool> find_momenta(const System& system);

}  // namespace dynscan
