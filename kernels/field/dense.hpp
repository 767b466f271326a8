// A field with a number at each site. A lattice steps from one buffer to the other. A PDE has the state, two
// buffers for the stages of Runge-Kutta, and the sum of their slopes; with a pipeline, it steps as a lattice
// does.
#pragma once

#include "kernels/field/base.hpp"
#include "kernels/field/mean_field.hpp"
#include "kernels/field/pipeline.hpp"

// NOLINTBEGIN(bugprone-infinite-loop): it does not see that `n` comes from the base
namespace dyn {

template <class System>
struct DenseField : FieldBase<System, DenseField<System>> {
  using Base = FieldBase<System, DenseField>;
  using Base::context, Base::team, Base::clock, Base::n, Base::variables, Base::layers;
  using Grid = Sites<System>;
  using Leaves = typename Base::Leaves;
  using Cell = Scalar;
  static constexpr bool counts_bits = false;
  static constexpr u32 array_cells = Grid::padded;
  static constexpr u32 state_cells = layers * variables * array_cells;
  static constexpr bool pipelined = Tiles<System>::depth != 0;
  static constexpr bool alternates = !System::continuous || pipelined;
  static constexpr u32 buffers = alternates ? 2 : 4;

  Cell* cells;
  u32 present = 0;  // the buffer
  Either<pipelined, WindowMemory<System>, Absent> window_memory;

  DYN_INLINE DenseField(const Context<System>& here, FieldTeam<System>& threads, double* room, Cell* memory)
      : Base(here, threads, room), cells(memory) {}

  DYN_INLINE Cell* array_in(u32 buffer, int layer, int variable) const {
    return cells + (u64{buffer} * state_cells + (layer * variables + variable) * array_cells);
  }
  DYN_INLINE Cell* array(int layer, int variable) const {
    return array_in(alternates ? present : 0, layer, variable);
  }
  // A network's own arrays follow the buffers.
  DYN_INLINE Cell* gathered_cells() const { return cells + u64{buffers} * state_cells; }

  template <int D0, int D1, int D2>
  static DYN_INLINE Real read(const Cell* array, const Site& site, Scalar beyond) {
    if constexpr (D0 == 0 && D1 == 0 && D2 == 0) {
      return load(array + site.offset);
    } else if constexpr (DYN_GPU) {
      return read_one<D0, D1, D2>(array, site.at[0], site.at[1], site.at[2], beyond);
    } else {
      const Neighbour plane = Grid::template step<0, D0>(site.at[0]);
      const Neighbour row = Grid::template step<1, D1>(site.at[1]);
      const int column = site.at[2] + D2;
      const bool inside = D2 == 0 || (D2 < 0 ? column >= 0 : column + lane_count <= Grid::columns);
      if (__builtin_expect(inside && !plane.outside && !row.outside, 1))
        return load(array + Grid::offset_of(plane.index, row.index, 0) + column);
      return read_at_edge<D0, D1, D2>(array, site.at[0], site.at[1], site.at[2], beyond);
    }
  }

  DYN_INLINE void start() {
    Grid::each(team, [&](const Site& site) {
      Real values[variables];
      this->initial_values(site, values);
      unrolled<variables>([&](auto v) { store(values[v.value], array(0, v.value) + site.offset); });
    });
    team.sync();
  }

  // The state comes from the point before in a carried sweep, whose boundary may have had other values.
  DYN_INLINE void take_over() {
    if constexpr (System::held_values_vary) hold(0, clock.time(0));
  }

  DYN_INLINE bool bounded() {
    return !this->anywhere([&](const Site& site) {
      Mask within = all_lanes();
      unrolled<variables>([&](auto v) {
        within = both(within, abs(load(array(0, v.value) + site.offset)) <= Real(System::bound()));
      });
      return !within;
    });
  }

  // Up to step `end`, for the first `used` layers.
  DYN_INLINE void advance(u64 end, int used) {
    if constexpr (System::continuous) {
      const double last = clock.last_step();
      const bool cut = end == clock.steps && clock.ends_short();
      DYN_ROLLED
      while (n < end) {
        const bool shorter = cut && n + 1 == end;
        const u64 stop = cut && !shorter ? end - 1 : end;
        if constexpr (pipelined) {
          Pipeline<DenseField>::advance(*this, stop, used, shorter ? last : clock.dt);
        } else if (layers > 1 && used > 1) {
          integrate<layers>(stop, shorter ? last : clock.dt);
        } else {
          integrate<1>(stop, shorter ? last : clock.dt);
        }
      }
    } else if constexpr (pipelined) {
      Pipeline<DenseField>::advance(*this, end, used, 1);
    } else {
      DYN_ROLLED
      for (; n < end; ++n) {
        if constexpr (System::has_site_rule) iterate(used);
        if constexpr (System::has_block_rule) apply_blocks();
      }
    }
  }

  // Gives those of a PDE's values that the boundary holds at a site their values at a time.
  DYN_INLINE void hold_site(const Site& site, double time, Real (&values)[variables]) const {
    if (!Grid::touches_end(site)) return;
    Leaves x;
    unrolled<System::leaves>([&](auto leaf) {
      constexpr int j = decltype(leaf)::value;
      if constexpr (j < System::dimension) {
        x[j] = values[j];
      } else if constexpr (System::leaf_kind(j) == leaf_coordinate) {
        x[j] = this->template other_leaf<j>(site, 0);
      }
    });
    typename Base::Now now;
    System::held_state(context.constant, x, now.of(*this, site, time), values);
  }

 private:
  template <int D0, int D1, int D2>
  static DYN_INLINE Scalar read_one(const Cell* array, int i, int j, int k, Scalar beyond) {
    const Neighbour plane = Grid::template step<0, D0>(i);
    const Neighbour row = Grid::template step<1, D1>(j);
    const Neighbour column = Grid::template step<2, D2>(k);
    const Scalar value = array[Grid::offset_of(plane.index, row.index, column.index)];
    if (!plane.outside && !row.outside && !column.outside) return value;
    if constexpr (System::continuous && D1 != 0 && D2 != 0) {
      // Beyond a corner of held edges, the mirror image is turned over about each of them in turn.
      if (row.outside && column.outside) {
        const auto at = [&](int in_row, int in_column) {
          return array[Grid::offset_of(0, in_row, in_column)];
        };
        return 2 * (2 * at(row.nearest, column.nearest) - at(row.nearest, column.index)) -
               (2 * at(row.index, column.nearest) - value);
      }
    }
    return System::continuous ? 2 * array[Grid::offset_of(plane.nearest, row.nearest, column.nearest)] - value
                              : beyond;
  }

#if !DYN_GPU
  template <int D0, int D1, int D2>
  static __attribute__((noinline, pure)) Real read_at_edge(const Cell* array, int i, int j, int k,
                                                           Scalar beyond) {
    return from_lanes([&](int index) {
      return read_one<D0, D1, D2>(array, i, j, smaller(k + index, Grid::columns - 1), beyond);
    });
  }
#else
  template <int, int, int>
  static Real read_at_edge(const Cell*, int, int, int, Scalar);
#endif

  // Gives the held sites of a PDE's buffer their values at a time. It synchronises.
  DYN_INLINE void hold(u32 buffer, double time) {
    Grid::each(team, [&](const Site& site) {
      if (!Grid::touches_end(site)) return;
      Real values[variables];
      unrolled<variables>(
          [&](auto v) { values[v.value] = load(array_in(buffer, 0, v.value) + site.offset); });
      hold_site(site, time, values);
      unrolled<variables>(
          [&](auto v) { store(values[v.value], array_in(buffer, 0, v.value) + site.offset); });
    });
    team.sync();
  }

  // Calls use(layer, variable, site, value) with what the equations give on a buffer. It synchronises.
  template <class F>
  DYN_INLINE void sweep(u32 buffer, int used, double time, F&& use) {
    this->template take_means<System::step_means>(
        used, time, [&](int layer, int variable) { return array_in(buffer, layer, variable); });
    Grid::each(team, [&](const Site& site) {
      Leaves x;
      this->gather(
          site, 0, [&](int variable) { return array_in(buffer, 0, variable); }, x);
      typename Base::Now now;
      Real out[1][variables];
      const Moment at = now.of(*this, site, time);
      System::step(context.constant, x, at, out[0]);
      unrolled<variables>([&](auto v) { use(0, v.value, site, out[0][v.value]); });
      if constexpr (layers > 1) {
        DYN_ROLLED
        for (int layer = 1; layer < used; ++layer) {
          Leaves change[1];
          this->gather(
              site, layer, [&](int variable) { return array_in(buffer, layer, variable); }, change[0]);
          System::template tangent<1>(context.constant, x, at, change, out);
          unrolled<variables>([&](auto v) { use(layer, v.value, site, out[0][v.value]); });
        }
      }
    });
    team.sync();
  }

  DYN_HOT_LOOP void iterate(int used) {
    sweep(present, used, static_cast<double>(n),
          [&](int layer, int variable, const Site& site, const Real& value) {
            store(value, array_in(1 - present, layer, variable) + site.offset);
          });
    present = 1 - present;
  }

  // A field that neither partition changes is stable.
  DYN_HOT_LOOP void apply_blocks() {
    int idle = 0;
    DYN_ROLLED
    for (u64 pass = 0; pass < System::block_passes() && idle < 2; ++pass, ++this->passes) {
      this->template take_means<System::block_means>();
      Mask changed = no_lanes();
      Grid::each(team, [&](const Site& site) {
        Leaves x;
        this->gather(
            site, 0, [&](int variable) { return array(0, variable); }, x);
        typename Base::Now now;
        Real out[variables];
        System::block_rule(context.constant, x, now.template of<true>(*this, site, static_cast<double>(n)),
                           out);
        unrolled<variables>([&](auto v) {
          changed = either(changed, both(Grid::valid(site), out[v.value] != x[v.value]));
          store(out[v.value], array_in(1 - present, 0, v.value) + site.offset);
        });
      });
      present = 1 - present;
      if (System::block_passes() > 2) {
        idle = team.any(any(changed)) ? 0 : idle + 1;
      } else {
        team.sync();
      }
    }
  }

  template <int Layers>
  DYN_HOT_LOOP void integrate(u64 end, double dt) {
    if constexpr (InRegisters<System, Layers>::fit) {
      InRegisters<System, Layers>::integrate(*this, end, dt);
    } else if constexpr (Layers == 1 && MeanField<System>::fits()) {
      MeanField<System>::integrate(*this, end, dt);
    } else {
      const StageSizes sizes(dt);
      DYN_ROLLED
      for (; n < end; ++n) {
        unrolled<4>([&](auto number) {
          constexpr int stage = decltype(number)::value;
          constexpr u32 from = stage == 0 ? 0 : 2 - stage % 2;
          constexpr u32 to = stage == 3 ? 0 : 1 + stage % 2;
          sweep(from, Layers, clock.time(n) + stage_node(stage) * dt,
                [&](int layer, int variable, const Site& site, const Real& slope) {
                  Cell* slopes = array_in(3, layer, variable) + site.offset;
                  Real sum = stage == 0 ? slope : load(slopes);
                  Real next =
                      take_stage<stage>(load(array_in(0, layer, variable) + site.offset), slope, sum, sizes);
                  if constexpr (stage < 3) store(sum, slopes);
                  if (stage == 3 && layer == 0 && System::is_angle(variable)) this->wrap(next, variable);
                  store(next, array_in(to, layer, variable) + site.offset);
                });
          // Each stage sees the boundary of its own time, as it does any forcing, which keeps the method's
          // order.
          if constexpr (System::held_values_move)
            hold(to, stage == 3 ? clock.time(n + 1) : clock.time(n) + stage_node(stage + 1) * dt);
        });
      }
    }
  }
};

}  // namespace dyn
// NOLINTEND(bugprone-infinite-loop)
