// Numbers the attractors in a bundle's catalogue, and stores their table and each orbit's label.
#pragma once

#include "kernels/attractors/groups.hpp"
#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct LabelKeys {
  DYN_KEY(Size, features);      // the values by which attractors are told apart
  DYN_KEY(Size, coordinates);   // of a cell in the catalogue
  DYN_KEY(Flag, scaled);        // features are measured against their own sizes
  DYN_KEY(Flag, chosen_terms);  // the features do not show the whole state
  DYN_KEY(Offset, catalogue);
  DYN_KEY(Count, cells);
  DYN_KEY(Count, labels);
  DYN_KEY(Offset, wanderers);  // if `scaled`

  DYN_KEY(Result, attractor_result);
  DYN_KEY(Result, key_result);  // memory for each orbit's cell, until labels are known
  DYN_KEY(Result, count_result);
  // The table of attractors.
  DYN_KEY(Result, kind_result);
  DYN_KEY(Result, period_result);
  DYN_KEY(Result, period_time_result);
  DYN_KEY(Result, share_result);
  DYN_KEY(Result, point_result);
  DYN_KEY(Result, min_result);
  DYN_KEY(Result, max_result);
};

template <class Settings>
struct Labels : Analysis<Settings> {
  using System = typename Settings::System;

  static DYN_INLINE Catalogue catalogue_in(u64* accumulators) {
    return {accumulators + Settings::catalogue(),
            {static_cast<u32>(Settings::cells()), Settings::coordinates, System::dimension}};
  }

  static DYN_INLINE void finish_bundle(const Launch& launch, const BundleTeam& team, u64* words, u64 bundle) {
    const Catalogue catalogue = catalogue_in(words);
    for (u32 label = team.rank; label < Settings::labels(); label += team.size)
      store_row(launch, bundle * Settings::labels() + label, catalogue.shape, nullptr);
    i32& count = reinterpret_cast<i32*>(launch.results[Settings::count_result])[bundle];
    if (catalogue.full()) {
      if (team.rank == 0) count = label_past_cap;
      return;
    }
    const Groups<Settings::features, Settings::coordinates> groups(catalogue, team);
    groups.join();

    const u64 wanderers = Settings::scaled ? words[Settings::wanderers()] : 0;
    const auto labels = static_cast<i32>(Settings::labels());
    u64 found = 0;
    groups.each([&](u32 own) {
      Entry& cell = groups[own];
      i32 label = label_unsettled;
      if (is_attractor(cell, wanderers)) {
        ++found;
        label = 0;
        for (u32 i = 0; i < groups.cells && label < labels; ++i)
          label +=
              is_attractor(groups[i], wanderers) && read_shared(&groups[i].first) > read_shared(&cell.first)
                  ? 1
                  : 0;
        if (label == labels) label = label_past_cap;
      }
      cell.spare = static_cast<u64>(label);
      if (label >= 0) store_row(launch, bundle * Settings::labels() + label, catalogue.shape, &cell);
    });
    found = team.sum(found);
    if (team.rank == 0) count = static_cast<i32>(found);
    // A continuous family yields ever more labels as the starts get denser.
    // It is suspected from 12 attractors on, if they are at least the square root of the bundle's points.
    if (!Settings::chosen_terms && found >= 12 && found * found >= System::bundle_points())
      Analysis<Settings>::doubt_bundle(launch, team, bundle, doubt_many_attractors);
  }

  static DYN_INLINE void label(const Launch& launch, u64* accumulators, u64 row) {
    const Catalogue catalogue = catalogue_in(accumulators);
    const u64 key = reinterpret_cast<const u64*>(launch.results[Settings::key_result])[row];
    const i32 label = key < Catalogue::least_key ? -static_cast<i32>(key)
                      : catalogue.full()
                          ? label_past_cap
                          : static_cast<i32>(catalogue[catalogue.root(catalogue.find(key))].spare);
    reinterpret_cast<i32*>(launch.results[Settings::attractor_result])[row] = label;
    if (label < label_diverged)
      launch.results[System::status_result][row] |=
          bit_of(label == label_unsettled ? doubt_unsettled : doubt_past_cap);
  }

 private:
  // Transient chaos loses orbits all the time, and its last few look like an attractor. So an aperiodic group
  // must outnumber the `wanderers`: the bundle's orbits that were seen to leave one set for another.
  static DYN_INLINE bool is_attractor(const Entry& cell, u64 wanderers) {
    return read_shared(&cell.parent) == 0 && static_cast<i64>(read_shared(&cell.shadow)) <= 0 &&
           ((cell.key & 1) == 0 || read_shared(&cell.orbits) >= wanderers);
  }

  static DYN_INLINE void store_row(const Launch& launch, u64 row, const CatalogueShape& shape,
                                   Entry* attractor) {
    const auto reals = [&](int id) { return reinterpret_cast<double*>(launch.results[id]); };
    const bool used = attractor != nullptr;
    const u64 kind = used ? read_shared(&attractor->kind) : u64{kind_none};
    const bool cycle = kind == kind_cycle;
    launch.results[Settings::kind_result][row] = static_cast<u8>(kind);
    reinterpret_cast<i32*>(launch.results[Settings::period_result])[row] =
        cycle ? static_cast<i32>(~read_shared(&attractor->period)) : 0;
    if constexpr (Settings::period_time_result >= 0)
      reals(Settings::period_time_result)[row] =
          cycle ? bit_cast<double>(~read_shared(&attractor->time)) : not_a_number();
    reals(Settings::share_result)[row] =
        used ? static_cast<double>(read_shared(&attractor->orbits)) / System::bundle_points() : 0;
    for (int i = 0; i < System::dimension; ++i) {
      const u64 at = row * System::dimension + i;
      const auto side = [&](int which) {
        return from_ordered_key(read_shared(attractor->extent(shape) + 2 * i + which));
      };
      reals(Settings::point_result)[at] = used ? read_shared(attractor->point(shape) + i) : not_a_number();
      reals(Settings::min_result)[at] = used ? 0 - side(0) : not_a_number();
      reals(Settings::max_result)[at] = used ? side(1) : not_a_number();
    }
  }
};

}  // namespace dyn
