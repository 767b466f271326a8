// A section whose crossings cost next to nothing on the steps that have none.
//
// It serves a section's term that is *tame*: a polynomial of low degree, or a variable's slope. Such a term
// cannot wiggle faster than the step's interpolant, so the Bernstein coefficients of the cubic through its
// values and rates at a step's ends bound it. If they all have one sign, the step has no crossing.
//
// Any other step is put in a backlog. Among many lanes, some cross in nearly every step, so locating each
// crossing at once would keep the others waiting all the time. The backlog is instead worked off after a
// stretch of steps, in all lanes together.
#pragma once

#include "kernels/flow/cruise.hpp"
#include "kernels/flow/section.hpp"

namespace dyn {

// The steps that may hold a crossing, oldest first. It is indexed by a variable, which on a GPU would move
// all that it is a member of out of the registers, so it stands apart from the orbit.
template <class System>
struct Backlog {
  static constexpr int depth = 16;

  struct Entry {
    Dense<System::dimension, System::Method::degree> path;
    Wide from, to;
    Real noise;
    Real farthest;  // as in TameSection, before this step
  };
  Entry entry[depth];
};

template <class System>
struct TameSection : ZeroSection<System> {
  using Step = FlowStep<System>;
  using Entries = Backlog<System>;
  using ZeroSection<System>::watch;
  static constexpr int dimension = System::dimension;

  Real waiting;  // entries in the backlog, which is empty whenever an orbit pauses

  // The term's farthest value from 0 since it last changed sign. It tells the side, and whether the term has
  // risen above the noise.
  DYN_INLINE Real& farthest() { return watch.side; }

  DYN_INLINE void reset(const Context<System>&, const Course&, const Real*, const Moment&, const Real&,
                        const Wide&) {
    watch.reset(Real(0), Real(0));
  }

  DYN_INLINE Real step_limit(const Course&, const Wide&) const { return Real(infinity()); }
  DYN_INLINE Mask is_full() const { return waiting >= Real(Entries::depth); }
  DYN_INLINE Mask is_half_full() const { return waiting >= Real(Entries::depth / 2); }

  // No analysis wants a point up to `needed_after`. A lane that is full loses its step.
  DYN_INLINE void note(const Step& step, const Wide& needed_after, const Mask& lanes, Entries& backlog) {
    Real b[4];
    this->bound(step, b);
    farthest() = select(both(lanes, upper_word(b[0]) > upper_word(farthest())), b[0], farthest());
    const Mask suspect = both(lanes, either(signs_differ(b), upper_word(b[0]) == Int(0)));
    if (!any(suspect)) return;

    const Real side = sign(farthest());
    const Mask changes = side * b[3] < Real(0);
    const Mask once_the_other_way = changes && side == Real(System::section_direction) &&
                                    side * b[0] > Real(0) &&
                                    (side * b[1] >= Real(0) || side * b[2] <= Real(0));
    const Mask wanted = suspect && !once_the_other_way && step.to > needed_after;
    if (any(wanted)) {
      const Real noise = this->noise_in(step);
      // A flow at rest on the section only jitters across it.
      const Mask plain =
          either(either(abs(farthest()) > noise, abs(b[3]) > noise),
                 greater(abs(b[1]), abs(b[2])) >
                     (System::section_of_maxima ? abs(step.h) * Real(1.0 / 3) * noise : noise));
      append({step.trial, step.from, step.to, noise, farthest()}, wanted && plain && !is_full(), backlog);
    }
    farthest() = select(suspect && changes, Real(0), farthest());
  }

  // Calls emit(sample, elapsed, lanes) for the crossings that these lanes have waiting, in order.
  template <class Emit>
  DYN_INLINE void work_off(const Context<System>& context, const Course& course, const Mask& lanes,
                           const Entries& backlog, Emit&& emit) {
    DYN_ROLLED
    for (int place = 0; place < Entries::depth; ++place) {
      const Mask here = lanes && waiting > Real(static_cast<Scalar>(place));
      if (!any(here)) break;
      const auto& entry = backlog.entry[place];
      Step step(context, course, nullptr, entry.from, entry.to, narrow(entry.to - entry.from));
      static_cast<decltype(entry.path)&>(step.trial) = entry.path;
      ZeroSection<System> search{{sign(entry.farthest), abs(step.h), abs(entry.farthest) > entry.noise}};
      search.scan_above(entry.noise, step, Real(1), known_live(here), emit);
    }
    waiting = select(lanes, Real(0), waiting);
  }

 private:
  DYN_INLINE void append(const typename Entries::Entry& next, const Mask& lanes, Entries& backlog) {
    DYN_ROLLED
    for (Mask left = lanes; any(left);) {
      const Scalar place = lane(waiting, scalar::lowest_bit(lane_bits(left)));
      const Mask here = known_live(left && waiting == Real(place));
      auto& entry = backlog.entry[static_cast<int>(place)];
      entry.path.take_where(here, next.path);
      entry.from = select(here, next.from, entry.from);
      entry.to = select(here, next.to, entry.to);
      entry.noise = select(here, next.noise, entry.noise);
      entry.farthest = select(here, next.farthest, entry.farthest);
      left = left && !here;
    }
    waiting = select(lanes, waiting + Real(1), waiting);
  }
};

// A tame section as a cruise sees it.
template <class System>
struct CrossingNotes : NoLookout {
  // Each time that the backlog is worked off costs as much as some tens of steps.
  static constexpr u32 lengthening = 4;

  TameSection<System> section;
  Wide needed_after;
  Backlog<System>* backlog;

  DYN_INLINE void note(const FlowStep<System>& step, const Mask& live) {
    section.note(step, needed_after, live, *backlog);
  }
  DYN_INLINE Mask overflowed() const { return section.is_full(); }
};

}  // namespace dyn
