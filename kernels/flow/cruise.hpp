// The inner loop of a flow with explicit fixed steps. It takes a stretch of whole steps in which nothing
// begins, ends or is sampled, so it needs no masks, and gives the same bits as taking them one by one.
//
// A steady flow does not even test each step. If the stretch turns out to hold something rare, it is given up
// and taken again in the general loop. A flow with surfaces meets those too often for that, so it is
// *wary*: it stops before the first step that may hold one.
#pragma once

#include "kernels/flow/noise.hpp"
#include "kernels/flow/step.hpp"
#include "kernels/orbit/analysis.hpp"

namespace dyn {

// A cruise's *lookout* is shown each step. One that is wary tells the lanes for which it is `obstructed`. Any
// other may `note` steps that need more work once the stretch is over.
struct NoLookout {
  static constexpr bool wary = false;
  static constexpr u32 lengthening = 1;

  DYN_INLINE const Real* modes() const { return nullptr; }
  DYN_INLINE Mask overflowed() const { return no_lanes(); }
};

template <class System, class Analyses, class Lookout>
struct Cruise {
  using State = Real[System::dimension];
  using Step = FlowStep<System>;
  // The higher order makes longer steps useful, over which tangent vectors close in faster.
  static constexpr u32 tidy_every = System::Method::error_order > 4 ? tidy_steps / 2 : tidy_steps;
  static constexpr u32 steps = (System::step_cost < 2000 ? 32 : tidy_every) * Lookout::lengthening;
  // The stretches that one cruise may take. With a history, it begins by waiting for memory, so it had better
  // be long. On a GPU, stretches are joined wherever nothing is to be done between them.
  static constexpr u32 most_stretches =
      System::has_history ? 16
      : DYN_GPU && is_same<Lookout, NoLookout> && !System::ragged && System::step_cost < 2000 &&
              !Analyses::template any_has<Hook::tidy> && !Analyses::template any_has<Hook::settle>
          ? 8
          : 1;

  // Takes up to `most` steps from grid step `first`, and returns how many. Unless it is wary, that is all or
  // none: none if a live lane nears the bound, its notes overflow, or tidying comes too late for it.
  static DYN_HOT_LOOP u32 take(const Context<System>& context, const Course& course, const Wide& first,
                               State& x, State& slope, Analyses& analyses, Lookout& lookout, const Mask& live,
                               u32 most) {
    Cruise copies(context, course, first, analyses, lookout, live);
    if (!copies.warp_.has_whole_crews()) return 0;
    if constexpr (System::has_history) {
      copies.window_.open(*context.history);
      copies.window_.read(0, copies.stage_.past);
    }
    copies.stage_.move_to(context.constant, x,
                          context.at_time(course.time(first * course.dt), lookout.modes()));
    copy(slope, copies.slope_);
    if constexpr (Lookout::wary) {
      copies.run_warily(most);
      if constexpr (System::has_history) copies.window_.close(*context.history, copies.taken_);
      copies.hand_back(x, slope, analyses);
    } else if constexpr (DYN_GPU && !System::has_small_step) {
      // The start is needed again only if the stretch is given up. Left in registers, it would be moved out
      // of them and back in every step.
      Start start;
      copy(x, start.x);
      copy(slope, start.slope);
      start.analyses = analyses;
      keep_in_memory(&start);
      const bool stands = copies.run(most);
      copies.hand_back(x, slope, analyses);
      if (!stands) {
        keep_in_memory(&start);
        copy(start.x, x);
        copy(start.slope, slope);
        analyses = start.analyses;
        return 0;
      }
    } else {
      if (!copies.run(most)) return 0;
      copies.hand_back(x, slope, analyses);
    }
    lookout = copies.lookout_;
    return copies.taken_;
  }

 private:
  static constexpr u32 unrolled =
      !DYN_GPU || System::step_cost >= 2000 || Analyses::template any_has<Hook::bulky> ? 1 : 4;

  // Copies, which the compiler is free to keep in registers.
  const Context<System>& context_;
  const Course course_;
  const Wide first_;
  Analyses analyses_;
  Lookout lookout_;
  const Mask live_;
  crew::Warp warp_;
  Stage<System> stage_;
  State slope_;
  NoiseOf<System> noise_;
  typename System::History::Window window_;
  u32 taken_ = 0;
  Peak peak_;
  Mask late_ = no_lanes();

  DYN_INLINE Cruise(const Context<System>& context, const Course& course, const Wide& first,
                    const Analyses& analyses, const Lookout& lookout, const Mask& live)
      : context_(context),
        course_(course),
        first_(first),
        analyses_(analyses),
        lookout_(lookout),
        live_(live) {}

  // In grid steps. If only rare work needs a step's times, they are computed there, as long as the compiler
  // does not see that one step's end is the next one's start.
  DYN_INLINE Wide next_start() const { return first_ + Wide(static_cast<double>(taken_)); }
  DYN_INLINE Wide next_end() const {
    return System::autonomous ? next_start() + Wide(1.0) : first_ + Wide(static_cast<double>(taken_ + 1));
  }

  // Returns whether it was taken.
  DYN_INLINE bool take_step() {
    Step step(context_, course_, lookout_.modes(), next_start() * course_.dt, next_end() * course_.dt,
              System::has_usual_step ? Real(System::usual_whole()) : narrow(course_.dt));
    step.is_usual = System::has_usual_step;
    step.live = live_;
    step.stage[0] = stage_;
    if constexpr (System::has_history) {
      window_.fetch_ahead();
      step.window = &window_;
    }
    if constexpr (System::noises > 0) {
      const Real scale = Noise<System>::scale_for(step.share(1));
      Lookout::wary ? noise_.draw(context_, next_start(), scale, live_)
                    : noise_.draw_in_turn(context_, first_, taken_, scale);
    }
    step.take_from_first_stage(slope_, [&](int stage, Real* slope) {
      const bool joint = System::has_joint_rates && stage > 0 && stage + 1 < System::Method::stages;
      analyses_.template each<Hook::ride>(
          [&](auto& analysis, auto) { analysis.ride(step, stage, joint ? slope : nullptr); });
      return joint;
    });
    if constexpr (Lookout::wary) {
      Mask stops = lookout_.obstructed(step);
      DYN_UNROLL
      for (int i = 0; i < System::dimension; ++i)
        stops = either(stops, upper_word(step.trial.end[i]) >= upper_word(Real(System::bound())));
      if (any(both(live_, stops))) return false;
    } else {
      DYN_UNROLL
      for (int i = 0; i < System::dimension; ++i) peak_.show(step.trial.end[i]);
    }
    analyses_.template each<Hook::glide>([&](auto& analysis, auto) { analysis.glide(step); });
    if constexpr (!Lookout::wary && !is_same<Lookout, NoLookout>) lookout_.note(step, live_);
    stage_ = step.stage[System::Method::stages - 1];
    if constexpr (System::noises == 0) copy(step.trial.end_slope, slope_);
    if constexpr (System::has_history) window_.move_on(*context_.history, step, live_);
    ++taken_;
    return true;
  }

  DYN_INLINE void run_warily(u32 most) {
    DYN_ROLLED
    while (taken_ < most && take_step() && (unrolled == 1 || take_step())) {
    }
  }

  DYN_INLINE void split() {
    analyses_.template each<Hook::split>([&](auto& analysis, auto) { analysis.split(); });
  }
  DYN_INLINE void join() {
    analyses_.template each<Hook::join>([&](auto& analysis, auto) { analysis.join(warp_); });
  }

  DYN_INLINE void take_steps(bool tidies) {
    DYN_UNROLL_ON_GPU
    for (u32 i = 0; i < unrolled; ++i) {
      take_step();
      if (!tidies || i != 0) continue;
      join();
      analyses_.template each<Hook::tidy>(
          [&](auto& analysis, auto) { late_ = either(late_, analysis.tidy(true)); });
      split();
    }
  }

  struct Start {
    State x, slope;
    Analyses analyses;
  };

  DYN_INLINE void hand_back(State& x, State& slope, Analyses& analyses) const {
    copy(stage_.x, x);
    copy(slope_, slope);
    analyses = analyses_;
  }

  static DYN_INLINE void keep_in_memory([[maybe_unused]] void* values) {
#if DYN_GPU
    asm volatile("" : : "l"(values) : "memory");
#endif
  }

  DYN_INLINE bool run(u32 most) {
    constexpr bool tidies = Analyses::template any_has<Hook::tidy>;
    // In one block of code, the state's next steps can fill the waits of tidying.
    constexpr bool tidies_apart = tidies && unrolled > 1;
    split();
    DYN_ROLLED
    while (taken_ < (most_stretches == 1 ? steps : most)) {
      take_steps(tidies_apart || (tidies && taken_ % tidy_every == 0));
      if constexpr (tidies_apart && tidy_every == 2 * unrolled) {
        // Only in a loop without branches does a GPU take the arguments from its uniform registers. From the
        // others, a multiply-add has three operands to fetch, which takes longer.
        take_steps(false);
      } else {
        DYN_ROLLED
        while (tidies_apart && taken_ % tidy_every != 0) take_steps(false);
      }
    }
    join();
    // A NaN stays for good, so the last state shows it.
    return !any(live_ && (late_ || lookout_.overflowed() || !peak_.plainly_below(System::bound()) ||
                          !within_bound<System>(stage_.x)));
  }
};

}  // namespace dyn
