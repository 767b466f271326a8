// A field of finite elements, as FieldOrbit and the analyses of fields see it.
#pragma once

#include "kernels/elements/sampler.hpp"
#include "kernels/elements/stepping.hpp"

namespace dyn {

template <class System>
struct ElementField : ElementStepper<System> {
  using Base = ElementStepper<System>;
  using Base::context, Base::team, Base::work, Base::work_array, Base::box, Base::clock, Base::n;
  using Base::variables, Base::space, Base::nodes;
  using Mesh = MeshOf<System>;
  using Grid = Sites<System>;
  using Leaves = typename Base::Leaves;
  using Cell = double;
  static constexpr bool counts_bits = false;
  static constexpr int layers = 1;
  // A team that spans a GPU gets a thread for each.
  static constexpr u32 array_cells = 1 << 15;

  static DYN_INLINE u32 state_values() { return variables * Mesh::pitch() + strip_items; }
  static DYN_INLINE u64 work_bytes() {
    const MeshLayout& layout = Mesh::layout();
    return sizeof(double) * (layout.offset[work_stacks] + Frontal<System>::stacks() * layout.stack_size);
  }

  DYN_INLINE ElementField(const Context<System>& here, FieldTeam<System>& threads, double* room, Cell* memory)
      : Base(here, threads, memory), partial_(room) {
    fill(mean_, 0.0);
  }

  DYN_INLINE Cell* array(int /*layer*/, int variable) const { return work + variable * Mesh::pitch(); }

  DYN_INLINE void take_fixed_means() {}
  DYN_INLINE void start() {
    Grid::each(team, [&](const Site& site) {
      Leaves x;
      this->place_nodes(site, x);
      Real values[variables];
      at_nodes(site, x, DYN_FUNCTION(System::initial), values);
      unrolled<variables>([&](auto v) { store(values[v.value], array(0, v.value) + site.offset); });
    });
    team.sync();
    take_over();
  }
  DYN_INLINE void take_over() {
    this->hold(clock.time(0));
    unrolled<space>([&](auto a) {
      if (!(lane(box.length[a.value], 0) > 0)) this->fail(failure_undefined);
    });
  }

  DYN_INLINE bool bounded() {
    bool outside = false;
    this->each_value(
        [&](int, u32, u32 i) { outside = outside || !(scalar::abs(work[i]) <= System::bound()); });
    return !team.any(outside);
  }

  // Calls function(constants, leaves, moment, out) on the present state.
  template <class F>
  DYN_INLINE void evaluate(const Site& site, F&& function, Real* out) const {
    if (Grid::is_inner(site))
      return function(context.constant, static_cast<const InnerSite&>(site).leaves, now(), out);
    Leaves x;
    this->place_nodes(site, x);
    unrolled<variables>([&](auto v) {
      x[v.value] = load(array(0, v.value) + site.offset);
      for (int a = 0; a < space && System::nodal_gradients; ++a)
        x[Mesh::leaf().jet(v.value, 1 + a)] = load(gradient_array(v.value, a) + site.offset);
    });
    put_means(x);
    at_nodes(site, x, function, out);
  }

  // Analyses call it before they evaluate anything. An inner mean comes before the one that it is part of.
  template <u64 Wanted>
  DYN_INLINE void take_means() {
    if constexpr (System::nodal_gradients) recover_gradients();
    unrolled<System::means>([&](auto number) {
      constexpr int which = decltype(number)::value;
      if constexpr ((Wanted >> which & 1) != 0) {
        mean_[which] = sum([&](const Site& site) {
          Real terms[larger<int>(System::means, 1)];
          evaluate(site, DYN_FUNCTION(System::mean_terms), terms);
          return terms[which];
        });
      }
    });
  }

  // The mean of a term over the domain. These synchronise.
  template <class F>
  DYN_INLINE double sum(F&& term) {
    const double total = integral(term, rule_of_cells);
    return total / volume();
  }

  template <class F>
  DYN_INLINE double integral(F&& term, QuadratureRule rule = rule_of_integrals) {
    double* of_cells = work_array(work_item_vectors);
    this->each_item([&](u32 item) {
      Sampler<System> sampler(box, work, item, 1);
      put_means(sampler.leaves);
      Real total = Real(0);
      Mesh::each_point(rule, [&](u32 point) {
        const Real weight = sampler.move_to_point(point);
        total = fma(weight, term(sampler.site()), total);
      });
      store(total, of_cells + item);
    });
    return add_up(of_cells);
  }

  DYN_INLINE double largest(const Real& values) {
    double found = lane(values, 0);
    for (int i = 1; i < lane_count; ++i) found = larger(found, lane(values, i));
    return team.maximum(found);
  }

  template <class F>
  DYN_INLINE bool anywhere(F&& holds) {
    bool found = false;
    Grid::each(team, [&](const Site& site) { found = found || any(both(Grid::valid(site), holds(site))); });
    return team.any(found);
  }

  // Calls use(site) on all threads for the site at a position, unless that lies outside the domain by more
  // than `margin` of a cell. It synchronises.
  template <class F>
  DYN_INLINE void at_position(const Real* position, double margin, F&& use) {
    Sampler<System> sampler(box, work, nearest_cell(position), 0);
    put_means(sampler.leaves);
    if (sampler.move_to_position(position) >= -margin) use(sampler.site());
  }

 private:
  double* partial_;
  double mean_[larger<int>(System::means, 1)];
  double volume_ = 0;

  DYN_INLINE Moment now() const { return this->moment(clock.time(n)); }
  DYN_INLINE double* gradient_array(int variable, int axis) const {
    return work_array(work_gradients) + (variable * space + axis) * Mesh::pitch();
  }
  DYN_INLINE void put_means(Leaves& x) const {
    unrolled<System::means>([&](auto k) { x[System::mean_leaf(k.value)] = mean_[k.value]; });
  }

  // Each node draws random numbers of its own.
  template <class F>
  DYN_INLINE void at_nodes(const Site& site, const Leaves& x, F&& function, Real* out) const {
    u64 keys[lane_count];
    for (int i = 0; i < lane_count; ++i) keys[i] = context.point[0] * System::nodes() + site.offset + i;
    function(context.constant, x, Moment{Wide(clock.time(n)), n, keys}, out);
  }

  DYN_PHASE double volume() {
    if (volume_ == 0) volume_ = integral([](const Site&) { return Real(1); }, rule_of_cells);
    return volume_;
  }

  // A value for each cell, in an order that depends on the mesh alone.
  DYN_PHASE double add_up(const double* of_cells) const {
    const u32 cells = Mesh::layout().cells;
    team.sync();
    share(team, Grid::chunks, [&](u32 chunk) {
      double total = 0;
      for (u32 i = chunk; i < cells; i += Grid::chunks) total += of_cells[i];
      partial_[chunk] = total;
    });
    team.sync();
    double total = 0;
    for (u32 chunk = 0; chunk < Grid::chunks; ++chunk) total += partial_[chunk];
    team.sync();
    return total;
  }

  // A gradient jumps from cell to cell. A node gets the mean over its cells, weighted by their volumes.
  DYN_PHASE void recover_gradients() const {
    constexpr int width = variables * space + 1;
    double* shares = work_array(work_item_matrices);
    this->each_item([&](u32 item) {
      Sampler<System> sampler(box, work, item, 1);
      DYN_ROLLED
      for (int node = 0; node < nodes; ++node) {
        const Real volume = sampler.move_to_node(node);
        double* own = shares + item_slot(item, nodes * width) + node * width * strip_items;
        unrolled<width - 1>([&](auto i) {
          const Real slope = sampler.leaves[Mesh::leaf().jet(i.value / space, 1 + i.value % space)];
          store(volume * slope, own + i.value * strip_items);
        });
        store(volume, own + (width - 1) * strip_items);
      }
    });
    team.sync();
    share(team, Mesh::nodes(), [&](u32 node) {
      double sums[width];
      this->add_shares(shares, Mesh::table(table_node_places)[node], sums, Mesh::layout().cells);
      unrolled<width - 1>(
          [&](auto i) { gradient_array(0, i.value)[node] = sums[i.value] / sums[width - 1]; });
    });
    team.sync();
  }

  // The one in which the position lies deepest, and of several such the first.
  DYN_PHASE u32 nearest_cell(const Real* position) const {
    double deepest = -infinity();
    u32 found = 0;
    this->each_item([&](u32 item) {
      const Real depth = Sampler<System>::straight_depth(box, item, position);
      for_each_lane(both(depth > Real(deepest), among(item, 0, Mesh::layout().cells)), [&](int i) {
        if (lane(depth, i) <= deepest) return;
        deepest = lane(depth, i);
        found = item + i;
      });
    });
    const bool has_it = deepest == team.maximum(deepest);
    return static_cast<u32>(-team.maximum(has_it ? -static_cast<double>(found) : -infinity()));
  }
};

}  // namespace dyn
