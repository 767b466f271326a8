// What the host tells a kernel of finite elements. Both sides compile this header.
//
// Nothing about the mesh is in the kernel's text: its sizes and its connections are tables on the device,
// which all points of the scan share. An *item* is a cell, or a cell's face on which a boundary condition
// gives a flux. A *place* is a node's position in the order of elimination, and an *unknown* is one variable
// at one place: place * variables + variable.
#pragma once

#include "kernels/keys.hpp"

namespace dyn {

struct ElementKeys {
  DYN_KEY(Size, space);  // 2 or 3 dimensions
  DYN_KEY(Size, element_order);
  DYN_KEY(Flag, curved);     // the nodes on a cell's edges bend it
  DYN_KEY(StartTerms, box);  // for each axis, the origin and the length that scale the mesh's coordinates
  DYN_KEY(Count, nodes);
  DYN_KEY(Data, mesh_table);  // one for each MeshTable

  // The weak form, inside a cell and on a face. For each variable, it gives the factors of a test function
  // and of that function's gradient. Its slopes are their derivatives by each variable's jet, row by row.
  DYN_KEY(Size, jet);  // how much of a jet the weak form reads
  DYN_KEY(Terms, cell_form);
  DYN_KEY(Terms, cell_slopes);
  DYN_KEY(Sizes, cell_pattern);  // 1 for each slope that is not always 0
  DYN_KEY(Flag, has_faces);
  DYN_KEY(Terms, face_form);
  DYN_KEY(Terms, face_slopes);
  DYN_KEY(Sizes, face_pattern);
  DYN_KEY(Flag, constant_slopes);    // they change neither with the field nor with time
  DYN_KEY(StartTerms, held_values);  // each variable's, under the condition that the leaves name

  DYN_KEY(Sizes, mean_leaf);       // where each mean lies among the leaves
  DYN_KEY(Flag, nodal_gradients);  // an analysis reads gradients at the nodes

  DYN_KEY(Flag, steady);
  DYN_KEY(Flag, implicit_euler);
  DYN_KEY(Number, tolerance);  // of Newton's method
  DYN_KEY(Count, iterations);
};

// The leaves that generated functions are given at a point of the domain. A variable's *jet* is its value,
// its gradient, and then its second derivatives xx, xy, yy, xz, yz and zz.
struct PointLeaves {
  int variables;
  int space;

  constexpr int first_order() const { return 1 + space; }
  constexpr int second_order() const { return first_order() + space * (space + 1) / 2; }
  constexpr int second_part(int a, int b) const {
    return first_order() + (a < b ? b * (b + 1) / 2 + a : a * (a + 1) / 2 + b);
  }

  constexpr int jet(int variable, int part) const {
    return part == 0 ? variable : variables + variable * (second_order() - 1) + part - 1;
  }
  constexpr int position(int axis) const { return variables * second_order() + axis; }
  // In an implicit stage, a variable's rate is shift * (value - base).
  constexpr int base(int variable) const { return position(space) + variable; }
  constexpr int shift() const { return base(variables); }
  constexpr int condition() const { return shift() + 1; }  // on the boundary: its number, from 1
  constexpr int normal(int axis) const { return condition() + 1 + axis; }
  // The gradient of the barycentric coordinate that belongs to a corner.
  constexpr int slope(int corner, int axis) const { return normal(space) + corner * space + axis; }
  constexpr int count() const { return slope(space + 1, 0); }
};

// What items have for each of their nodes is stored in strips of this many items, entry by entry.
constexpr u32 strip_items = 32;
DYN_INLINE constexpr u64 item_slot(u32 item, u32 entries) {
  return u64{item / strip_items} * strip_items * entries + item % strip_items;
}

// An incidence is a node's item, times this, plus which of that item's nodes it is.
constexpr u32 incidence_radix = 16;

// A front's pivots are eliminated up to this many at a time, and its lines are padded to a multiple of it.
constexpr u32 panel_width = 8;
DYN_INLINE constexpr u32 front_pitch(u32 size) {
  return (size + panel_width - 1) / panel_width * panel_width;
}

// A panel holds whole nodes, so that a variable's pivot can come from another's equation.
DYN_INLINE constexpr u32 panel_nodes(u32 variables) { return panel_width / variables; }

constexpr u32 no_front = ~0U;

// One dense matrix of the multifrontal method. Its unknowns are its pivots, and then the *rest*, which it
// shares with other parts of the mesh. Offsets count doubles in a point's working memory.
struct Front {
  u32 size;
  u32 pivots;
  u32 first_pivot;
  u32 rest;  // where its entries begin in table_rest_unknowns and table_rest_in_parent
  u32 children[2];
  u32 first_item, items;  // of a front without children, in table_front_items
  u32 vectors;            // two, for solving
  u32 on_stack;           // its matrix lies in the stack of the squad that works on it
  u64 matrix;
  u64 factors;
};

enum MeshTable {
  table_layout,
  table_coordinates,  // doubles, axis by axis
  table_held,         // doubles, variable by variable: the condition that holds it at each node, or 0
  table_conditions,   // a double for each item
  table_rules,        // for each point of quadrature, its barycentric coordinates and its weight
  table_item_nodes,
  table_node_places,
  table_place_nodes,  // On a periodic box, nodes share places. This gives the first.
  table_incidence_starts,
  table_incidences,
  table_fronts,  // children first
  table_task_starts,
  table_rest_unknowns,
  table_rest_in_parent,
  table_front_items,
  table_item_in_front,  // for each of those, where its unknowns lie in the front
  mesh_tables
};

enum QuadratureRule { rule_of_cells, rule_of_faces, rule_of_integrals, quadrature_rules };

// The arrays in a point's working memory.
enum WorkArray {
  // For each variable and node.
  work_state,  // followed by each variable's size at the start of a solve
  work_previous,
  work_base,
  work_last_base,
  work_gradients,
  // For each unknown.
  work_residual,
  work_step,
  work_next_step,
  work_row_sums,  // of the Jacobian's magnitudes, over the columns of each variable
  // For each item.
  work_item_vectors,
  work_item_matrices,
  // For the fronts.
  work_factors,
  work_front_vectors,
  work_front_matrices,
  work_stacks,
  work_arrays
};

struct MeshLayout {
  u32 cells;
  u32 first_face, items;  // Faces begin with a strip.
  u32 places;
  u32 rule_starts[quadrature_rules + 1];
  // A *task* is a subtree of fronts, which one squad factors. The fronts above all tasks follow the last.
  u32 tasks;
  u32 fronts;
  u64 stack_size;
  u64 offset[work_arrays];
};

}  // namespace dyn
