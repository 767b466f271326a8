// What lattices, PDEs and networks have in common.
#pragma once

#include "kinds/clock.hpp"

namespace dynscan {

void refuse_section(const OrbitRequest& request);

// plan_stepper() for either. With `sliced`, cells are bits and the rule works on whole words of them.
void plan_field(const Setting& section, bool sliced, Scan& scan);

struct NetworkNeeds {
  u64 arrays = 0;  // of gathered terms
  u64 pairs = 0;   // about how many one evaluation of the equations visits
};
NetworkNeeds plan_network(Scan& scan);

// Returns the work of a step, in updates of a site.
u64 plan_agents(Scan& scan);

// `cells` are those of one array, and `bytes` those of all buffers. Returns the most steps that a pipeline
// takes in one pass, which is a power of two.
u64 plan_team(u64 cells, u64 bytes, u64 pairs, bool sliced, Scan& scan);

// Tells the stepper the rule's table, and returns true, if the rule can be applied to words of bits.
bool plan_bit_slices(Scan& scan);

}  // namespace dynscan
