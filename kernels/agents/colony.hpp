// The agents of one lattice: what their kernel is told, where they are kept, and the lanes that act for them.
#pragma once

#include "kernels/field/sites.hpp"
#include "kernels/keys.hpp"

namespace dyn {

// The lattice's last variable counts the agents at each site.
struct AgentKeys {
  DYN_KEY(ExactTerms, agent_count);
  DYN_KEY(Count, most_agents);  // at any point of the scan
  DYN_KEY(Size, own_values);    // that each carries
  DYN_KEY(Flag, exclusive);     // a site holds at most one

  DYN_KEY(StartTerms, may_start);  // not 0 at the sites on which agents may start
  DYN_KEY(StartTerms, initial_values);
  // It gives each variable's value at the agent's site, the agent's values if it stays, the same if it moves,
  // and its step along each of the three axes.
  DYN_KEY(Terms, turn);
  DYN_KEY(Size, turn_means);
  DYN_KEY(Sizes, leaf_uses);  // for each leaf, the functions that need it
  DYN_KEY(Count, agents_key);
  DYN_KEY(Size, agent_draws);

  // For each variable.
  DYN_KEY(Sizes, is_set);    // whether a turn can change it at the agent's site
  DYN_KEY(Sizes, is_taken);  // whether an agent that moves takes it along

  DYN_KEY(Sizes, sight);      // how far a turn reads along each axis
  DYN_KEY(Flag, sees_moves);  // it reads a variable that moves change
};

// By turn(), initial_values() and may_start().
enum LeafUse { used_in_turn = 1, used_in_start = 2, used_in_site = 4 };

// The lanes that act together for consecutive agents: a warp, or the lanes of one CPU thread. A set of them
// has a bit for each.
struct Squad {
  static constexpr u32 width = DYN_GPU ? 32 : lane_count;

#if DYN_GPU
  static DYN_INLINE u32 own_lane() { return threadIdx.x % 32; }
  static DYN_INLINE u32 vote(Mask mask) { return __ballot_sync(~0U, mask); }
  static DYN_INLINE void sync() { __syncwarp(); }
#else
  static DYN_INLINE u32 own_lane() { return 0; }  // the thread's first
  static DYN_INLINE u32 vote(const Mask& mask) { return static_cast<u32>(lane_bits(mask)); }
  static DYN_INLINE void sync() {}
#endif
  static constexpr u32 threads = width / lane_count;

  static DYN_INLINE Mask mask(u32 lanes) { return mask_of(lanes >> own_lane()); }
  static DYN_INLINE u32 first(u32 count) { return count >= 32 ? ~0U : (1U << count) - 1; }
};

// The site of each of a thread's lanes.
template <class System>
struct Places {
  Real index[3];

  // Calls visit(axis) for those that the lattice has.
  template <class F>
  static DYN_INLINE void each_axis(F&& visit) {
    unrolled<System::rank, 3 - System::rank>(visit);
  }

  static DYN_INLINE Places origin() { return {{Real(0), Real(0), Real(0)}}; }

  DYN_INLINE Int offsets() const {
    Int offset = Int(0);
    each_axis([&](auto axis) {
      constexpr int length = axis.value == 2 ? Sites<System>::pitch : System::shape(axis.value);
      offset = offset * Int(length) + truncate(index[axis.value]);
    });
    return offset;
  }
};

// It lies in the orbit's record, in the same form on all devices: two single numbers, and then a column for
// each axis and each value of the agents' own.
template <class System>
struct Colony {
  static constexpr int first_axis = 3 - System::rank;
  static constexpr int columns = System::rank + System::own_values;

  double* record;

  // A squad may begin at the last agent. Its other lanes then find agents at the first site.
  static DYN_INLINE u32 column_length() { return static_cast<u32>(System::most_agents() + 63) / 32 * 32; }
  static DYN_INLINE u32 record_values() { return 2 + columns * column_length() / (8 / sizeof(Scalar)); }

  DYN_INLINE double& count() const { return record[0]; }  // -1 if they could not all be placed
  DYN_INLINE double& diverged() const { return record[1]; }
  DYN_INLINE Scalar* column(int index) const {
    return reinterpret_cast<Scalar*>(record + 2) + u64{column_length()} * index;
  }
  DYN_INLINE Scalar* places(int axis) const { return column(axis - first_axis); }
  DYN_INLINE Scalar* values(int index) const { return column(System::rank + index); }

  // Of the agents from `first` on.
  DYN_INLINE Places<System> places_from(u32 first) const {
    Places<System> found = Places<System>::origin();
    Places<System>::each_axis([&](auto axis) { found.index[axis.value] = load(places(axis.value) + first); });
    return found;
  }

  // NaN for an agent that only other points of the scan have.
  DYN_INLINE double value(u64 agent, u64 index) const {
    return static_cast<double>(agent) < count() ? column(static_cast<int>(index))[agent] : not_a_number();
  }
};

}  // namespace dyn
