// A bundle's fingerprints: a hash table of the cells in which its orbits' limit sets have their outermost
// points. Cells of one orbit are joined into a group. The content, though not its place in the table, is the
// same in whatever order orbits are added and catalogues merged. The host compiles this header too.
#pragma once

#include "kernels/merges.hpp"

namespace dyn {

enum AttractorKind : u8 { kind_none, kind_cycle, kind_aperiodic, kind_equilibrium };
enum NoLabel : i32 { label_diverged = -1, label_unsettled = -2, label_past_cap = -3 };

struct CatalogueShape {
  u32 cells;  // With more, the catalogue is full, and its content means nothing.
  u32 features;
  u32 variables;

  static constexpr u32 head_words = 1;
  static constexpr u32 fixed_words = 9;
  constexpr u32 slots() const { return cells + cells / 2 + 1; }
  constexpr u32 entry_words() const { return fixed_words + features + 3 * variables; }
  constexpr u64 words() const { return head_words + u64{slots()} * entry_words(); }
  // 32-bit words that joining the cells into attractors takes.
  constexpr u64 scratch_words() const { return 1 + 3 * u64{cells} + slots(); }
};

// An orbit is counted in one of its cells. All words but the first four are merged by sum or maximum.
struct Entry {
  u64 key;     // odd for a cell of an aperiodic orbit
  u64 parent;  // its slot plus one; 0 for the root of a group
  u64 spare;   // a lock while orbits are added, later the label
  u64 shadow;  // while labelling: a group's cells beside a cycle, less its other cells
  u64 orbits;
  u64 first;  // the complements of the least point, period and time, so that zero means none
  u64 period;
  u64 time;
  u64 kind;

  // A centre is an odd multiple of half the cell's size, which is a power of two.
  DYN_INLINE double* centre() { return reinterpret_cast<double*>(this + 1); }
  // The first orbit's last state.
  DYN_INLINE double* point(const CatalogueShape& shape) { return centre() + shape.features; }
  // For each variable, ordered keys of -x and of x.
  DYN_INLINE u64* extent(const CatalogueShape& shape) {
    return reinterpret_cast<u64*>(point(shape) + shape.variables);
  }
};
static_assert(sizeof(Entry) == CatalogueShape::fixed_words * sizeof(u64));

class Catalogue {
 public:
  static constexpr u32 no_slot = ~0U;
  // Smaller keys stand for an orbit without a cell.
  static constexpr u64 least_key = 4;

  DYN_INLINE Catalogue(u64* words, const CatalogueShape& of) : shape(of), words_(words) {}

  const CatalogueShape shape;

  DYN_INLINE bool full() const { return read_shared(words_) > shape.cells; }
  DYN_INLINE Entry& operator[](u32 slot) const {
    return *reinterpret_cast<Entry*>(words_ + CatalogueShape::head_words + u64{slot} * shape.entry_words());
  }

  DYN_INLINE u64 key_of(const double* centre, bool aperiodic) const {
    u64 key = 0;
    for (u32 i = 0; i < shape.features; ++i) {
      key = (key ^ bit_cast<u64>(centre[i])) + 0x9e3779b97f4a7c15ULL;
      key = (key ^ key >> 32) * 0xbf58476d1ce4e5b9ULL;
      key = (key ^ key >> 29) * 0x94d049bb133111ebULL;
      key ^= key >> 32;
    }
    return (key & ~1ULL) | least_key | (aperiodic ? 1 : 0);
  }

  // With a centre, a cell that is not there yet is added.
  DYN_INLINE u32 find(u64 key, const double* centre = nullptr) const {
    auto slot = static_cast<u32>((key >> 32) * shape.slots() >> 32);
    for (u32 tries = 0; tries < shape.slots(); ++tries, slot = slot + 1 == shape.slots() ? 0 : slot + 1) {
      Entry& entry = (*this)[slot];
      u64 found = entry.key;
      if (found == key) return slot;
      if (full() || (found == 0 && centre == nullptr)) break;
      if (found == 0) found = exchange_zero(&entry.key, key);
      if (found == 0) {
        for (u32 i = 0; i < shape.features; ++i) entry.centre()[i] = centre[i];
        merge_sum(words_, 1ULL);
      }
      if (found == 0 || found == key) return slot;
    }
    return no_slot;
  }

  // A parent is always an earlier slot of the same group, so threads need no locks.
  DYN_INLINE u32 root(u32 slot) const {
    for (u64 above = 0; (above = read_shared(&(*this)[slot].parent)) != 0;
         slot = static_cast<u32>(above - 1)) {
      const u64 further = read_shared(&(*this)[static_cast<u32>(above - 1)].parent);
      if (further != 0) (*this)[slot].parent = further;
    }
    return slot;
  }

  DYN_INLINE void join(u32 a, u32 b) const {
    while (a != no_slot && b != no_slot && a != b) {
      a = root(a);
      b = root(b);
      if (a == b || exchange_zero(&(*this)[larger(a, b)].parent, smaller(a, b) + 1) == 0) return;
    }
  }

  // Adds what is known of some orbits to an entry.
  DYN_INLINE void add(Entry& to, const Entry& from, const double* point, const u64* extent) const {
    merge_sum(&to.orbits, from.orbits);
    merge_max(&to.period, from.period);
    merge_max(&to.time, from.time);
    merge_max(&to.kind, from.kind);
    for (u32 i = 0; i < 2 * shape.variables; ++i) merge_max(to.extent(shape) + i, extent[i]);
    for (bool waiting = merge_max(&to.first, from.first); waiting && read_shared(&to.first) == from.first;) {
      if (exchange_zero(&to.spare, 1) != 0) continue;
      publish_writes();
      if (read_shared(&to.first) == from.first) {
        for (u32 i = 0; i < shape.variables; ++i) to.point(shape)[i] = point[i];
      }
      publish_writes();
      *static_cast<volatile u64*>(&to.spare) = 0;
      waiting = false;
    }
  }

  DYN_INLINE void absorb(const Catalogue& other) const {
    if (other.full()) words_[0] = u64{shape.cells} + 1;
    for (u32 slot = 0; slot < shape.slots() && !full(); ++slot) {
      Entry& from = other[slot];
      if (from.key == 0) continue;
      const u32 own = find(from.key, from.centre());
      if (own != no_slot) add((*this)[own], from, from.point(shape), from.extent(shape));
      if (from.parent != 0) join(own, find(other[static_cast<u32>(from.parent - 1)].key));
    }
  }

 private:
  u64* words_;
};

}  // namespace dyn
