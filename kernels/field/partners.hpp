// The nodes that a network's sum runs over. In each *turn*, every lane's node meets one partner.
#pragma once

#include "kernels/field/sites.hpp"
#include "kernels/keys.hpp"

namespace dyn {

// A coupling is a matrix, laid out so that neighbouring nodes read neighbouring words: strip by strip, in
// each strip turn by turn, and in each turn the strip's 32 nodes. A dense one has a turn for every node. In a
// sparse one, a strip has as many turns as its busiest node has links.
enum CouplingBlock {
  block_weights,   // Scalar
  block_partners,  // u32, in the same order; only if it is sparse
  block_starts,    // u32: the turns before each strip
  block_links,     // Scalar: how many each node has
  blocks_in_coupling
};

template <class System, class T>
DYN_INLINE const T* coupling_block(int coupling, CouplingBlock block) {
  const T* address = reinterpret_cast<const T*>(System::coupling_data(blocks_in_coupling * coupling + block));
#if DYN_GPU
  __builtin_assume(__isGlobal(address));
#endif
  return address;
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
  static constexpr u32 nodes = Sites<System>::count;

  u64 first;  // of the weights

  DYN_INLINE explicit AllPartners(u32 node) : first(u64{node / 32} * nodes * 32 + node % 32) {}
  // Within the strip.
  DYN_INLINE AllPartners moved_by(u32 lanes) const {
    AllPartners moved = *this;
    moved.first += lanes;
    return moved;
  }

  template <class F>
  DYN_INLINE void each_turn(F&& visit) const {
    take_turns(nodes, visit);
  }
  DYN_INLINE Real if_present(u32, const Real& with, const Real&) const { return with; }
  DYN_INLINE Real value(const Scalar* array, u32 turn) const { return array[turn]; }
  template <int Coupling>
  DYN_INLINE Real weight(u32 turn) const {
    return load(coupling_block<System, Scalar>(Coupling, block_weights) + first + u64{turn} * 32);
  }
};

template <class System, int Coupling>
struct LinkedPartners {
  static constexpr int together = 1;

  u64 first;  // of the weights and the partners
  Real links;

  DYN_INLINE explicit LinkedPartners(u32 node)
      : first(u64{coupling_block<System, u32>(Coupling, block_starts)[node / 32]} * 32 + node % 32),
        links(load(coupling_block<System, Scalar>(Coupling, block_links) + node)) {}
  DYN_INLINE LinkedPartners moved_by(u32) const { return *this; }

  template <class F>
  DYN_INLINE void each_turn(F&& visit) const {
    Scalar most = 0;
    unrolled<lane_count>([&](auto i) { most = larger(most, lane(links, i.value)); });
    take_turns(static_cast<u32>(most), visit);
  }
  DYN_INLINE Real if_present(u32 turn, const Real& with, const Real& without) const {
    return select(known_live(Real(static_cast<Scalar>(turn)) < links), with, without);
  }
  DYN_INLINE Real value(const Scalar* array, u32 turn) const {
    const u32* partners = coupling_block<System, u32>(Coupling, block_partners) + first + u64{turn} * 32;
#if DYN_GPU
    return array[*partners];
#else
    // Through memory, as in from_lanes(), the vector would wait for its parts to be stored.
    constexpr int width = native::width<Scalar>;
    Real values = Real(0);
    unrolled<lane_count>(
        [&](auto i) { values.part[i.value / width][i.value % width] = array[partners[i.value]]; });
    return values;
#endif
  }
  template <int>
  DYN_INLINE Real weight(u32 turn) const {
    return load(coupling_block<System, Scalar>(Coupling, block_weights) + first + u64{turn} * 32);
  }
};

}  // namespace dyn
