// A graph node written out again as an expression, for messages.
#pragma once

#include "model/system.hpp"

namespace dynscan {

// Defined terms are written out, and what lies deep within a long term is left as "...".
std::string term_text(const System& system, Node node);

}  // namespace dynscan
