// The number of connected groups of cells that a bundle visits.
#pragma once

#include "kernels/analyses/components.hpp"
#include "kernels/analyses/marks.hpp"

namespace dyn {

struct BandcountKeys : GridKeys {
  DYN_KEY(Offset, visited);        // a bit for each cell
  DYN_KEY(Offset, survived);       // a word that is set if any orbit ran to its end
  DYN_KEY(Size, private_room);     // for the cells that each lane marks for itself; 0 if it does not
  DYN_KEY(Number, bundle_states);  // 0 if it is not known beforehand
  DYN_KEY(Result, bandcount_result);
};

template <class Settings>
struct Bandcount : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Seen = Sample<System>;
  static constexpr Hooks hooks = accumulator | Hook::detach | Hook::observe_repeated;

  Grid<Settings> grid;
  Marks<Settings::private_room> marks;

  DYN_INLINE void attach(const Here& context) {
    grid.attach(context);
    marks.clear();
  }

  DYN_INLINE void detach(const Here& context) { marks.merge(Settings::cells(), visited(context)); }

  DYN_INLINE void observe(const Here& context, const Seen& seen, const Mask& live) {
    Mask inside = live;
    const Int cell = grid.cell(seen.value, inside);
    marks.mark(Settings::cells(), cell, inside, visited(context));
  }

  DYN_INLINE void observe_repeated(const Here& context, const Seen& seen, const Mask& live, const Wide&) {
    observe(context, seen, live);
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    if (outcome.whole) merge_max(context.bundle[index] + Settings::survived(), 1);
  }

  static DYN_INLINE void finish_bundle(const Launch& launch, const BundleTeam& team, u64* bundle_words,
                                       u64 bundle) {
    u32* bands = reinterpret_cast<u32*>(launch.results[Settings::bandcount_result]) + bundle;
    const bool survived = bundle_words[Settings::survived()] != 0;
    const auto* bits = reinterpret_cast<const u32*>(bundle_words + Settings::visited());
    const u64 found = survived ? team.sum(Components<Settings>::count(team, bits)) : 0;
    if (team.rank == 0) *bands = survived ? static_cast<u32>(found) : static_cast<u32>(-1);
    if (found < 2 || Settings::bundle_states() == 0) return;
    u64 cells = 0;
    for (u32 i = team.rank; i < Components<Settings>::words(); i += team.size)
      cells += scalar::count_bits(bits[i]);
    // With so few visits to a cell, even uniform chance would leave holes.
    // To fill c cells takes about ln c + 3 states for each.
    const auto visited = static_cast<double>(team.sum(cells));
    if (Settings::bundle_states() < visited * (scalar::log(visited) + 3))
      Analysis<Settings>::doubt_bundle(launch, team, bundle, doubt_sparse_bands);
  }

 private:
  static DYN_INLINE auto visited(const Here& context) {
    return [&](int index) { return reinterpret_cast<u32*>(context.bundle[index] + Settings::visited()); };
  }
};

}  // namespace dyn
