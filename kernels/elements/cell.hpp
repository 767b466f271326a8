// A triangle or a tetrahedron in each lane, with Lagrange's basis of first or second order.
#pragma once

#include "kernels/elements/mesh.hpp"

namespace dyn {

// Scales the mesh's coordinates, so that a box's ends can be scanned.
template <int Space>
struct Scaling {
  Real origin[Space];
  Real length[Space];

  DYN_INLINE Real position(const Real& coordinate, int axis) const {
    return fma(coordinate, length[axis], origin[axis]);
  }
};

// `Jet` is how much of the basis functions' jets is wanted.
template <class System, int Jet = MeshOf<System>::leaf().first_order()>
struct Cell {
  using Mesh = MeshOf<System>;
  static constexpr int space = Mesh::space, corners = Mesh::corners, nodes = Mesh::cell_nodes;
  static constexpr int shaping_nodes = System::curved ? nodes : corners;
  using Barycentric = Real[corners];
  using Values = Real[Mesh::variables][nodes];

  Real position[shaping_nodes][space];
  // These are for the point that move_to() was given.
  Real place[space];
  Real slope[corners][space];  // the gradients of the barycentric coordinates
  Real stretch;                // of volumes, from the unit cell
  Real basis[nodes][Jet];

  // The lanes take the items from `item` on, or all the same one if `spread` is 0.
  DYN_INLINE Cell(const Scaling<space>& box, u32 item, int spread = 1)
      : indices_(Mesh::table(table_item_nodes) + item_slot(item, nodes)), spread_(spread) {
    const double* coordinates = Mesh::template table<double>(table_coordinates);
    DYN_UNROLL
    for (int n = 0; n < shaping_nodes; ++n) {
      DYN_UNROLL
      for (int a = 0; a < space; ++a) position[n][a] = box.position(at_node(coordinates, a, n), a);
    }
    Real edges[space][space];
    DYN_UNROLL
    for (int k = 0; k < space; ++k) {
      DYN_UNROLL
      for (int a = 0; a < space; ++a) edges[k][a] = position[k + 1][a] - position[0][a];
    }
    set_slopes(edges);
  }

  // From one of several arrays with a value for each node.
  DYN_INLINE Real at_node(const double* arrays, int which, int node) const {
    const double* array = arrays + u64{Mesh::pitch()} * which;
    return gather<Real>([&](int i) { return array[indices_[node * strip_items + i * spread_]]; });
  }
  DYN_INLINE void read(const double* arrays, Values& values) const {
    DYN_UNROLL
    for (int v = 0; v < Mesh::variables; ++v) {
      DYN_UNROLL
      for (int n = 0; n < nodes; ++n) values[v][n] = at_node(arrays, v, n);
    }
  }

  // The corners between which a node lies; for a corner, itself twice. See `edge_corners` on the host.
  static DYN_INLINE constexpr int end_of(int node, int which) {
    const int edge = node - corners;
    return edge < 0 ? node : which == 0 ? edge % 3 : edge < 3 ? (edge + 1) % 3 : 3;
  }

  DYN_INLINE void move_to(const Barycentric& at) {
    if constexpr (System::curved) bend(at);
    DYN_UNROLL
    for (int n = 0; n < nodes; ++n) {
      const int i = end_of(n, 0), j = end_of(n, 1);
      basis[n][0] = nodes == corners ? at[i]
                    : i == j         ? at[i] * fma(Real(2), at[i], Real(-1))
                                     : Real(4) * at[i] * at[j];
      DYN_UNROLL
      for (int a = 0; a < space; ++a) {
        basis[n][1 + a] = nodes == corners ? slope[i][a]
                          : i == j         ? rise(at, n, i) * slope[i][a]
                                           : fma(rise(at, n, i), slope[i][a], rise(at, n, j) * slope[j][a]);
      }
    }
    DYN_UNROLL
    for (int a = 0; a < space; ++a) {
      place[a] = Real(0);
      DYN_UNROLL
      for (int n = 0; n < shaping_nodes; ++n)
        place[a] = fma(System::curved ? basis[n][0] : at[n % corners], position[n][a], place[a]);
    }
    if constexpr (Jet > corners) set_second_derivatives();
  }

  // A part of the jet of the function with these values at the nodes. Derivatives are taken of differences,
  // so that a large constant adds no rounding errors to them.
  DYN_INLINE Real interpolate(const Real (&values)[nodes], int part) const {
    Real sum = part == 0 ? values[0] : Real(0);
    DYN_UNROLL
    for (int n = 1; n < nodes; ++n) sum = fma(values[n] - values[0], basis[n][part], sum);
    return sum;
  }

  // The leaves that the cell knows.
  DYN_INLINE void describe(const Values& values, Real* x) const {
    constexpr PointLeaves leaf = Mesh::leaf();
    DYN_UNROLL
    for (int v = 0; v < Mesh::variables; ++v) {
      DYN_UNROLL
      for (int part = 0; part < Jet; ++part) x[leaf.jet(v, part)] = interpolate(values[v], part);
    }
    DYN_UNROLL
    for (int a = 0; a < space; ++a) {
      x[leaf.position(a)] = place[a];
      DYN_UNROLL
      for (int k = 0; k < corners; ++k) x[leaf.slope(k, a)] = slope[k][a];
    }
  }

  // Gives the place of a point of quadrature, and returns its weight in the unit cell.
  static DYN_INLINE double point_of_rule(u32 point, Barycentric& at) {
    const double* entry = Mesh::template table<double>(table_rules) + point * (corners + 1);
    DYN_UNROLL
    for (int k = 0; k < corners; ++k) at[k] = entry[k];
    return entry[corners];
  }

  // One step of Newton's method towards the barycentric coordinates of `target`, from those of `from`.
  // It is exact in a straight cell.
  DYN_INLINE void approach(const Real* target, const Real* from, Barycentric& at) const {
    DYN_UNROLL
    for (int k = 0; k < corners; ++k) {
      DYN_UNROLL
      for (int a = 0; a < space; ++a) at[k] = fma(slope[k][a], target[a] - from[a], at[k]);
    }
  }

 private:
  const u32* indices_;
  int spread_;

  // The derivative of a quadratic basis function by a barycentric coordinate of its own.
  static DYN_INLINE Real rise(const Barycentric& at, int node, int corner) {
    const int i = end_of(node, 0), j = end_of(node, 1);
    return i == j ? fma(Real(4), at[i], Real(-1)) : Real(4) * at[i + j - corner];
  }

  // `edges[k]` is the change of position with the barycentric coordinate k + 1, at the cost of the first.
  DYN_INLINE void set_slopes(const Real (&edges)[space][space]) {
    Real cofactor[space][space];
    DYN_UNROLL
    for (int k = 0; k < space; ++k) {
      DYN_UNROLL
      for (int a = 0; a < space; ++a) {
        const int l = (k + 1) % space, m = (k + 2) % space, b = (a + 1) % space, c = (a + 2) % space;
        cofactor[k][a] = space == 3 ? edges[l][b] * edges[m][c] - edges[l][c] * edges[m][b]
                         : k == a   ? edges[l][b]
                                    : -edges[l][b];
      }
    }
    const Real determinant = dot(edges[0], cofactor[0]);
    const Real reciprocal = Real(1) / determinant;
    stretch = abs(determinant);
    fill(slope[0], Real(0));
    DYN_UNROLL
    for (int k = 0; k < space; ++k) {
      DYN_UNROLL
      for (int a = 0; a < space; ++a) {
        slope[k + 1][a] = cofactor[k][a] * reciprocal;
        slope[0][a] = slope[0][a] - slope[k + 1][a];
      }
    }
  }

  DYN_INLINE void bend(const Barycentric& at) {
    Real edges[space][space];
    DYN_UNROLL
    for (int a = 0; a < space; ++a) {
      Real change[corners];
      fill(change, Real(0));
      DYN_UNROLL
      for (int n = 1; n < nodes; ++n) {
        const int i = end_of(n, 0), j = end_of(n, 1);
        const Real offset = position[n][a] - position[0][a];
        change[i] = fma(rise(at, n, i), offset, change[i]);
        if (i != j) change[j] = fma(rise(at, n, j), offset, change[j]);
      }
      DYN_UNROLL
      for (int k = 0; k < space; ++k) edges[k][a] = change[k + 1] - change[0];
    }
    set_slopes(edges);
  }

  DYN_INLINE void set_second_derivatives() {
    DYN_UNROLL
    for (int b = 0; b < space; ++b) {
      DYN_UNROLL
      for (int a = 0; a <= b; ++a) {
        const int part = Mesh::leaf().second_part(a, b);
        DYN_UNROLL
        for (int n = 0; n < nodes; ++n) {
          const int i = end_of(n, 0), j = end_of(n, 1);
          basis[n][part] = Real(i == j ? 2 : 4) * fma(slope[i][a], slope[j][b], slope[j][a] * slope[i][b]);
        }
        if constexpr (System::curved) remove_curvature(part);
      }
    }
  }

  // The coordinates themselves have no second derivatives. What they seem to have is the cell's bend.
  DYN_INLINE void remove_curvature(int part) {
    Real seeming[space];
    DYN_UNROLL
    for (int a = 0; a < space; ++a) {
      Real coordinates[nodes];
      DYN_UNROLL
      for (int n = 0; n < nodes; ++n) coordinates[n] = position[n][a];
      seeming[a] = interpolate(coordinates, part);
    }
    DYN_UNROLL
    for (int n = 0; n < nodes; ++n) {
      DYN_UNROLL
      for (int a = 0; a < space; ++a) basis[n][part] = fma(-seeming[a], basis[n][1 + a], basis[n][part]);
    }
  }
};

}  // namespace dyn
