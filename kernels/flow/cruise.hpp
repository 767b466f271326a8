// The inner loop of a steady flow: one with explicit fixed steps and no surfaces. It takes a stretch of
// steps in which nothing begins, ends or is sampled, so it needs no masks, and gives the same bits as taking
// them one by one.
#pragma once

#include "kernels/flow/step.hpp"
#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct NoNotes {
  static constexpr u32 lengthening = 1;

  template <class Step>
  DYN_INLINE void note(const Step&, const Mask&) {}
  DYN_INLINE Mask overflowed() const { return no_lanes(); }
};

// `Notes` is shown each step, and keeps those that need more work once the stretch is over.
template <class System, class Analyses, class Notes>
struct Cruise {
  using State = Real[System::dimension];
  // The higher order makes longer steps useful, over which tangent vectors close in faster.
  static constexpr u32 tidy_every = System::Method::error_order > 4 ? tidy_steps / 2 : tidy_steps;
  static constexpr u32 steps = (System::step_cost < 2000 ? 32 : tidy_every) * Notes::lengthening;

  // From grid step `first`. If a live lane nears the bound, its notes overflow, or tidying comes too late for
  // it, nothing is changed and the result is false.
  static DYN_INLINE bool take(const Context<System>& context, const Course& course, const Wide& first,
                              State& x, State& slope, Analyses& analyses, Notes& notes, const Mask& live) {
    const crew::Warp warp;
    if (!warp.has_whole_crews()) return false;
    if constexpr (sizeof(Scalar) < sizeof(double)) {
      // Steps differ by the rounding of their ends, which single precision seldom sees.
      const Wide blur = (first + Wide(double{steps})) * course.dt * Wide(0x1p-50);
      const Real size = equal_size(course);
      if (warp.agrees(!any(live && (narrow(course.dt - blur) != size || narrow(course.dt + blur) != size))))
        return run<true>(context, course, first, x, slope, analyses, notes, live, warp);
    }
    return run<false>(context, course, first, x, slope, analyses, notes, live, warp);
  }

 private:
  static constexpr u32 unrolled =
      DYN_GPU && System::step_cost < 2000 && !Analyses::template any_has<Hook::bulky> ? 4 : 1;

  static DYN_INLINE Real equal_size(const Course& course) {
    return System::has_usual_step ? Real(System::usual_step()) : narrow(course.dt);
  }

  template <bool EqualSteps>
  static DYN_HOT_LOOP bool run(const Context<System>& context, const Course& times, const Wide& first,
                               State& x, State& slope, Analyses& analyses, Notes& notes, const Mask& live,
                               const crew::Warp& warp) {
    const Course course = times;
    State state, rate;
    copy(x, state);
    copy(slope, rate);
    Analyses local = analyses;
    Notes own_notes = notes;
    const auto split = [&] {
      local.template each<Hook::split>([&](auto& analysis, auto) { analysis.split(); });
    };
    const auto join = [&] {
      local.template each<Hook::join>([&](auto& analysis, auto) { analysis.join(warp); });
    };
    split();
    Peak peak;
    Wide number = first;
    Wide from = first * course.dt;
    const auto take_step = [&] {
      number = number + Wide(1.0);
      FlowStep<System> step(context, course, nullptr, from, number * course.dt);
      if constexpr (EqualSteps) step.h = equal_size(course) * (System::forward ? Real(1) : course.heading);
      step.is_usual = EqualSteps && System::has_usual_step;
      step.take(state, rate);
      local.template each<Hook::glide>([&](auto& analysis, auto) { analysis.glide(step); });
      own_notes.note(step, live);
      step.trial.at_end(state);
      copy(step.trial.end_slope, rate);
      from = step.to;
      DYN_UNROLL
      for (int i = 0; i < System::dimension; ++i) peak.show(state[i]);
    };
    Mask late = no_lanes();
    const auto tidy = [&] {
      join();
      local.template each<Hook::tidy>(
          [&](auto& analysis, auto) { late = either(late, analysis.tidy(true)); });
      split();
    };
    const auto take_steps = [&](bool tidies) {
      DYN_UNROLL_ON_GPU
      for (u32 i = 0; i < unrolled; ++i) {
        take_step();
        if (tidies && i == 0) tidy();
      }
    };
    DYN_ROLLED
    for (u32 stretch = 0; stretch < steps / tidy_every; ++stretch) {
      // In one block of code, the state's next steps can fill the waits of tidying.
      if constexpr (unrolled > 1) take_steps(true);
      DYN_ROLLED
      for (u32 taken = unrolled > 1 ? unrolled : 0; taken < tidy_every; taken += unrolled)
        take_steps(unrolled == 1 && taken == 0);
    }
    join();
    // A NaN stays for good, so the last state shows it.
    if (any(live && (late || own_notes.overflowed() || !peak.plainly_below(System::bound()) ||
                     !within_bound<System>(state))))
      return false;
    copy(state, x);
    copy(rate, slope);
    analyses = local;
    notes = own_notes;
    return true;
  }
};

}  // namespace dyn
