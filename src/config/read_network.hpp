// What a network adds to `system`.
#pragma once

#include "config/read_axes.hpp"
#include "model/network/network_terms.hpp"

namespace dynscan {

// A field of nodes: one that takes steps if the orbit has them, and else one that flows.
Kind network_kind(const Setting& section, const Setting* orbit);

// From here on, expressions know the network's terms.
NetworkTerms& read_nodes(Setting& section, Scan& scan, Scope& scope);

// Once the equations and recorded terms are read.
void complete_network(NetworkTerms& terms, System& system);

}  // namespace dynscan
