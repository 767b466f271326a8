// How a pipeline (pipeline.hpp) cuts up a field of two or three axes. Along the first axis lie *slabs*: rows,
// or planes. The other axes are cut into *tiles*, each with a *margin* that repeats its neighbours' sites.
#pragma once

#include "kernels/field/sites.hpp"
#include "kernels/keys.hpp"

namespace dyn {

// A field whose buffers take no more stays whole in a block's shared memory.
constexpr u64 on_chip_bytes = 46 << 10;

// The KiB of shared memory that a block can have on the kinds of GPU.
constexpr int shared_sizes[] = {48, 99, 163, 227};

// A pipeline's blocks on a multiprocessor have this many threads in all, which leaves each 128 registers.
constexpr int pipeline_threads = 512;

// A list has an entry for each of the shared sizes, or just one for the CPU.
struct TileKeys {
  DYN_KEY(Sizes, tile_depth);    // the sweeps in one pass; 0 if there is no pipeline
  DYN_KEY(Sizes, tile_band);     // the slabs that a sweep takes before the next one has its turn
  DYN_KEY(Sizes, tile_run);      // the slabs that a thread takes at once; it divides the band
  DYN_KEY(Sizes, tile_layers);   // the state, and the tangent vectors that share a pass
  DYN_KEY(Sizes, tile_rows);     // of a plane, without the margin
  DYN_KEY(Sizes, tile_columns);  // the same
};

// The entry of those lists that serves this device.
#if !DYN_GPU || __CUDA_ARCH__ < 800
constexpr int shared_class = 0;
#elif __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
constexpr int shared_class = 3;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 870
constexpr int shared_class = 2;
#else
constexpr int shared_class = 1;
#endif

// Indices from `low` up to `high`, along the slabs, the rows of a plane and the columns. They do not wrap, so
// those of a margin can lie outside the field.
struct Region {
  int low[3];
  int high[3];
};

template <class System>
struct Tiles {
  static constexpr int depth = System::tile_depth(shared_class);
  static constexpr int band = System::tile_band(shared_class);
  static constexpr int run = System::tile_run(shared_class);
  static constexpr int layers = System::tile_layers(shared_class);

  // The field's axis for each of a region's. In two dimensions, a slab has one row.
  static constexpr int axis_of(int side) { return System::rank == 3 || side == 2 ? side : 1 - side; }
  static constexpr int size(int side) { return System::shape(axis_of(side)); }
  static constexpr int reach(int side) { return System::reach(axis_of(side)); }
  static constexpr bool periodic(int side) { return System::edge(axis_of(side)) == edge_periodic; }

  // A tile's own sites. Vectors of lanes begin at multiples of their length.
  static constexpr int core(int side) {
    return side == 1 ? System::tile_rows(shared_class) : whole_vectors(System::tile_columns(shared_class));
  }
  static constexpr int count(int side) { return (size(side) - 1) / core(side) + 1; }
  static constexpr bool is_cut(int side) { return side == 0 || count(side) > 1; }
  // Whether the sites beyond the field's ends are computed like any others, as opposed to being *ghosts*,
  // which are copied after each sweep.
  static constexpr bool wraps(int side) { return periodic(side) && is_cut(side); }
  static constexpr int margin(int side) {
    const int sites = (is_cut(side) ? depth : 1) * reach(side);
    return side == 2 ? whole_vectors(sites) : sites;
  }
  static constexpr int extent(int side) { return core(side) + 2 * margin(side); }

  // Calls visit(region) with this block's or CPU thread's share of the field.
  template <class F>
  static DYN_INLINE void each(const FieldTeam<System>& team, F&& visit) {
    constexpr u32 tiles = count(1) * count(2);
    constexpr u32 slabs = tiles * size(0);
    // A share that reaches into a second tile fills the pipeline twice, which can cost more than idle parts.
    const u32 evenly = team.parts() / tiles * tiles;
    const bool even = evenly != 0 && slabs / evenly <= slabs / team.parts() + depth * reach(0) + band;
    const u32 parts = even ? evenly : team.parts();
    const auto end = static_cast<u32>(u64{slabs} * smaller(team.part() + 1, parts) / parts);
    DYN_ROLLED
    for (auto next = static_cast<u32>(u64{slabs} * team.part() / parts); next < end;) {
      const auto tile = static_cast<int>(next / size(0));
      const auto first = static_cast<int>(next % size(0));
      const int last = smaller(size(0), first + static_cast<int>(end - next));
      const int row = tile / count(2) * core(1);
      const int column = tile % count(2) * core(2);
      visit(Region{{first, row, column},
                   {last, smaller(row + core(1), size(1)), smaller(column + core(2), size(2))}});
      next += last - first;
    }
  }

  // The sites from which so many sweeps give those of `region`, without ghosts.
  static DYN_INLINE Region widened(Region region, int sweeps) {
    unrolled<3>([&](auto number) {
      constexpr int side = decltype(number)::value;
      region.low[side] -= sweeps * reach(side);
      region.high[side] += sweeps * reach(side);
      if constexpr (!wraps(side)) {
        region.low[side] = is_cut(side) ? larger(region.low[side], 0) : 0;
        region.high[side] = is_cut(side) ? smaller(region.high[side], size(side)) : size(side);
      }
    });
    return region;
  }

  // Calls visit(slab, row, column) for each run of the band from `first` on that has a site in `wanted`.
  template <class F>
  static DYN_INLINE void each_run(const Region& tile, const Region& wanted, int first, F&& visit) {
#if DYN_GPU
    constexpr u32 rows = is_cut(1) ? extent(1) : core(1);
    constexpr u32 columns = is_cut(2) ? extent(2) : core(2);
    constexpr u32 places = band / run * rows * columns;
    DYN_ROLLED
    for (u32 done = 0; done < places; done += System::team_threads) {
      const u32 place = done + threadIdx.x;
      const int slab = first + place / (rows * columns) * run;
      const int row = (is_cut(1) ? tile.low[1] - margin(1) : 0) + place / columns % rows;
      const int column = (is_cut(2) ? tile.low[2] - margin(2) : 0) + place % columns;
      if ((places % System::team_threads == 0 || place < places) & (slab + run > wanted.low[0]) &
          (slab < wanted.high[0]) & (row >= wanted.low[1]) & (row < wanted.high[1]) &
          (column >= wanted.low[2]) & (column < wanted.high[2]))
        visit(slab, row, column);
    }
#else
    static_cast<void>(tile);
    for (int slab = first; slab < smaller(first + band, wanted.high[0]); slab += run) {
      if (slab + run <= wanted.low[0]) continue;
      for (int row = wanted.low[1]; row < wanted.high[1]; ++row) {
        for (int column = wanted.low[2] & -lane_count; column < wanted.high[2]; column += lane_count)
          visit(slab, row, column);
      }
    }
#endif
  }

  static DYN_INLINE Site site_at(int slab, int row, int column) {
    Site site{{0, 0, wrapped<2>(column)}, 0};
    site.at[axis_of(0)] = wrapped<0>(slab);
    site.at[axis_of(1)] = wrapped<1>(row);
    site.offset = Sites<System>::offset_of(site.at[0], site.at[1], site.at[2]);
    return site;
  }

 private:
  static constexpr int whole_vectors(int sites) { return (sites + lane_count - 1) / lane_count * lane_count; }

  template <int Side>
  static DYN_INLINE int wrapped(int index) {
    return wraps(Side) ? Sites<System>::template along<axis_of(Side)>(index).index : index;
  }
};

}  // namespace dyn
