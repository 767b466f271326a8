// Integrates a flow, in stretches of steps: cruising where it can, and else step by step.
#pragma once

#include "kernels/flow/stepper.hpp"
#include "kernels/flow/wary.hpp"
#include "kernels/orbit/slice.hpp"

namespace dyn {

struct FlowKeys : StepKeys, StageKeys, ToleranceKeys, SectionKeys, SurfaceKeys, SettlingKeys, NoiseKeys {
  DYN_KEY(Flag, steady);  // all steps are explicit, fixed and whole
  DYN_KEY(Flag, ragged);  // orbits differ in their numbers of steps
  // A step needs so few registers that what only rare events need should not get more.
  DYN_KEY(Flag, has_small_step);
  // A symplectic step that is cut, because an angle goes round, ends where the whole step would have.
  DYN_KEY(Flag, rejoins_grid);
  DYN_KEY(Number, max_steps);
  DYN_KEY(ExactTerms, course);  // the members of a Course, with the signed time for the heading
};

template <class SystemType, class AnalysesType>
struct FlowOrbit : FlowStepper<SystemType, AnalysesType> {
  using System = SystemType;
  using Analyses = AnalysesType;
  using Stepper = FlowStepper<System, Analyses>;
  using Here = Context<System>;
  using Section = typename Stepper::Section;
  using Stepper::elapsed, Stepper::x, Stepper::slope, Stepper::going, Stepper::grid_steps,
      Stepper::other_steps;
  using Stepper::has_surfaces, Stepper::has_points, Stepper::defers_crossings;
  using Stepper::surfaces, Stepper::section, Stepper::settling, Stepper::analyses, Stepper::whole;
  static constexpr bool lockstep = false;
  static constexpr bool ragged = System::ragged;
  // As for a map. Waiting for a history takes more threads, for which only single precision has the room.
  static constexpr int least_blocks = !System::has_small_step                      ? 0
                                      : System::has_history && sizeof(Scalar) == 4 ? 4
                                                                                   : 2;

  DYN_HOT_LOOP void advance(const Here& context, const Mask& present, Slice& slice) {
    plot_course(context);
    going = going && present;
    next_cruise_ = 0;
    const u64 were_going = lane_bits(going);
    Waiting backlog;
    if constexpr (defers_crossings) section.waiting = Real(0);
    u32 taken = 0;  // of the present stretch
    for (bool pauses = !any(going) || slice.over(8 * stretch); !pauses;) {
      if (taken == 0 && any(going)) taken = cruise(context, present, slice, backlog);
      taken = take_steps(context, taken, slice, backlog);
      if (taken == stretch || !any(going)) {
        taken = 0;
        analyses.template each<Hook::settle>([&](auto& analysis, auto) { analysis.settle(); });
        analyses.template each<Hook::reach>([&](auto& analysis, auto) { analysis.reach(elapsed, going); });
        pauses = !any(going) || (slice.refills && lane_bits(going) != were_going) || slice.over(8 * stretch);
      }
      if constexpr (defers_crossings) work_off(context, due_for_work_off(taken == 0, pauses), backlog);
      if constexpr (System::settles) {
        if (const Mask due = going && settling.is_due(elapsed); taken == 0 && any(due)) leap(context, due);
      }
    }
  }

 private:
  using Waiting = typename Stepper::Waiting;
  using Stepper::course_, Stepper::allowance_, Stepper::least_step_;
  using Stepper::plot_course, Stepper::points_needed_after, Stepper::usual_step, Stepper::is_on_grid,
      Stepper::take_step;
  static constexpr bool cruises_steadily = System::steady && (defers_crossings || !Section::finds_zeros);
  // Tangent vectors are tidied, and orbits leap, at steps that must not depend on where other lanes stop a
  // cruise.
  static constexpr bool cruises_warily =
      !cruises_steadily && !System::adaptive && !System::Method::implicit && Stepper::has_fixed_delays() &&
      !Analyses::template any_has<Hook::tidy> && !System::settles && WaryLookout<System>::all_are_tame();
  using Lookout =
      Either<cruises_warily, WaryLookout<System>, Either<defers_crossings, CrossingNotes<System>, NoLookout>>;
  using Cruiser = Cruise<System, Analyses, Lookout>;
  // The steps between two checks of all that is not urgent.
  static constexpr u32 stretch = System::steady || cruises_warily ? Cruiser::steps
                                 : System::step_cost < 2000       ? 32
                                                                  : 1;

  u64 next_cruise_;  // in steps of the slice

  DYN_INLINE void count_steps(u32 steps, u32 of_all_lanes, Slice& slice) const {
    slice.steps += steps;
    if constexpr (ragged) slice.busy_steps += of_all_lanes;
  }

  DYN_INLINE Lookout make_lookout(Waiting& backlog) {
    if constexpr (cruises_warily) {
      return {surfaces, section};
    } else if constexpr (defers_crossings) {
      return {{}, section, points_needed_after(), &backlog};
    } else {
      return {};
    }
  }

  // Whether nothing begins, ends or is sampled within so many steps, in any lane.
  DYN_INLINE bool is_clear_for(u32 steps, const Lookout& lookout) {
    const Wide to = (grid_steps + Wide(static_cast<double>(steps))) * course_.dt;
    Mask clear = to * Wide(time_slack) < course_.length;
    if constexpr (cruises_warily) clear = clear && is_on_grid() && lookout.is_calm(narrow(course_.dt));
    if constexpr (System::has_history) clear = clear && this->history.may_cruise();
    if constexpr (has_points && !Section::finds_zeros) clear = clear && section.may_cruise_to(course_, to);
    this->template each_with<Hook::may_cruise_to>(
        [&](auto& analysis, const Wide& after) { clear = clear && analysis.may_cruise_to(to, after); });
    return neighbours_agree(!any(going && !clear));
  }

  // Takes steps in the fast loop, if nothing stands in the way, and returns how many of the stretch that does
  // away with. That loop has no masks, so it must not run while a lane that has arrived still holds results
  // to be stored.
  DYN_INLINE u32 cruise(const Here& context, const Mask& present, Slice& slice, Waiting& backlog) {
    // A wary cruise may go on after the step with an obstacle and the one that completes it.
    constexpr u32 if_hindered = cruises_warily ? stretch - 2 : 0;
    if constexpr (cruises_steadily || cruises_warily) {
      Lookout lookout = make_lookout(backlog);
      if (!is_clear_for(stretch, lookout) || any(present && !going && whole())) return if_hindered;
      if (slice.steps < next_cruise_) return 0;
      constexpr u32 longest = Cruiser::most_stretches * stretch;
      const u32 most = longest > stretch && is_clear_for(longest, lookout) ? longest : stretch;
      const u32 taken =
          Cruiser::take(context, course_, grid_steps, x, slope, analyses, lookout, known_live(going), most);
      if (cruises_steadily && taken == 0) next_cruise_ = slice.steps + 8 * stretch;  // The cause may last.
      if constexpr (defers_crossings) section = lookout.section;
      grid_steps = grid_steps + Wide(static_cast<double>(taken));
      elapsed = grid_steps * course_.dt;
      count_steps(taken, taken * count_lanes(going), slice);
      if constexpr (Analyses::template any_has<Hook::stopped>) {
        this->crossed = this->crossed || analyses.stopped_lanes();
        going = going && !analyses.stopped_lanes();
      }
      if (taken == most) return stretch;
    }
    return if_hindered;
  }

  // The general loop. It goes on from step `first` of the stretch, and returns how far it came.
  DYN_INLINE u32 take_steps(const Here& context, u32 first, Slice& slice, Waiting& backlog) {
    constexpr bool is_limited = System::adaptive || has_surfaces;
    if (first == stretch) return first;
    const Int allowed =
        truncate(narrow(lesser(Wide(System::max_steps()) - other_steps, Wide(stretch + 1.0))));
    allowance_ = allowed;
    if (first == 0) least_step_ = narrow(fma(Wide(0x1p-50), elapsed, Wide(1e-37)));
    u32 taken = first;
    u32 busy = 0;
    NoiseOf<System> noise;
    DYN_ROLLED
    for (; taken < stretch && any(going) && !any(backlog_is_full()); ++taken) {
      busy += count_lanes(known_live(going));
      take_step(context, known_live(going), !System::steady || taken % Cruiser::tidy_every == 0, backlog,
                noise);
    }
    if constexpr (is_limited) other_steps = other_steps + widen(allowed - allowance_);
    count_steps(taken - first, busy, slice);
    return taken;
  }

  DYN_INLINE void leap(const Here& context, const Mask& lanes) {
    settling.repeated = 0.0;
    const Wide time = settling.find_leap(context, course_, x, slope, elapsed, Real(stretch) * usual_step(),
                                         System::adaptive ? Wide(0.0) : course_.dt, lanes,
                                         this->template emitter<false>(context));
    const Mask leaps = time > Wide(0.0);
    if constexpr (System::adaptive) {
      elapsed = elapsed + time;
    } else {
      const Mask on_grid = is_on_grid();
      grid_steps = select(leaps, grid_steps + round(time / course_.dt), grid_steps);
      elapsed = select(leaps, select(on_grid, grid_steps * course_.dt, elapsed + time), elapsed);
    }
    if constexpr (has_points && !Section::finds_zeros) section.next = section.next + settling.repeated;
  }

  DYN_INLINE Mask backlog_is_full() const {
    if constexpr (defers_crossings) return section.is_full();
    return no_lanes();
  }

  // The longer crossings wait, the more lanes have some. But where an analysis also looks at steps, or orbits
  // leap, it matters when they are shown, and so that must depend neither on other lanes nor on pauses.
  DYN_INLINE Mask due_for_work_off(bool stretch_is_over, bool pauses) const {
    if constexpr (System::settles || Analyses::template any_has_both<Hook::attempt, Hook::observe>)
      return stretch_is_over ? all_lanes() : section.is_full();
    return neighbours_agree(!pauses && !any(section.is_half_full())) ? no_lanes() : all_lanes();
  }

  DYN_HOT_LOOP void work_off(const Here& context, const Mask& lanes, const Waiting& backlog) {
    section.work_off(context, course_, lanes, backlog, this->emitter(context));
  }
};

}  // namespace dyn
