// The role of an analysis that uses tangent vectors. It derives from TangentUser, which carries the vectors
// along the orbit of a map or a flow: through steps, events and switches, while cruising and in a crew. The
// analysis itself, the `User`, has
//
//   start_vectors(lanes)           sets `tangents` where measuring begins;
//   renormalise(vectors)           keeps a copy of `tangents` within the precision's range. It is called
//                                  every few steps, for all lanes, and must touch nothing else;
//   finish(here, lane, outcome)    stores its results. measured() is the number of steps, or the time.
//
// An analysis that must see the vectors after every step passes `Watches`, and has
//
//   watch(elapsed, lanes)          `elapsed` counts from where measuring began.
//
// One with values of its own to keep also has reset() and serialise(), which call those of TangentUser.
#pragma once

#include "kernels/analyses/tangents.hpp"
#include "kernels/flow/variational.hpp"
#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct TangentKeys {
  DYN_KEY(Size, vectors);
  DYN_KEY(TangentTerms, tangent);  // the Jacobian times a vector
  DYN_KEY(Flag, with_volume);
  DYN_KEY(Terms, volume_change);  // the Jacobian's determinant, or for a flow its trace
  DYN_KEY(Flag, constant_volume_change);
  // For implicit methods: their derivatives along the moment's direction.
  DYN_KEY(TangentTerms, tangent_rate);
  DYN_KEY(Terms, volume_change_rate);
};

template <class Settings>
using TangentsOf = Tangents<larger<int>(Settings::vectors, 1), Settings::System::dimension>;

template <class User, class Settings, bool Watches>
struct MapCarrier : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  static constexpr Hooks hooks = keeps_state | Hook::open | Hook::before_step | Hook::finish;

  TangentsOf<Settings> tangents;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    tangents.serialise(visit);
  }
  DYN_INLINE void reset(const Here&) { tangents.start_at_identity(all_lanes()); }
  DYN_INLINE void open(const Here&, const Sample<System>&) { user().start_vectors(all_lanes()); }

  template <bool Measuring>
  DYN_INLINE void before_step(const Here& context, const Real* x, const Moment& at) {
    carry(context, x, at);
    user().renormalise(tangents);
    if constexpr (Watches)
      user().watch(Wide(static_cast<double>(at.step + 1 - Settings::begin())), all_lanes());
  }

 protected:
  DYN_INLINE void carry(const Here& context, const Real* x, const Moment& at) {
    Settings::template tangent<Settings::vectors>(context.constant, x, at, tangents.vector, tangents.vector);
  }
  static DYN_INLINE Wide measured() { return static_cast<double>(System::steps() - Settings::begin()); }

 private:
  DYN_INLINE User& user() { return static_cast<User&>(*this); }
};

// It measures over whole steps, from the start of the one that passes the transient. Adaptive steps land on
// that exactly. With `Aligns`, the vectors matter before then too, so they always have a say in a step's
// size.
template <class User, class Settings, bool Watches, bool Aligns = false>
struct FlowCarrier : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Step = FlowStep<System>;
  using Vectors = TangentsOf<Settings>;
  static constexpr int vectors = Settings::vectors;
  static constexpr Hooks hooks = follower | Hook::set_course | Hook::lands_on_transient | Hook::attempt |
                                 Hook::cross | Hook::ride | Hook::glide | Hook::split | Hook::join |
                                 Hook::tidy;

  Vectors tangents;
  Wide began;  // the elapsed time at which measuring did; negative until then
  // The logarithm of a volume's growth. A steady flow sums it in the scan's precision for a few steps first.
  Wide volume;
  Real recent_volume;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    tangents.serialise(visit);
    visit(began);
  }

  DYN_INLINE void reset(const Here&) {
    tangents.start_at_identity(all_lanes());
    began = -1.0;
  }

  DYN_INLINE void set_course(const Course& course, const Wide&) {
    length_ = course.length;
    recent_volume = Real(0);
  }

  DYN_INLINE Real attempt(const Step& step, const Wide& after, const Mask& live) {
    const Mask begins = live && began < Wide(0.0) &&
                        (System::adaptive ? step.from >= after : step.to > after * Wide(time_slack));
    began = select(begins, step.from, began);
    if (any(begins)) {
      user().start_vectors(begins);
      if constexpr (Settings::with_volume) {
        recent_volume = select(begins, Real(0), recent_volume);
        volume = select(begins, Wide(0.0), volume);
      }
    }
    const Real error = variational_.attempt(step, tangents.vector, System::steady ? recent_volume : Real(0));
    return Aligns ? error : select(began < Wide(0.0), Real(0), error);
  }

  DYN_INLINE void follow(const Step& step, const Real& cut, const Wide&, const Mask& lanes) {
    Vectors moved = tangents;
    const Real growth = variational_.advance(cut, moved.vector);
    if constexpr (Settings::with_volume && System::steady) {
      recent_volume = select(lanes, growth, recent_volume);
    } else if constexpr (Settings::with_volume) {
      volume = select(lanes, volume + widen(growth), volume);
    }
    if constexpr (vectors > 0) {
      tangents.take_where(lanes, moved);
      // A steady flow puts this off, as it does while cruising, but not beyond the orbit's end.
      const bool now = Watches || !System::steady || step.tidies;
      user().renormalise_where(now ? lanes : lanes && step.to >= length_);
    }
    if constexpr (Watches) user().watch(step.elapsed(cut) - began, lanes && began >= Wide(0.0));
  }

  template <class Jump>
  DYN_INLINE void cross(const Jump& jump) {
    DYN_UNROLL_VECTORS
    for (int k = 0; k < vectors; ++k) {
      // A jump acts on changes of the variables, and not on lengths.
      if constexpr (System::has_metric) convert<false>(jump, jump.before, tangents.vector[k]);
      jump.carry(tangents.vector[k]);
      if constexpr (System::has_metric) convert<true>(jump, jump.after, tangents.vector[k]);
    }
  }

  DYN_INLINE Mask may_cruise_to(const Wide& elapsed, const Wide& after) const {
    return Watches ? (Aligns ? no_lanes() : elapsed < after) : began >= Wide(0.0) || elapsed < after;
  }

  DYN_INLINE void ride(const Step& step, int stage, Real* slope) {
    rider_.ride(step, stage, tangents.vector, recent_volume, slope);
  }

  DYN_INLINE void glide(const Step& step) {
    const Real growth = rider_.glide(step, tangents.vector, recent_volume);
    if constexpr (Settings::with_volume) recent_volume = growth;
  }

  DYN_INLINE void split() { tangents.split(); }
  DYN_INLINE void join(const crew::Warp& warp) { tangents.join(warp); }

  DYN_INLINE Mask tidy(bool) {
    user().renormalise(tangents);
    return no_lanes();
  }

  DYN_INLINE void renormalise_where(const Mask& lanes) {
    if (System::steady && !any(lanes)) return;
    Vectors renormalised = tangents;
    user().renormalise(renormalised);
    tangents.take_where(lanes, renormalised);
  }

 protected:
  DYN_INLINE Wide measured() const { return length_ - began; }

 private:
  Wide length_;
  VariationalOf<Settings, vectors, Settings::with_volume> variational_;
  VariationalOf<Settings, smaller(vectors, Vectors::own_count), Settings::with_volume> rider_;

  template <bool ToLengths, class Jump>
  static DYN_INLINE void convert(const Jump& jump, const Real* x, Real* vector) {
    Real unit[System::dimension];
    System::metric(jump.context.constant, x, jump.at, unit);
    DYN_UNROLL
    for (int i = 0; i < System::dimension; ++i)
      vector[i] = select(jump.lanes, ToLengths ? vector[i] * unit[i] : vector[i] / unit[i], vector[i]);
  }

  DYN_INLINE User& user() { return static_cast<User&>(*this); }
};

template <class User, class Settings, bool Watches = false>
using TangentUser = Either<Settings::System::is_flow, FlowCarrier<User, Settings, Watches>,
                           MapCarrier<User, Settings, Watches>>;

}  // namespace dyn
