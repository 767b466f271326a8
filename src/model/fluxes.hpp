// A PDE's conservative form with finite differences. div(...) turns a vector into the fluxes through the
// faces halfway between sites. What leaves one site through a face is, to the bit, what enters the next.
#pragma once

#include "model/differences.hpp"
#include "model/vectors.hpp"

namespace dynscan {

class Fluxes : public Vectors {
 public:
  Fluxes(FieldLeaves& leaves, Differences& differences)
      : Vectors(leaves.graph, leaves.field.rank, leaves.field.axes[leaves.field.first_axis()].name),
        leaves_(leaves),
        differences_(differences),
        field_(leaves.field) {}

  Node divergence(Node placeholder);

 private:
  Node outflow(const Vector& flux, int axis);
  Node through_next_face(const Vector& flux, int axis);
  Node through_end(const Vector& flux, int axis, int end);
  Node slope_at_end(Node potential, int axis, int end);
  Node at_next_face(Node term, int axis);
  Node conductance(Node factor, int axis);
  Node over_face(Node value, Node factor, int axis);
  bool jumps_along(Node term, int axis) const;
  Node with_index(Node term, int axis, Node index);
  Node wrapped(Node index, int axis);

  FieldLeaves& leaves_;
  Differences& differences_;
  Field& field_;
};

}  // namespace dynscan
