// Defaults that have changed. An output stores its config with the defaults written in, so one from before a
// change holds a value where its unchanged YAML has none. It is still that YAML's scan.
//
// Only outputs of the first revision have these defaults. In a later one, the same value was the user's
// choice.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

// Where `wanted` leaves a setting to today's default and `stored` has the former one, gives `wanted` the
// stored value. Returns those settings, as in "orbit.atol = 1e-10".
Names adopt_former_defaults(const Scan& stored, Setting& wanted);

// The stored config, less the settings that have their former defaults.
Setting without_former_defaults(const Scan& stored);

}  // namespace dynscan
