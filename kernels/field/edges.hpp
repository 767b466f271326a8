// The names that the host and a field's kernel share.
#pragma once

namespace dyn {

// What lies beyond an end of an axis.
enum Edge {
  edge_periodic,
  edge_mirror,    // a lattice's reflection: x[-1] is x[0]
  edge_constant,  // a lattice's fixed value
  edge_even,      // a PDE's reflection about its end site: u[-1] is u[1]. Its equations add any tilt.
  edge_odd,       // a PDE's end site is held: u[-1] is 2 u[0] - u[1]
};

// What a site's functions can be given.
enum LeafKind {
  leaf_value,       // of a variable, here or at a neighbour
  leaf_coordinate,  // the site's index along an axis, or a neighbour's along one with mirrors
  leaf_mean,        // of a term, over all sites
  leaf_pattern,     // the value that a given array has here
  leaf_parity,      // of the partition into blocks
  // Only in a network's sum. The index of the first two is that of one of the node's own leaves.
  leaf_partner,      // that leaf's value at the node that the sum has reached
  leaf_by_distance,  // its value at i - j; those below 0 lie in the array before
  leaf_weight,       // the pair's entry of a coupling
  leaf_running,      // the sum so far
  // Only in a start.
  leaf_rank,  // the site's place in a random order of all sites; the index tells which order
  // Only in what an agent computes. The last two are replaced before a kernel is made.
  leaf_own_value,  // one that the agent carries
  leaf_number,     // of the agent
  leaf_draw,       // a uniform random number
  leaf_pinned,     // the leaf `index` at the agent's site, wherever the term is moved
  leaf_step,       // of a move, along an axis
};

// What a network's leaf_mean stands for.
enum GatheredKind {
  gathered_mean,   // of a term, over all nodes
  gathered_total,  // the same, not divided
  gathered_value,  // a term at each node
  gathered_sum,    // at each node, of a term of pairs
};

// What a bit-sliced rule can be given.
enum GroupKind { group_cell, group_neumann, group_moore };

}  // namespace dyn
