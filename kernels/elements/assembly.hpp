// The residual and the Jacobian of the weak form. Each item stores its own share, and each unknown then
// adds up the shares of its items in a fixed order, so there are no atomic operations.
#pragma once

#include "kernels/elements/cell.hpp"

namespace dyn {

template <class System>
struct Assembly {
  using Mesh = MeshOf<System>;
  using Leaves = Real[System::leaves];
  static constexpr int variables = Mesh::variables, space = Mesh::space, nodes = Mesh::cell_nodes;

  const Context<System>& context;
  FieldTeam<System>& team;
  double* work;
  Scaling<space> box;
  // Of the stage that is being solved.
  double stage_time = 0;
  double shift = 0;

  DYN_INLINE Assembly(const Context<System>& here, FieldTeam<System>& threads, double* memory)
      : context(here), team(threads), work(memory) {
    Real ends[2 * space];
    System::box(context.constant, nullptr, moment(0), ends);
    DYN_UNROLL
    for (int a = 0; a < space; ++a) {
      box.origin[a] = ends[2 * a];
      box.length[a] = ends[2 * a + 1];
    }
  }

  DYN_INLINE double* work_array(WorkArray which) const { return work + Mesh::layout().offset[which]; }
  DYN_INLINE Moment moment(double time) const { return {Wide(time), 0, context.point}; }

  // Calls visit(item) for the first of each vector of lanes.
  template <bool Faces = false, class F>
  DYN_INLINE void each_item(F&& visit) const {
    const MeshLayout& layout = Mesh::layout();
    const u32 first = Faces ? layout.first_face : 0;
    share(team, vectors_for((Faces ? layout.items : layout.cells) - first),
          [&](u32 i) { visit(first + i * lane_count); });
  }

  // Adds up the shares of a place's items, which have `Width` of them for each node.
  template <int Width>
  static DYN_INLINE void add_shares(const double* shares, u32 place, double (&sums)[Width], u32 items = ~0U) {
    const u32* starts = Mesh::table(table_incidence_starts);
    fill(sums, 0.0);
    for (u32 k = starts[place], end = starts[place + 1]; k < end; ++k) {
      const u32 incidence = Mesh::table(table_incidences)[k];
      if (incidence / incidence_radix >= items) break;
      const double* own = shares + item_slot(incidence / incidence_radix, nodes * Width) +
                          incidence % incidence_radix * Width * strip_items;
      DYN_UNROLL
      for (int i = 0; i < Width; ++i) sums[i] += own[i * strip_items];
    }
  }

  // Of the state. A held value has none. Returns whether it is finite, and synchronises.
  DYN_INLINE bool take_residual() const {
    item_residuals<false>();
    if constexpr (System::has_faces) item_residuals<true>();
    return collect<variables>(work_array(work_residual));
  }

  // The items' matrices, and the row sums. Returns whether they are finite, and synchronises.
  DYN_INLINE bool take_jacobian() const {
    item_jacobians<false>();
    if constexpr (System::has_faces) item_jacobians<true>();
    return collect<variables * variables>(work_array(work_row_sums));
  }

 private:
  // A face has no use for the gradient of a test function, nor for second derivatives.
  template <bool Faces>
  static constexpr int tests = Faces ? 1 : 1 + space;
  template <bool Faces>
  static constexpr int jet = Faces ? 1 + space : System::jet;
  template <bool Faces>
  using Item = Cell<System, jet<Faces>>;

  template <int Width>
  DYN_PHASE bool collect(double* totals) const {
    team.sync();
    const double* shares = work_array(work_item_vectors);
    const double* held = Mesh::template table<double>(table_held);
    bool finite = true;
    share(team, Mesh::layout().places, [&](u32 place) {
      double sums[Width];
      add_shares(shares, place, sums);
      const u32 node = Mesh::table(table_place_nodes)[place];
      DYN_UNROLL
      for (int i = 0; i < Width; ++i) {
        const double total = held[i / (Width / variables) * Mesh::pitch() + node] != 0 ? 0 : sums[i];
        totals[u64{place} * Width + i] = total;
        finite = finite & (scalar::abs(total) < infinity());
      }
    });
    team.sync();
    return !team.any(!finite);
  }

  // Calls visit(leaves, weight) at each point of quadrature. A face lies opposite its cell's last corner.
  template <bool Faces, class F>
  DYN_INLINE void integrate(Item<Faces>& cell, u32 item, F&& visit) const {
    constexpr PointLeaves leaf = Mesh::leaf();
    typename Item<Faces>::Values values, bases;
    cell.read(work, values);
    if constexpr (!System::steady && !Faces) cell.read(work_array(work_base), bases);
    const Real rate_factor = shift;
    Mesh::each_point(Faces ? rule_of_faces : rule_of_cells, [&](u32 point) {
      typename Item<Faces>::Barycentric at;
      Real weight = cell.point_of_rule(point, at);
      cell.move_to(at);
      weight = weight * cell.stretch;
      Leaves x;
      cell.describe(values, x);
      if constexpr (Faces) {
        const Real steepness = sqrt(dot(cell.slope[space], cell.slope[space]));
        weight = weight * steepness;
        DYN_UNROLL
        for (int a = 0; a < space; ++a) x[leaf.normal(a)] = -cell.slope[space][a] / steepness;
        x[leaf.condition()] = load(Mesh::template table<double>(table_conditions) + item);
      } else if constexpr (!System::steady) {
        x[leaf.shift()] = rate_factor;
        DYN_UNROLL
        for (int v = 0; v < variables; ++v) x[leaf.base(v)] = cell.interpolate(bases[v], 0);
      }
      visit(x, weight);
    });
  }

  template <bool Faces>
  DYN_PHASE void item_residuals() const {
    const Moment at = moment(stage_time);
    double* shares = work_array(work_item_vectors);
    each_item<Faces>([&](u32 item) {
      Item<Faces> cell(box, item);
      Real sums[nodes][variables];
      unrolled<nodes>([&](auto n) { fill(sums[n.value], Real(0)); });
      integrate<Faces>(cell, item, [&](const Leaves& x, const Real& weight) {
        Real form[variables * tests<Faces>];
        if constexpr (Faces) {
          System::face_form(context.constant, x, at, form);
        } else {
          System::cell_form(context.constant, x, at, form);
        }
        unrolled<variables * tests<Faces>>([&](auto k) {
          constexpr int v = decltype(k)::value / tests<Faces>, test = decltype(k)::value % tests<Faces>;
          const Real factor = weight * form[k.value];
          DYN_UNROLL
          for (int n = 0; n < nodes; ++n) sums[n][v] = fma(factor, cell.basis[n][test], sums[n][v]);
        });
      });
      double* own = shares + item_slot(item, Mesh::cell_unknowns);
      unrolled<Mesh::cell_unknowns>([&](auto i) {
        store(sums[i.value / variables][i.value % variables], own + i.value * strip_items);
      });
    });
  }

  // Where an item's matrix has the change of the equation (node i, variable v) with the value (j, w).
  static DYN_INLINE constexpr u32 entry(int i, int v, int j, int w) {
    return ((j * variables + w) * Mesh::cell_unknowns + i * variables + v) * strip_items;
  }

  template <bool Faces>
  static constexpr int slope_index(int v, int test, int w, int part) {
    return ((v * tests<Faces> + test) * variables + w) * jet<Faces> + part;
  }
  template <bool Faces>
  static constexpr bool has_slope(int index) {
    return (Faces ? System::face_pattern(index) : System::cell_pattern(index)) != 0;
  }
  // Whether the factor of a test function's part changes with variable w at all. For -1, that of any part.
  template <bool Faces>
  static constexpr bool depends(int v, int test, int w) {
    bool found = false;
    for (int t = 0; t < tests<Faces>; ++t) {
      for (int part = 0; part < jet<Faces> && (test < 0 || t == test); ++part)
        found = found || has_slope<Faces>(slope_index<Faces>(v, t, w, part));
    }
    return found;
  }

  // Adds one point's share to the block of the equations of variable V and the values of W.
  template <bool Faces, int V, int W>
  static DYN_INLINE void add_block(const Item<Faces>& cell, const Real* slopes, const Real& weight,
                                   double* matrix) {
    DYN_ROLLED
    for (int j = 0; j < nodes; ++j) {
      Real column[nodes];
      DYN_UNROLL
      for (int i = 0; i < nodes; ++i) column[i] = load(matrix + entry(i, V, j, W));
      unrolled<tests<Faces>>([&](auto number) {
        constexpr int test = decltype(number)::value;
        if constexpr (depends<Faces>(V, test, W)) {
          Real change = Real(0);
          unrolled<jet<Faces>>([&](auto part) {
            constexpr int index = slope_index<Faces>(V, test, W, decltype(part)::value);
            if constexpr (has_slope<Faces>(index))
              change = fma(slopes[index] * weight, cell.basis[j][part.value], change);
          });
          DYN_UNROLL
          for (int i = 0; i < nodes; ++i) column[i] = fma(change, cell.basis[i][test], column[i]);
        }
      });
      DYN_UNROLL
      for (int i = 0; i < nodes; ++i) store(column[i], matrix + entry(i, V, j, W));
    }
  }

  template <bool Faces>
  DYN_PHASE void item_jacobians() const {
    constexpr int entries = Mesh::cell_unknowns * Mesh::cell_unknowns;
    const Moment at = moment(stage_time);
    double* matrices = work_array(work_item_matrices);
    each_item<Faces>([&](u32 item) {
      Item<Faces> cell(box, item);
      double* matrix = matrices + item_slot(item, entries);
      for (int i = 0; i < entries; ++i) store(Real(0), matrix + i * strip_items);
      integrate<Faces>(cell, item, [&](const Leaves& x, const Real& weight) {
        Real slopes[slope_index<Faces>(variables, 0, 0, 0)];
        if constexpr (Faces) {
          System::face_slopes(context.constant, x, at, slopes);
        } else {
          System::cell_slopes(context.constant, x, at, slopes);
        }
        unrolled<variables * variables>([&](auto pair) {
          constexpr int v = decltype(pair)::value / variables, w = decltype(pair)::value % variables;
          if constexpr (depends<Faces>(v, -1, w)) add_block<Faces, v, w>(cell, slopes, weight, matrix);
        });
      });
      finish_rows(cell, item, matrix);
    });
  }

  // The equation of a held value says that it does not change. The others get their sums.
  template <class AnyItem>
  DYN_INLINE void finish_rows(const AnyItem& cell, u32 item, double* matrix) const {
    double* shares = work_array(work_item_vectors) + item_slot(item, Mesh::cell_unknowns * variables);
    DYN_ROLLED
    for (int row = 0; row < Mesh::cell_unknowns; ++row) {
      const int i = row / variables, v = row % variables;
      const Mask held = cell.at_node(Mesh::template table<double>(table_held), v, i) != Real(0);
      DYN_ROLLED
      for (int w = 0; w < variables; ++w) {
        Real sum = Real(0);
        DYN_UNROLL
        for (int j = 0; j < nodes; ++j) sum = sum + abs(load(matrix + entry(i, v, j, w)));
        store(sum, shares + (row * variables + w) * strip_items);
        for (int j = 0; j < nodes && any(held); ++j) {
          double* own = matrix + entry(i, v, j, w);
          store(select(held, Real(i == j && v == w ? 1 : 0), load(own)), own);
        }
      }
    }
  }
};

}  // namespace dyn
