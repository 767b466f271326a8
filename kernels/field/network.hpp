// What a network computes for all its nodes before it evaluates an expression. These *gathered* terms take
// the place of another field's means, and share their keys: edges.hpp lists the kinds.
//
// A term that stays the same along the orbit is *fixed*, and is gathered once for each launch. The others are
// gathered level by level, with a barrier after each, for the state and for each tangent vector.
#pragma once

#include "kernels/field/partners.hpp"
#include "kernels/orbit/context.hpp"

namespace dyn {

struct NetworkKeys {
  // For each gathered term.
  DYN_KEY(Sizes, gathered_kind);
  DYN_KEY(Sizes, gathered_level);
  DYN_KEY(Sizes, gathered_array);     // among the fixed or the moving ones; -1 if it is one number
  DYN_KEY(Sizes, gathered_coupling);  // whose links a sum follows; -1 if it visits all nodes
  // Links lead all over memory, and fetching two neighbouring values takes no longer than one. So values that
  // are read along links are stored again as Twins. This is twice their first array, plus 0 or 1; else -1.
  DYN_KEY(Sizes, gathered_twin);

  DYN_KEY(Size, levels);
  DYN_KEY(Size, fixed_means);  // the set of the fixed terms
  DYN_KEY(Size, fixed_arrays);
  DYN_KEY(Size, moving_arrays);

  DYN_KEY(Size, couplings);
  DYN_KEY(Data, coupling_data);  // see CouplingBlock
};

// Two values that one load can fetch.
struct alignas(2 * sizeof(Scalar)) Twins {
  Scalar value[2];
};

template <class System>
struct Network {
  using Grid = Sites<System>;
  using Leaves = Real[System::leaves];
  using Terms = Real[larger<int>(System::means, 1)];

  static constexpr u64 cells() {
    if constexpr (System::network)
      return (System::fixed_arrays + System::moving_arrays * (1 + System::vectors)) * u64{Grid::padded};
    return 0;
  }

  // Those among `Wanted` that are of a kind, at a level.
  template <u64 Wanted, int Level, int Kind, int Coupling = -1>
  static constexpr u64 those() {
    u64 found = 0;
    for (int which = 0; which < System::means; ++which) {
      const bool is_one = System::gathered_level(which) == Level && System::gathered_kind(which) == Kind &&
                          System::gathered_coupling(which) == Coupling;
      found |= is_one ? Wanted & (u64{1} << which) : 0;
    }
    return found;
  }

  template <int Which, class Field>
  static DYN_INLINE Scalar* array(const Field& field, int layer) {
    constexpr bool fixed = (System::fixed_means >> Which & 1) != 0;
    constexpr int own = System::gathered_array(Which);
    const int before = fixed ? 0 : System::fixed_arrays + layer * System::moving_arrays;
    return field.gathered_cells() + u64{Grid::padded} * (before + own);
  }

  template <int Which, class Field>
  static DYN_INLINE Twins* twins(const Field& field, int layer) {
    const int before =
        System::fixed_arrays + layer * System::moving_arrays + System::gathered_twin(Which) / 2;
    return reinterpret_cast<Twins*>(field.gathered_cells() + u64{Grid::padded} * before);
  }

  // `state` is the first array of one of the field's buffers.
  template <u64 Wanted, class Field>
  static DYN_HOT_LOOP void gather(Field& field, const Scalar* state, int layers, double time) {
    const Pass<Field> pass{field, state, time};
    unrolled<System::levels>([&](auto number) {
      constexpr int level = decltype(number)::value;
      field.template add_up<those<Wanted, level, gathered_mean>() | those<Wanted, level, gathered_total>()>(
          layers, time, [&](int layer, int variable) { return pass.variable_array(layer, variable); });
      constexpr u64 values = those<Wanted, level, gathered_value>();
      if constexpr (values != 0) pass.template keep_values<values>(layers);
      bool stored = values != 0;
      unrolled<System::couplings + 1>([&](auto place) {
        constexpr int coupling = decltype(place)::value - 1;
        constexpr u64 sums = those<Wanted, level, gathered_sum, coupling>();
        if constexpr (sums != 0) {
          stored = true;
          pass.template add_pairs<sums, coupling, false>(0);
          if constexpr (System::vectors > 0 && (sums & System::fixed_means) == 0) {
            DYN_ROLLED
            for (int layer = 1; layer < layers; ++layer) pass.template add_pairs<sums, coupling, true>(layer);
          }
        }
      });
      if (stored) field.team.sync();
    });
  }

 private:
  template <u64 Set, class F>
  static DYN_INLINE void each_of(F&& visit) {
    unrolled<System::means>([&](auto which) {
      if constexpr ((Set >> decltype(which)::value & 1) != 0) visit(which);
    });
  }

  template <class Field>
  struct Pass {
    const Field& field;
    const Scalar* state;
    double time;

    DYN_INLINE const Scalar* variable_array(int layer, int variable) const {
      return state + u64{Grid::padded} * (layer * System::dimension + variable);
    }

    DYN_INLINE void read_own(const Site& site, int layer, Leaves& x) const {
      field.gather(
          site, layer, [&](int variable) { return variable_array(layer, variable); }, x);
    }

    template <u64 Set>
    DYN_INLINE void store_terms(const Site& site, int layer, const Terms& terms) const {
      each_of<Set>([&](auto which) {
        constexpr int k = decltype(which)::value;
        store(terms[k], array<k>(field, layer) + site.offset);
        if constexpr (System::gathered_twin(k) >= 0) {
          unrolled<lane_count>([&](auto i) {
            twins<k>(field, layer)[site.offset + i.value].value[System::gathered_twin(k) % 2] =
                lane(terms[k], i.value);
          });
        }
      });
    }

    template <u64 Set>
    DYN_INLINE void keep_values(int layers) const {
      // A table of distances fills the padding too.
      constexpr bool fixed = (Set & System::fixed_means) != 0;
      constexpr u32 count = ((fixed ? Grid::padded : Grid::count) + lane_count - 1) / lane_count;
      field.team.template each<count>([&](u32 i) {
        const Site site = Grid::at(i * lane_count);
        Leaves x;
        read_own(site, 0, x);
        typename Field::Now now;
        const Moment at = now.of(field, site, time);
        Terms terms[1];
        System::mean_terms(field.context.constant, x, at, terms[0]);
        store_terms<Set>(site, 0, terms[0]);
        if constexpr (System::vectors > 0 && !fixed) {
          DYN_ROLLED
          for (int layer = 1; layer < layers; ++layer) {
            Leaves change[1];
            read_own(site, layer, change[0]);
            System::template mean_tangent<1>(field.context.constant, x, at, change, terms);
            store_terms<Set>(site, layer, terms[0]);
          }
        }
      });
    }

    // The array behind one of a node's own leaves.
    template <int Leaf>
    DYN_INLINE const Scalar* array_of_leaf(int layer) const {
      constexpr int which = System::leaf_index(Leaf);
      if constexpr (System::leaf_kind(Leaf) == leaf_value) {
        return variable_array(layer, which);
      } else {
        return array<which>(field, layer);
      }
    }

    template <int Leaf, class Partners>
    DYN_INLINE Real at_partners(const Partners& partners, u32 turn, int layer) const {
      constexpr int which = System::leaf_index(Leaf);
      constexpr int twin =
          Partners::scattered && System::leaf_kind(Leaf) == leaf_mean ? System::gathered_twin(which) : -1;
      return partners.value(turn, [&](u32 node) DYN_INLINED {
        if constexpr (twin >= 0) return twins<which>(field, layer)[node].value[twin % 2];
        return array_of_leaf<Leaf>(layer)[node];
      });
    }

    // All leaves are read, and the compiler drops those that the terms in hand do not use.
    template <class Partners>
    DYN_INLINE void read_pair(const Site& site, const Partners& partners, u32 turn, int layer,
                              const Terms& sums, Leaves& x) const {
      read_own(site, layer, x);
      unrolled<System::leaves>([&](auto leaf) {
        constexpr int j = decltype(leaf)::value;
        constexpr int kind = System::leaf_kind(j);
        constexpr int which = System::leaf_index(j);
        if constexpr (kind == leaf_partner) x[j] = at_partners<which>(partners, turn, layer);
        if constexpr (kind == leaf_weight) x[j] = partners.template weight<which>(turn);
        if constexpr (kind == leaf_by_distance) x[j] = load(array_of_leaf<which>(0) + site.offset - turn);
        if constexpr (kind == leaf_running) x[j] = sums[which];
      });
    }

    // Each node adds its partners' terms in their order, so it makes no difference which thread has it.
    template <u64 Set, int Coupling, bool Tangent>
    DYN_INLINE void add_pairs(int layer) const {
      using Partners = Either<(Coupling < 0), AllPartners<System>, LinkedPartners<System, Coupling>>;
      constexpr int together = Partners::together;
      constexpr u32 nodes = together * lane_count;
      field.team.template each<(Grid::count + nodes - 1) / nodes>([&](u32 group) {
        Terms sums[together];
        unrolled<together * System::means>(
            [&](auto i) { sums[i.value % together][i.value / together] = Real(0); });
        const Partners first(group * nodes);
        first.each_turn([&](u32 turn) DYN_INLINED {
          unrolled<together>([&](auto v) DYN_INLINED {
            const Site site = Grid::at(group * nodes + v.value * lane_count);
            const Partners partners = v.value == 0 ? first : Partners(site.offset);
            Leaves x;
            read_pair(site, partners, turn, 0, sums[v.value], x);
            const Moment at{Wide(time), 0, field.context.point};
            Terms next[1];
            if constexpr (Tangent) {
              Leaves change[1];
              read_pair(site, partners, turn, layer, sums[v.value], change[0]);
              System::template mean_tangent<1>(field.context.constant, x, at, change, next);
            } else {
              System::mean_terms(field.context.constant, x, at, next[0]);
            }
            each_of<Set>([&](auto which) {
              Real& sum = sums[v.value][which.value];
              sum = partners.if_present(turn, next[0][which.value], sum);
            });
          });
        });
        unrolled<together>([&](auto v) {
          store_terms<Set>(Grid::at(group * nodes + v.value * lane_count), layer, sums[v.value]);
        });
      });
    }
  };
};

}  // namespace dyn
