// The nodes that a network's sum runs over. In each *turn*, every lane's node meets one partner.
#pragma once

#include "kernels/field/sites.hpp"
#include "kernels/keys.hpp"

namespace dyn {

// A coupling is a matrix, laid out so that neighbouring nodes read neighbouring words: *slice* by slice, in
// each slice turn by turn, and in each turn the slice's nodes. A dense one has a turn for every node. In a
// sparse one, a slice has as many turns as its busiest node has links.
constexpr u32 turn_bytes = 128;
constexpr u32 slice_nodes = turn_bytes / sizeof(Scalar);

enum CouplingBlock {
  block_weights,   // Scalar
  block_partners,  // u32, in the same order; only if it is sparse
  block_starts,    // u32: the turns before each slice
  block_links,     // Scalar: how many each node has
  blocks_in_coupling
};

template <class System, class T>
DYN_INLINE const T* coupling_block(int coupling, CouplingBlock block) {
  const u64 address = System::coupling_data(blocks_in_coupling * coupling + block);
#if DYN_GPU
  return static_cast<const T*>(__cvta_global_to_generic(address));
#else
  return reinterpret_cast<const T*>(address);  // NOLINT(performance-no-int-to-ptr): arguments are numbers
#endif
}

template <class F>
DYN_INLINE void take_turns(u32 turns, F&& visit) {
#if DYN_GPU
  _Pragma("unroll 8")  // Several loads must be under way at a time.
#else
  DYN_ROLLED
#endif
      for (u32 turn = 0; turn < turns; ++turn) visit(turn);
}

template <class System>
struct AllPartners {
  // On a CPU, each addition would wait for the one before. So several vectors of nodes go together.
  static constexpr int together = DYN_GPU ? 1 : smaller(4, 32 / lane_count);
  static constexpr bool scattered = false;
  static constexpr u32 nodes = Sites<System>::count;

  u64 first;  // of the weights

  DYN_INLINE explicit AllPartners(u32 node)
      : first(u64{node / slice_nodes} * nodes * slice_nodes + node % slice_nodes) {}

  template <class F>
  DYN_INLINE void each_turn(F&& visit) const {
    take_turns(nodes, visit);
  }
  DYN_INLINE Real if_present(u32, const Real& with, const Real&) const { return with; }
  template <class F>
  DYN_INLINE Real value(u32 turn, F&& of_node) const {
    return of_node(turn);
  }
  template <int Coupling>
  DYN_INLINE Real weight(u32 turn) const {
    return load(coupling_block<System, Scalar>(Coupling, block_weights) + first + u64{turn} * slice_nodes);
  }
};

template <class System, int Coupling>
struct LinkedPartners {
  static constexpr int together = 1;
  static constexpr bool scattered = true;

  u64 first;  // of the weights and the partners
  Real links;

  DYN_INLINE explicit LinkedPartners(u32 node)
      : first(u64{coupling_block<System, u32>(Coupling, block_starts)[node / slice_nodes]} * slice_nodes +
              node % slice_nodes),
        links(load(coupling_block<System, Scalar>(Coupling, block_links) + node)) {}

  template <class F>
  DYN_INLINE void each_turn(F&& visit) const {
    Scalar most = 0;
    unrolled<lane_count>([&](auto i) { most = larger(most, lane(links, i.value)); });
    take_turns(static_cast<u32>(most), [&](u32 turn) DYN_INLINED {
#if !DYN_GPU
      // A CPU passes over each slice several times, and so does not see that it should fetch the next.
      const u64 ahead = first + u64{turn + 32} * slice_nodes;
      __builtin_prefetch(coupling_block<System, Scalar>(Coupling, block_weights) + ahead, 0, 0);
      __builtin_prefetch(coupling_block<System, u32>(Coupling, block_partners) + ahead, 0, 0);
#endif
      visit(turn);
    });
  }
  DYN_INLINE Real if_present(u32 turn, const Real& with, const Real& without) const {
    return select(known_live(Real(static_cast<Scalar>(turn)) < links), with, without);
  }
  template <class F>
  DYN_INLINE Real value(u32 turn, F&& of_node) const {
    const u32* partners =
        coupling_block<System, u32>(Coupling, block_partners) + first + u64{turn} * slice_nodes;
#if DYN_GPU
    return of_node(*partners);
#else
    // Through memory, as in from_lanes(), the vector would wait for its parts to be stored.
    constexpr int width = native::width<Scalar>;
    Real values = Real(0);
    unrolled<lane_count>(
        [&](auto i) { values.part[i.value / width][i.value % width] = of_node(partners[i.value]); });
    return values;
#endif
  }
  template <int>
  DYN_INLINE Real weight(u32 turn) const {
    return load(coupling_block<System, Scalar>(Coupling, block_weights) + first + u64{turn} * slice_nodes);
  }
};

}  // namespace dyn
