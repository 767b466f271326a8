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
};

// What a bit-sliced rule can be given.
enum GroupKind { group_cell, group_neumann, group_moore };

}  // namespace dyn
