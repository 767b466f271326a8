// What makes a PDE one of finite elements. It is a field of one axis, whose sites are the nodes of a mesh.
#pragma once

#include "kernels/elements/tables.hpp"
#include "model/elements/domain.hpp"
#include "model/field.hpp"

namespace dynscan {

// An equation in conservative form: the variable's rate is source + div(flux).
struct Balance {
  Node source = no_node;
  Nodes flux;
  Node inflow = no_node;  // the flux along the outward normal, under the condition that the leaves name
};

struct Elements {
  int dimension = 2;
  int order = 1;
  bool curved = false;
  bool is_box = false;
  Names coordinates;
  // For each coordinate, the origin and the length that turn the domain's mesh into the real one.
  Nodes origins, lengths;

  u64 nodes = 0;
  u64 cells = 0;
  // A box's is made when it is first asked for.
  std::function<std::shared_ptr<const Domain>()> domain;

  // One for each of the domain's regions. Where they overlap, a held value wins, and otherwise the later one.
  std::vector<Field::End> conditions;
  std::vector<bool> lets_flux_pass;
  Nodes held_values;  // for each variable, under the condition that the leaves name

  std::vector<Balance> balances;
  bool streamline_upwind = false;

  bool steady = false;
  bool implicit_euler = false;  // in place of the method of third order
  double tolerance = 0;
  u64 iterations = 0;
};

}  // namespace dynscan
