// Takes several sweeps in one pass over a field's memory: the four stages of a PDE's step, or some steps of a
// lattice. A block or a CPU thread moves along the slabs of a tile, a band at a time, and each sweep follows
// the one before as closely as the stencil allows. What lies between them stays in windows (windows.hpp).
// Margins are computed more than once, so that nobody has to wait for a neighbour.
#pragma once

#include "kernels/field/registers.hpp"
#include "kernels/field/windows.hpp"
#include "kernels/orbit/context.hpp"

namespace dyn {

template <class Field>
class Pipeline {
  using System = typename Field::System;
  using Cut = Tiles<System>;
  using Store = Windows<System>;
  using Cursor = typename Store::Cursor;
  using Leaves = typename Field::Leaves;
  using Now = typename Field::Now;
  static constexpr int variables = System::dimension;
  static constexpr int run = Cut::run;
  static constexpr int reach = Cut::reach(0);

 public:
  // Up to step `end`, for the first `used` layers. Each pass goes from the field's present buffer to the
  // other.
  static DYN_HOT_LOOP void advance(Field& field, u64 end, int used, double dt) {
    Scalar* memory = field.window_memory.data();
    DYN_ROLLED
    while (field.n < end) {
      const auto steps = static_cast<int>(System::continuous ? 1 : smaller<u64>(end - field.n, Cut::depth));
      Cut::each(field.team, [&](const Region& tile) DYN_INLINED {
        // Each group of tangent vectors needs the state's sweeps, and takes them again.
        int done = 0;
        DYN_ROLLED
        do {
          Pipeline(field, {memory, tile}, steps, done, used, dt).run_tile();
          done += Cut::layers - 1;
        } while (Cut::layers > 1 && done + 1 < used);
      });
      field.team.sync();
      field.present = 1 - field.present;
      field.n += steps;
    }
  }

 private:
  const Field& field_;
  const Store windows_;
  const Scalar* const from_;
  Scalar* const to_;
  const int sweeps_;
  const int skipped_;  // tangent vectors
  const int layers_;
  const double dt_;
  const double time_;
  const StageSizes sizes_;
  Real beyond_[variables];

  DYN_INLINE Pipeline(const Field& field, const Store& windows, int steps, int skipped, int used, double dt)
      : field_(field),
        windows_(windows),
        from_(field.array_in(field.present, 0, 0)),
        to_(field.array_in(1 - field.present, 0, 0)),
        sweeps_(System::continuous ? 4 : steps),
        skipped_(skipped),
        layers_(Cut::layers == 1 ? 1 : smaller(Cut::layers, used - skipped)),
        dt_(dt),
        time_(field.clock.time(field.n)),
        sizes_(dt) {
    System::beyond_edge(field.context.constant, nullptr, Moment{}, beyond_);
  }

  DYN_INLINE void run_tile() const {
    const Region input = Cut::widened(windows_.tile, sweeps_);
    const int start = windows_.tile.low[0] - sweeps_ * reach;
    const int end = windows_.tile.high[0] + sweeps_ * reach;
    if constexpr (DYN_GPU) fetch(input, start);
    DYN_ROLLED
    for (int first = start; first < end; first += Cut::band) {
      if constexpr (!DYN_GPU) fetch(input, first);
      await_copies();
      windows_.complete(0, first, layers_, beyond_);
      if constexpr (DYN_GPU) fetch(input, first + Cut::band);
      if constexpr (System::continuous) {
        unrolled<4>([&](auto stage) DYN_INLINED { sweep<decltype(stage)::value>(stage.value, first); });
      } else {
        DYN_ROLLED
        for (int number = 0; number < sweeps_; ++number) sweep<0>(number, first);
      }
    }
    FieldTeam<System>::sync_part();
  }

  // Of a layer of the windows, in one of the field's buffers.
  DYN_INLINE u32 offset_of(int layer) const {
    return (layer == 0 ? 0 : layer + skipped_) * variables * Field::array_cells;
  }
  // How much further on a later slab and variable lie there.
  static DYN_INLINE i64 apart(int slabs, int variable) {
    return i64{slabs} * Cut::size(1) * Sites<System>::pitch + i64{variable} * Field::array_cells;
  }

  // Begins to copy a band into the first window.
  DYN_INLINE void fetch(const Region& input, int first) const {
    Cut::each_run(windows_.tile, input, first, [&](int slab, int row, int column) DYN_INLINED {
      DYN_ROLLED
      for (int layer = 0; layer < layers_; ++layer) {
        if (run == 1 || (slab >= 0 && slab + run <= Cut::size(0))) {
          fetch_slabs<run>(layer, slab, row, column);
          continue;
        }
        DYN_ROLLED
        for (int one = larger(slab, input.low[0]); one < smaller(slab + run, input.high[0]); ++one)
          fetch_slabs<1>(layer, one, row, column);
      }
    });
  }

  template <int Count>
  DYN_INLINE void fetch_slabs(int layer, int slab, int row, int column) const {
    const Site site = Cut::site_at(slab, row, column);
    const Scalar* from = from_ + offset_of(layer) + site.offset;
    const Cursor to = windows_.cursor(0, slab, row, column);
    each_value<Count>([&](int k, int v)
                          DYN_INLINED { copy_lanes(from + apart(k, v), site.at[2], to.at(k, layer, v)); });
  }

  static DYN_INLINE void copy_lanes(const Scalar* from, [[maybe_unused]] int column, Scalar* to) {
#if DYN_GPU && __CUDA_ARCH__ >= 800
    asm volatile(
        "cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(static_cast<u32>(__cvta_generic_to_shared(to))),
        "l"(from), "n"(sizeof(Scalar))
        : "memory");
#else
    constexpr int columns = Cut::size(2);
    if (columns % lane_count == 0 || column + lane_count <= columns) {
      store(load(from), to);
    } else {
      for (int i = 0; i < lane_count; ++i) to[i] = from[(column + i) % columns - column];
    }
#endif
  }

  static DYN_INLINE void await_copies() {
#if DYN_GPU && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  }

  // Takes a sweep as far as the input's band from `fetched` on allows.
  template <int Stage>
  DYN_INLINE void sweep(int number, int fetched) const {
    const int first = fetched - (number + 1) * reach;
    const Region wanted = Cut::widened(windows_.tile, sweeps_ - 1 - number);
    if (first + Cut::band <= wanted.low[0]) return;
    Cut::each_run(windows_.tile, wanted, first, [&](int slab, int row, int column) DYN_INLINED {
      take_run<Stage>(number, slab, row, column);
    });
    if (number + 1 < sweeps_) windows_.complete(number + 1, first, layers_, beyond_);
  }

  // A run's sites are all read before any is written, so that the compiler loads shared neighbours once.
  template <int Stage>
  DYN_INLINE void take_run(int number, int slab, int row, int column) const {
    const Cursor in = windows_.cursor(number, slab - reach, row, column);
    Site sites[run];
    Leaves x[run];
    Real out[run][variables];
    unrolled<run>([&](auto place) DYN_INLINED {
      constexpr int k = decltype(place)::value;
      sites[k] = Cut::site_at(slab + k, row, column);
      gather(in, k, 0, sites[k], x[k]);
      Now now;
      System::step(field_.context.constant, x[k], moment(now, sites[k], number), out[k]);
    });
    const auto put = [&](int layer) DYN_INLINED {
      prefetch(number, layer, slab, row, column);
      if constexpr (System::continuous) end_stage<Stage>(layer, slab, row, column, x, out);
      if constexpr (System::held_values_move) {
        // The boundary is that of the next stage's time.
        const double then =
            Stage == 3 ? field_.clock.time(field_.n + 1) : time_ + stage_node(Stage + 1) * dt_;
        if (layer == 0)
          unrolled<run>([&](auto k) DYN_INLINED { field_.hold_site(sites[k.value], then, out[k.value]); });
      }
      if (number + 1 < sweeps_) {
        const Cursor next = windows_.cursor(number + 1, slab, row, column);
        each_value([&](int k, int v) DYN_INLINED { store(out[k][v], next.at(k, layer, v)); });
      } else {
        Scalar* to = to_ + offset_of(layer) + Sites<System>::offset_of(0, row, column) + apart(slab, 0);
        each_value([&](int k, int v) DYN_INLINED {
          if (run == 1 || (slab + k >= windows_.tile.low[0] && slab + k < windows_.tile.high[0]))
            store(out[k][v], to + apart(k, v));
        });
      }
    };
    put(0);
    if constexpr (Cut::layers > 1) {
      DYN_ROLLED
      for (int layer = 1; layer < layers_; ++layer) {
        unrolled<run>([&](auto place) DYN_INLINED {
          constexpr int k = decltype(place)::value;
          Leaves change[1];
          gather(in, k, layer, sites[k], change[0]);
          Now now;
          System::template tangent<1>(field_.context.constant, x[k], moment(now, sites[k], number), change,
                                      out + k);
        });
        put(layer);
      }
    }
  }

#if !DYN_GPU
  // A CPU asks for the next band's input during the first sweeps, and for its output's lines during the last.
  DYN_INLINE void prefetch(int sweep, int layer, int slab, int row, int column) const {
    constexpr int shares = System::continuous ? 2 : 1;
    const i64 next = offset_of(layer) + apart(slab + Cut::band, 0) + i64{row} * Sites<System>::pitch + column;
    const int left = sweeps_ - 1 - sweep;
    // GCC would drop a lambda that does nothing but prefetch.
    DYN_UNROLL
    for (int i = sweep % shares; i < run * variables; i += shares) {
      const i64 place = next + apart(i / variables, i % variables);
      if (sweep < shares) __builtin_prefetch(from_ + place + apart((sweep + 1) * reach, 0), 0, 2);
      if (left < shares) __builtin_prefetch(to_ + place - apart(left * reach, 0), 0, 2);
    }
  }
#else
  DYN_INLINE void prefetch(int, int, int, int, int) const {}
#endif

  DYN_INLINE Moment moment(Now& now, const Site& site, int sweep) const {
    if constexpr (System::continuous) return now.of(field_, site, time_ + stage_node(sweep) * dt_);
    Moment at = now.of(field_, site, static_cast<double>(field_.n + sweep));
    at.step += sweep;
    return at;
  }

  // Turns a run's slopes into the next stage's values.
  template <int Stage>
  DYN_INLINE void end_stage(int layer, int slab, int row, int column, const Leaves (&x)[run],
                            Real (&values)[run][variables]) const {
    const Cursor starts = windows_.cursor(0, slab, row, column);
    const Cursor sums = windows_.cursor(Store::sums, slab, row, column);
    Real sum[run][variables];
    each_value([&](int k, int v) DYN_INLINED {
      sum[k][v] = Stage == 0 ? values[k][v] : load(sums.at(k, layer, v));
      const Real start = Stage == 0 && layer == 0 ? x[k][v] : load(starts.at(k, layer, v));
      values[k][v] = take_stage<Stage>(start, values[k][v], sum[k][v], sizes_);
    });
    if constexpr (Stage < 3)
      each_value([&](int k, int v) DYN_INLINED { store(sum[k][v], sums.at(k, layer, v)); });
  }

  // `in` lies `reach` slabs before the run.
  DYN_INLINE void gather(const Cursor& in, int k, int layer, const Site& site, Leaves& x) const {
    unrolled<System::leaves>([&](auto leaf) DYN_INLINED {
      constexpr int j = decltype(leaf)::value;
      constexpr int slabs = System::leaf_offset(3 * j + Cut::axis_of(0));
      constexpr int cells =
          System::leaf_offset(3 * j + Cut::axis_of(1)) * Store::row_cells + System::leaf_offset(3 * j + 2);
      if constexpr (System::leaf_kind(j) != leaf_value) {
        x[j] = field_.template other_leaf<j>(site, 0);
      } else if constexpr (System::leaf_in_step(j) != 0 || j < variables) {
        x[j] = load(in.at(reach + k + slabs, layer, System::leaf_index(j)) + cells);
      }
    });
  }

  template <int Slabs = run, class F>
  static DYN_INLINE void each_value(F&& visit) {
    unrolled<Slabs * variables>([&](auto i) DYN_INLINED { visit(i.value / variables, i.value % variables); });
  }
};

}  // namespace dyn
