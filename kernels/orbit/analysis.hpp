// The seam between steppers and analyses.
#pragma once

#include "kernels/merges.hpp"
#include "kernels/orbit/context.hpp"

namespace dyn {

// Few enough that tangent vectors seldom leave the precision's range, or fall onto one another.
constexpr u32 tidy_steps = sizeof(Scalar) == 4 ? 8 : 16;

// An analysis derives from this and hides the hooks that it needs. `Settings` is generated from the
// analysis's plan. On a map, `Settings::begin` is the last step that it does not measure.
template <class Settings>
struct Analysis : Settings {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Seen = Sample<System>;

  // Whether observe_repeated() over one lap of a cycle gives the same bits as observing every step.
  static constexpr bool skips_repeats = false;
  // On a map, the step from which before_step() is called.
  static constexpr u64 prepare_from = Settings::begin;
  // The longest exact cycle whose laps may be skipped from there up to `begin`.
  static constexpr u32 skips_unmeasured = 0;
  // On a map, whether it has next_mark(), which gives the first step after a given one to call mark() at.
  static constexpr bool has_marks = false;
  // On a map, whether it has tidy() and retrace().
  static constexpr bool defers = false;
  // Whether a GPU block must hold orbits of one bundle only.
  static constexpr bool tiled = false;
  // On a map, whether it keeps many values and takes many instructions a step.
  static constexpr bool bulky = false;

  // The values that a paused orbit keeps.
  template <class Visitor>
  DYN_INLINE void fields(Visitor&) {}
  // A new orbit starts.
  DYN_INLINE void reset(const Here&) {}
  // A launch takes the orbit up, or puts it down.
  DYN_INLINE void attach(const Here&) {}
  DYN_INLINE void detach(const Here&) {}
  // The last state before those measured.
  DYN_INLINE void open(const Here&, const Seen&) {}
  // The state that the map is about to leave.
  template <bool Measuring>
  DYN_INLINE void before_step(const Here&, const Real*, const Moment&) {}
  // A measured state. Lanes outside the mask hold nothing of use.
  DYN_INLINE void observe(const Here&, const Seen&, const Mask&) {}
  // Work that can wait is done here, every `tidy_steps` steps or sooner. Returns the lanes for which it came
  // too late. A flow then takes its steps again, one by one; on a map, the analysis's retrace() is called.
  DYN_INLINE Mask tidy(bool /*measuring*/) { return no_lanes(); }
  // Called at step numbers that depend on nothing else, to move short sums into long ones.
  DYN_INLINE void settle() {}
  // A map's orbits have run to their end, at this state.
  DYN_INLINE void conclude(const Here&, const Real*, const Mask&) {}
  // Stores one lane's results.
  DYN_INLINE void finish(const Here&, int, Outcome&) {}

  // On a flow, observe() is shown the section's points, unless the analysis follows the flow through the
  // hooks below. `after` is the elapsed time up to which it does not measure.
  static constexpr bool follows_flow = false;
  // Whether it is shown a section's points all the same.
  static constexpr bool also_sees_section = false;
  // Whether adaptive steps must end exactly at `after`.
  static constexpr bool lands_on_transient = false;
  // At each launch, before anything else.
  template <class Course>
  DYN_INLINE void set_course(const Course&, const Wide& /*after*/) {}
  DYN_INLINE Real limit_step(const Real& size) const { return size; }
  // A trial step. The result is an error over its tolerance, which can reject it.
  template <class Step>
  DYN_INLINE Real attempt(const Step&, const Wide& /*after*/, const Mask&) {
    return Real(0);
  }
  // The trial step is taken, up to the share `cut` of it.
  template <class Step>
  DYN_INLINE void follow(const Step&, const Real& /*cut*/, const Wide& /*after*/, const Mask&) {}
  // An event or a switch at the end of that.
  template <class Jump>
  DYN_INLINE void cross(const Jump&) {}
  // A steady flow cruises through stretches in which nothing begins or ends. Then glide() alone is called
  // for each step, in all lanes, and must give the same bits as attempt() and follow().
  DYN_INLINE Mask may_cruise_to(const Wide& elapsed, const Wide& after) const { return elapsed < after; }
  template <class Step>
  DYN_INLINE void glide(const Step&) {}
  // Around each run of glides.
  DYN_INLINE void split() {}
  DYN_INLINE void join(const crew::Company&) {}
  // After each settle().
  DYN_INLINE void reach(const Wide& /*elapsed*/, const Mask&) {}
  // The state at the orbit's end.
  DYN_INLINE void arrive(const Here&, const Seen&, const Mask&) {}

  // All threads of a GPU block call these around their orbits. The argument is the accumulators of the
  // block's bundle if the launch is tiled, and else of the batch's first.
  static DYN_INLINE void open_tile() {}
  static DYN_INLINE void close_tile(const Launch&, u64*) {}
  // Stores a bundle's results. The accumulators are a copy that is not merged any further.
  static DYN_INLINE void finish_bundle(const Launch&, const Team&, u64*, u64) {}
  // After that, for each of the bundle's points: stores results that depend on the whole bundle.
  static DYN_INLINE void label(const Launch&, u64* /*accumulators*/, u64 /*row*/) {}

 protected:
  static DYN_INLINE void doubt_bundle(const Launch& launch, const Team& team, u64 bundle, Doubt doubt) {
    if (team.rank == 0) launch.results[System::bundle_status_result][bundle] |= bit_of(doubt);
  }
};

template <class T>
struct Tag {
  using Type = T;
};

template <class... Member>
struct AnalysisList : Member... {
  static constexpr int count = sizeof...(Member);
  static constexpr bool tiled = (Member::tiled || ... || false);
  template <u64 Step>
  static constexpr bool defer_after = ((Member::prepare_from <= Step && Member::defers) || ... || false);
  template <u64 Step>
  static constexpr u32 longest_skip_after() {
    const u32 limits[] = {(Member::prepare_from > Step || Member::skips_repeats ? ~0U
                           : Member::begin > Step                               ? Member::skips_unmeasured
                                                                                : 0)...};
    u32 least = ~0U;
    for (const u32 limit : limits) least = smaller(least, limit);
    return least;
  }
  template <u64 Step>
  static constexpr bool bulky_after = ((Member::prepare_from <= Step && Member::bulky) || ... || false);
  template <u64 Step>
  static constexpr bool active_after = ((Member::prepare_from <= Step) || ... || false);
  static constexpr bool has_marks = (Member::has_marks || ... || false);

  template <class F>
  DYN_INLINE void each(F&& visit) {
    (visit(static_cast<Member&>(*this), Tag<Member>{}), ...);
  }
  template <class F>
  static DYN_INLINE void each_type(F&& visit) {
    (visit(Tag<Member>{}), ...);
  }

  // The first step after `step` at which an analysis changes what it does, or `end`.
  static constexpr u64 next_change(u64 step, u64 end) {
    const u64 changes[] = {end, Member::prepare_from..., Member::begin...};
    for (const u64 change : changes) {
      if (change > step && change < end) end = change;
    }
    return end;
  }
};

}  // namespace dyn
