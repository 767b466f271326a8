#include "config/read_history.hpp"

namespace dynscan {

void declare_delays_and_noises(Setting&, System&, Scope&) {}
void read_history(Setting&, System&, Scope&) {}

}  // namespace dynscan
