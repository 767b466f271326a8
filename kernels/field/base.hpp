// What all ways of storing a field have in common: its times, and how a site's functions get their arguments.
#pragma once

#include "kernels/field/network.hpp"
#include "kernels/field/order.hpp"

namespace dyn {

// A set of means has a bit for each.
struct FieldKeys {
  // The sites. There are always three axes; a field with fewer has the last ones.
  DYN_KEY(Size, rank);
  DYN_KEY(Sizes, shape);
  DYN_KEY(Sizes, edge);
  DYN_KEY(Flag, continuous);  // a PDE, or a network that flows
  DYN_KEY(Flag, network);
  DYN_KEY(Flag, integer_cells);
  DYN_KEY(Flag, sliced);   // cells are bits, and the rule works on whole words of them
  DYN_KEY(Size, vectors);  // tangent vectors

  // What a site's functions are given.
  DYN_KEY(Size, leaves);
  DYN_KEY(Sizes, leaf_kind);
  DYN_KEY(Sizes, leaf_index);
  DYN_KEY(Sizes, leaf_offset);   // three for each
  DYN_KEY(Sizes, leaf_in_step);  // whether the equations use it
  DYN_KEY(Sizes, reach);         // of the equations along each axis
  DYN_KEY(Size, means);
  DYN_KEY(Terms, mean_terms);
  DYN_KEY(Sizes, mean_variable);  // where a term is just that variable; else -1
  DYN_KEY(Size, step_means);      // the sets that the equations, the observables and the block rule need
  DYN_KEY(Size, observe_means);
  DYN_KEY(Size, block_means);
  DYN_KEY(TangentTerms, tangent);
  DYN_KEY(TangentTerms, mean_tangent);

  // Arrays of initial values, which lie among the launch's tables.
  DYN_KEY(Counts, pattern_start);
  DYN_KEY(Counts, pattern_corner);  // three for each
  DYN_KEY(Counts, pattern_shape);
  DYN_KEY(Count, order_key);  // of the random orders by which a start scatters things

  DYN_KEY(Terms, beyond_edge);  // each variable's value there
  DYN_KEY(Terms, is_free);      // 0 where a boundary holds a variable, else 1
  DYN_KEY(Terms, held_state);
  DYN_KEY(Flag, held_values_move);  // with time
  DYN_KEY(Flag, held_values_vary);  // with time or from point to point

  DYN_KEY(Flag, has_site_rule);
  DYN_KEY(Flag, has_block_rule);
  DYN_KEY(Terms, block_rule);
  DYN_KEY(Count, block_passes);
  DYN_KEY(Flag, has_agents);

  DYN_KEY(ExactTerms, course);  // the start, the length, the step and the time between samples
  DYN_KEY(Count, pause_steps);  // a power of two
  DYN_KEY(Flag, spans_device);
  DYN_KEY(Size, team_threads);  // in a GPU's block
};

// A lattice takes steps of 1.
struct FieldClock {
  double start, length, dt;
  u64 steps;
  u64 every;  // steps between samples, which are counted back from the last step

  // The step that reaches a time. Rounding must not add one.
  DYN_INLINE u64 step_at(double elapsed) const {
    const double ratio = elapsed / dt;
    const double whole = scalar::floor(ratio);
    return static_cast<u64>(ratio - whole > 1e-6 ? whole + 1 : whole);
  }
  DYN_INLINE double elapsed(u64 step) const {
    return step == steps ? length : static_cast<double>(step) * dt;
  }
  DYN_INLINE void end_at(u64 step) {
    length = elapsed(step);
    steps = step;
  }
  DYN_INLINE double time(u64 step) const { return start + elapsed(step); }
  // Only the last step can be shorter than dt.
  DYN_INLINE double last_step() const { return length - static_cast<double>(steps - 1) * dt; }
  DYN_INLINE bool ends_short() const { return last_step() < dt * (1 - 1e-6); }
  // The first from `step` on.
  DYN_INLINE u64 sample_from(u64 step) const {
    return every == 1 || step > steps ? step : step + (steps - step) % every;
  }
  DYN_INLINE u64 samples_after(u64 step) const { return (steps - step + every - 1) / every; }
};

// `Field` has read<D0, D1, D2>(array, variable, site), and array(layer, variable) for the present state.
template <class SystemType, class Field>
struct FieldBase {
  using System = SystemType;
  using Grid = Sites<System>;
  using Leaves = Real[System::leaves];
  static constexpr int variables = System::dimension;
  static constexpr int layers = 1 + System::vectors;  // the state, then tangent vectors

  const Context<System>& context;
  FieldTeam<System>& team;
  double* partial;  // for sums
  FieldClock clock{};
  u64 n = 0;
  u64 passes = 0;  // of the block rule
  Scalar mean[layers][larger<int>(System::means, 1)] = {};

  // Holds what a Moment points to. If it held the Moment too, a GPU would keep both in local memory.
  struct Now {
    u64 keys[lane_count];

    // In a block rule, the sites of a block draw the same random numbers.
    template <bool InBlocks = false>
    DYN_INLINE Moment of(const FieldBase& field, const Site& site, double time) {
      const auto first = [&](int axis, int index) {
        const int before = InBlocks ? index - static_cast<int>((index + field.passes) & 1) : index;
        return before >= 0                                                           ? before
               : System::edge(axis) == edge_periodic && System::shape(axis) % 2 == 0 ? System::shape(axis) - 1
                                                                                     : 0;
      };
      for (int i = 0; i < lane_count; ++i) {
        keys[i] = field.context.point[0] * Grid::count +
                  (u64{Grid::columns} * (first(0, site.at[0]) * System::shape(1) + first(1, site.at[1]))) +
                  first(2, Grid::column_of(site, i));
      }
      return {Wide(time), InBlocks ? field.passes : field.n, keys};
    }
  };

  DYN_INLINE FieldBase(const Context<System>& here, FieldTeam<System>& threads, double* room)
      : context(here), team(threads), partial(room) {}

  // `arrays(variable)` gives a variable's array. Only values and means change along a tangent vector.
  template <class Arrays>
  DYN_INLINE void gather(const Site& site, int layer, Arrays&& arrays, Leaves& x) const {
    unrolled<System::leaves>([&](auto leaf) {
      constexpr int j = decltype(leaf)::value;
      constexpr int which = System::leaf_index(j);
      if constexpr (System::leaf_kind(j) == leaf_value) {
        x[j] = Field::template read<System::leaf_offset(3 * j), System::leaf_offset(3 * j + 1),
                                    System::leaf_offset(3 * j + 2)>(arrays(which), site,
                                                                    layer == 0 ? beyond_edge(which) : 0);
      } else {
        x[j] = other_leaf<j>(site, layer);
      }
    });
  }

  // The index of a neighbour that lies `Distance` away, as a lattice's mirror shows it.
  template <int Axis, int Distance>
  static DYN_INLINE Real mirrored(const Real& index) {
    if constexpr (Distance == 0) return index;
    const Real last = static_cast<Scalar>(System::shape(Axis) - 1);
    return Distance < 0 ? greater(index, Real(-1) - index) : lesser(index, last + (last + Real(1) - index));
  }

  template <int J>
  DYN_INLINE Real other_leaf(const Site& site, int layer) const {
    constexpr int which = System::leaf_index(J);
    if constexpr (System::leaf_kind(J) == leaf_coordinate) {
      constexpr int distance = System::leaf_offset(3 * J + which);
      const Real first = static_cast<Scalar>(site.at[which] + distance);
      const Real index = which == 2 ? Grid::wrapped_columns(first + lane_numbers()) : first;
      return mirrored<which, distance>(index);
    } else if constexpr (System::leaf_kind(J) == leaf_mean) {
      if constexpr (System::network) {
        if constexpr (System::gathered_array(which) >= 0)
          return load(Network<System>::template array<which>(self(), layer) + site.offset);
      }
      return mean[layer][which];
    } else if constexpr (System::leaf_kind(J) == leaf_pattern) {
      return from_lanes([&](int i) { return pattern_at<which>(site, i); });
    } else {  // The leaves of a network's pairs, of a start and of agents have no value here.
      return static_cast<Scalar>(passes & 1);
    }
  }

  // Calls function(constants, leaves, moment, out) on the present state.
  template <class F>
  DYN_INLINE void evaluate(const Site& site, F&& function, Real* out) const {
    Leaves x;
    gather(
        site, 0, [&](int variable) { return self().array(0, variable); }, x);
    Now now;
    function(context.constant, x, now.of(*this, site, clock.time(n)), out);
  }

  // Only these are given the site's ranks, as NVRTC would not drop the loops that find them.
  DYN_INLINE void initial_values(const Site& site, Real* out) const {
    const auto with_ranks = [&](const Real* constants, Leaves& x, const Moment& at, Real* values) {
      unrolled<System::leaves>([&](auto leaf) {
        constexpr int j = decltype(leaf)::value;
        if constexpr (System::leaf_kind(j) == leaf_rank) {
          constexpr int order = System::leaf_index(j);
          x[j] = from_lanes([&](int i) {
            const u32 number = smaller(Grid::number(site) + i, Grid::count - 1);
            return static_cast<Scalar>(
                shuffled<Grid::count>(System::order_key(), context.point[0], order, number));
          });
        }
      });
      System::initial(constants, x, at, values);
    };
    evaluate(site, with_ranks, out);
  }

  // Those whose bits are set in `Wanted`.
  template <u64 Wanted, class Arrays>
  DYN_INLINE void take_means(int used_layers, double time, Arrays&& arrays) {
    if constexpr (!System::network) {
      add_up<Wanted>(used_layers, time, arrays);
    } else if constexpr (constexpr u64 moving = Wanted & ~System::fixed_means; moving != 0) {
      Network<System>::template gather<moving>(static_cast<Field&>(*this), arrays(0, 0), used_layers, time);
    }
  }
  template <u64 Wanted>
  DYN_INLINE void take_means() {
    take_means<Wanted>(1, clock.time(n),
                       [&](int layer, int variable) { return self().array(layer, variable); });
  }

  // Before anything else, while `n` is 0: those that stay the same along a network's orbit.
  DYN_INLINE void take_fixed_means() {
    if constexpr (System::network) {
      if constexpr (System::fixed_means != 0)
        Network<System>::template gather<System::fixed_means>(static_cast<Field&>(*this), self().array(0, 0),
                                                              1, 0);
    }
  }

  template <int Which>
  static DYN_INLINE Scalar from_total(double total) {
    if constexpr (System::network) {
      if (System::gathered_kind(Which) == gathered_total) return static_cast<Scalar>(total);
    }
    return static_cast<Scalar>(total / Grid::count);
  }

  // An inner mean comes before the one that it is part of.
  template <u64 Wanted, class Arrays>
  DYN_INLINE void add_up(int used_layers, double time, Arrays&& arrays) {
    unrolled<System::means>([&](auto number) {
      constexpr int which = decltype(number)::value;
      if constexpr ((Wanted >> which & 1) != 0) {
        for (int layer = 0; layer < used_layers; ++layer)
          mean[layer][which] = from_total<which>(total_of_term<which>(layer, time, arrays));
      }
    });
  }

  template <class F>
  DYN_INLINE double sum(F&& term) {
    return Grid::sum(team, partial, term);
  }

  // Over all lanes of all the team's threads. It synchronises.
  DYN_INLINE double largest(const Real& values) {
    Scalar found = lane(values, 0);
    for (int i = 1; i < lane_count; ++i) found = larger(found, lane(values, i));
    return team.maximum(found);
  }

  // Brings an angle back into its range.
  DYN_INLINE void wrap(Real& angle, int variable) const {
    Real circumference[variables];
    System::circumferences(context.constant, nullptr, Moment{}, circumference);
    const Mask outside = either(angle < Real(0), angle >= circumference[variable]);
    if (any(outside)) angle = select(outside, mod(angle, circumference[variable]), angle);
  }

  // Whether the mask holds at any site. It synchronises.
  template <class F>
  DYN_INLINE bool anywhere(F&& holds) {
    Mask found = no_lanes();
    Grid::each(team, [&](const Site& site) { found = either(found, both(Grid::valid(site), holds(site))); });
    return team.any(any(found));
  }

 protected:
  DYN_INLINE const Field& self() const { return static_cast<const Field&>(*this); }

  DYN_INLINE Scalar beyond_edge(int variable) const {
    Real values[variables];
    System::beyond_edge(context.constant, nullptr, Moment{}, values);
    return lane(values[variable], 0);
  }

 private:
  template <int Which, class Arrays>
  DYN_INLINE double total_of_term(int layer, double time, Arrays&& arrays) {
    if constexpr (Field::counts_bits && System::mean_variable(Which) >= 0) {
      return static_cast<Field&>(*this).count_ones(System::mean_variable(Which));
    } else {
      return sum([&](const Site& site) {
        Leaves x;
        gather(
            site, 0, [&](int variable) { return arrays(0, variable); }, x);
        Now now;
        Real terms[1][System::means];
        const Moment at = now.of(*this, site, time);
        System::mean_terms(context.constant, x, at, terms[0]);
        if constexpr (layers > 1) {
          if (layer == 0) return terms[0][Which];
          Leaves change[1];
          gather(
              site, layer, [&](int variable) { return arrays(layer, variable); }, change[0]);
          System::template mean_tangent<1>(context.constant, x, at, change, terms);
        }
        return terms[0][Which];
      });
    }
  }

  template <int Which>
  DYN_INLINE Scalar pattern_at(const Site& site, int index) const {
    u64 place = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto size = static_cast<int>(System::pattern_shape(3 * Which + axis));
      const int within = site.at[axis] + (axis == 2 ? index : 0) -
                         static_cast<int>(System::pattern_corner(3 * Which + axis));
      if (within < 0 || within >= size) return 0;
      place = place * size + within;
    }
    return static_cast<Scalar>(context.launch.tables[System::pattern_start(Which) + place]);
  }
};

}  // namespace dyn
