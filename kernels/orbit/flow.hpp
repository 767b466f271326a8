// Integrates a flow. Each lane has its own time and step, so all that follows a step is under a mask.
#pragma once

#include "kernels/flow/control.hpp"
#include "kernels/flow/crossings.hpp"
#include "kernels/flow/settling.hpp"
#include "kernels/flow/wary.hpp"
#include "kernels/orbit/analysis.hpp"
#include "kernels/orbit/slice.hpp"

namespace dyn {

struct FlowKeys : StepKeys, StageKeys, ToleranceKeys, SectionKeys, SurfaceKeys, SettlingKeys {
  DYN_KEY(Flag, steady);  // all steps are explicit, fixed and whole
  DYN_KEY(Flag, ragged);  // orbits differ in their numbers of steps
  // A step needs so few registers that what only rare events need should not get more.
  DYN_KEY(Flag, has_small_step);
  DYN_KEY(Number, max_steps);
  DYN_KEY(ExactTerms, course);  // the members of a Course, with the signed time for the heading
};

template <class SystemType, class AnalysesType>
struct FlowOrbit {
  using System = SystemType;
  using Analyses = AnalysesType;
  using Here = Context<System>;
  using Step = FlowStep<System>;
  using State = Real[System::dimension];
  static constexpr bool lockstep = false;
  static constexpr bool ragged = System::ragged;
  static constexpr int least_blocks = System::has_small_step ? 2 : 0;  // as for a map
  static constexpr bool has_surfaces = System::guard_count > 0;
  static constexpr bool may_stop = Analyses::template any_has<Hook::cut_short>;
  static constexpr bool cuts_steps = has_surfaces || may_stop;
  static constexpr bool has_points = System::has_section || System::sampled;
  // An analysis that both follows steps and observes points needs them in their order.
  static constexpr bool defers_crossings =
      System::may_defer_crossings && !may_stop && !Analyses::template any_has_both<Hook::follow, Hook::observe>;
  using Section = Either<defers_crossings, TameSection<System>, typename System::Section>;

  Wide elapsed;
  State x, slope;
  Mask going;
  Real verdict;      // its marker: status_ok with any doubts, or else its failure
  Wide grid_steps;   // whole fixed steps taken
  Wide other_steps;  // adaptive trials, and steps cut at a surface
  Mask crossed;      // the section, after the transient
  Either<System::adaptive, StepControl<System>, Absent> control;
  Either<has_surfaces, Surfaces<System>, Absent> surfaces;
  Either<has_points, Section, Absent> section;
  Either<System::settles, Settling<System>, Absent> settling;
  Analyses analyses;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(elapsed, x, slope, going, verdict);
    if constexpr (!System::adaptive) visit(grid_steps);
    if constexpr (System::adaptive || has_surfaces) visit(other_steps);
    if constexpr (System::has_section) visit(crossed);
    control.serialise(visit);
    surfaces.serialise(visit);
    section.serialise(visit);
    settling.serialise(visit);
    analyses.template each<Hook::serialise>([&](auto& analysis, auto) { analysis.serialise(visit); });
  }

  // Lanes in `carried` go on from where their last orbit ended.
  DYN_COLD void start(const Here& context, const Mask& carried) {
    plot_course(context);
    elapsed = grid_steps = other_steps = 0.0;
    const Moment at{course_.start, 0, context.point, modes()};
    State initial;
    System::initial(context.constant, x, at, initial);
    copy_where(!carried, initial, x);
    if constexpr (has_surfaces) System::modes(context.constant, x, at, surfaces.mode);
    System::step(context.constant, x, at, slope);

    // Times that depend on parameters can be checked only here.
    going =
        course_.length < Wide(infinity()) && course_.transient < course_.length && is_finite(course_.start);
    going = going && course_.dt * Wide(0x1p52) > course_.length &&
            course_.interval * Wide(0x1p52) > course_.length;
    for (const Wide& after : after_) going = going && after < course_.length;
    analyses.template each<Hook::reset>([&](auto& analysis, auto) { analysis.reset(context); });
    verdict = select(going, Real(status_ok), Real(marker_of(failure_times)));
    end_diverged(going && !within_bound<System>(x));
    crossed = no_lanes();

    if constexpr (System::settles) settling.reset(x);
    if constexpr (System::adaptive) control.reset(course_, x, slope);
    if constexpr (has_points) section.reset(context, course_, x, at, usual_step(), points_needed_after());
    if constexpr (has_surfaces) {
      Real velocity[System::dimension + 1];
      DYN_UNROLL
      for (int i = 0; i <= System::dimension; ++i)
        velocity[i] = i < System::dimension ? slope[i] * course_.heading : course_.heading;
      surfaces.reset(context, x, at, velocity, usual_step());
    }
  }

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

  DYN_INLINE Mask running() const { return going; }
  DYN_INLINE Wide share_done() const { return elapsed / course_.length; }
  DYN_INLINE Mask whole() const {
    return verdict == Real(status_ok) ||
           (System::population_count > 0 ? verdict == Real(doubtful) : no_lanes());
  }
  DYN_INLINE u8 status(int index) const {
    const auto marker = static_cast<u8>(static_cast<int>(lane(verdict, index)));
    const bool never_crossed = System::has_section && is_set(whole() && !crossed, index);
    return never_crossed ? (marker & ~status_bits) | status_no_crossing : marker;
  }

 private:
  static constexpr u8 doubtful = status_ok | bit_of(doubt_lost_population);
  static constexpr bool cruises_steadily = System::steady && (defers_crossings || !Section::finds_zeros);
  // Tangent vectors are tidied, and orbits leap, at steps that must not depend on where other lanes stop a cruise.
  static constexpr bool cruises_warily = !cruises_steadily && !System::adaptive && !System::Method::implicit &&
                                         !Analyses::template any_has<Hook::tidy> && !System::settles && WaryLookout<System>::all_are_tame();
  using Lookout = Either<cruises_warily, WaryLookout<System>, Either<defers_crossings, CrossingNotes<System>, NoLookout>>;
  using Cruiser = Cruise<System, Analyses, Lookout>;
  // The steps between two checks of all that is not urgent.
  static constexpr u32 stretch = System::steady || cruises_warily ? Cruiser::steps : System::step_cost < 2000 ? 32 : 1;
  using Waiting = Either<defers_crossings, Backlog<System>, Absent>;

  Course course_;
  Int allowance_;  // the `other_steps` left, up to a stretch of them
  Real least_step_;
  u64 next_cruise_;              // in steps of the slice
  Wide after_[Analyses::count];  // for each analysis, the time up to which it does not measure

  DYN_INLINE const Real* modes() const {
    if constexpr (has_surfaces) {
      return surfaces.mode;
    } else {
      return nullptr;
    }
  }

  DYN_INLINE Real usual_step() const {
    if constexpr (System::adaptive) {
      return control.size;
    } else {
      return narrow(course_.dt);
    }
  }

  // Calls visit(analysis, after) for those that have the hook.
  template <Hook H, class F>
  DYN_INLINE void each_with(F&& visit) {
    analyses.template each<H>(
        [&](auto& analysis, auto tag) { visit(analysis, after_[Analyses::index_of(tag)]); });
  }

  DYN_INLINE void plot_course(const Here& context) {
    Wide times[6];
    System::course(context.input, context.point, times);
    const Real heading = System::forward ? Real(1) : select(times[5] < Wide(0.0), Real(-1), Real(1));
    course_ = {times[0], times[1], times[2], times[3], times[4], heading};
    analyses.all([&](auto& analysis, auto tag) {
      analysis.transient(context.input, context.point, after_ + Analyses::index_of(tag));
    });
    each_with<Hook::set_course>(
        [&](auto& analysis, const Wide& after) { analysis.set_course(course_, after); });
  }

  DYN_INLINE Wide points_needed_after() {
    Wide earliest = !System::has_section ? Wide(infinity()) : System::settles ? Wide(0.0) : course_.transient;
    each_with<Hook::observe>([&](auto&, const Wide& after) { earliest = lesser(after, earliest); });
    return earliest;
  }

  // Gives a function that shows a point of the section, or a sample, to the analyses.
  template <bool IsNew = true>
  DYN_INLINE auto emitter(const Here& context) {
    return [this, &context](const Sample<System>& seen, const Wide& when, const Mask& here) {
      if constexpr (IsNew && System::settles && System::has_section) settling.add_crossing(context, seen.value, when, here);
      crossed = crossed || (here && when > course_.transient * Wide(time_slack));
      each_with<Hook::observe>([&](auto& analysis, const Wide& after) {
        analysis.observe(context, seen, here && when > after * Wide(time_slack));
      });
    };
  }

  DYN_INLINE void leap(const Here& context, const Mask& lanes) {
    settling.repeated = 0.0;
    const Wide time = settling.find_leap(context, course_, x, slope, elapsed, Real(stretch) * usual_step(),
                                         System::adaptive ? Wide(0.0) : course_.dt, lanes, emitter<false>(context));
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
    section.work_off(context, course_, lanes, backlog, emitter(context));
  }

  DYN_INLINE void end_where(const Mask& lanes, Failure failure) {
    verdict = select(lanes, Real(marker_of(failure)), verdict);
    going = going && !lanes;
  }

  DYN_INLINE void end_diverged(const Mask& lanes) {
    Mask finite = lanes;
    DYN_UNROLL
    for (int i = 0; i < System::dimension; ++i) finite = finite && is_finite(x[i]);
    end_where(lanes, failure_not_finite);
    end_where(finite, failure_beyond_bound);
  }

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

  // Takes steps in the fast loop, if nothing stands in the way, and returns how many of the stretch that does
  // away with. That loop has no masks, so it must not run while a lane that has arrived still holds results to be
  // stored.
  DYN_INLINE u32 cruise(const Here& context, const Mask& present, Slice& slice, Waiting& backlog) {
    // A wary cruise may go on after the step with an obstacle and the one that completes it.
    constexpr u32 if_hindered = cruises_warily ? stretch - 2 : 0;
    if constexpr (cruises_steadily || cruises_warily) {
      const Wide to = (grid_steps + Wide(double{stretch})) * course_.dt;
      Lookout lookout = make_lookout(backlog);
      Mask clear = to * Wide(time_slack) < course_.length;
      if constexpr (cruises_warily) clear = clear && is_on_grid() && lookout.is_calm(narrow(course_.dt));
      if constexpr (has_points && !Section::finds_zeros) clear = clear && section.may_cruise_to(course_, to);
      each_with<Hook::may_cruise_to>(
          [&](auto& analysis, const Wide& after) { clear = clear && analysis.may_cruise_to(to, after); });
      if (!neighbours_agree(!any(going && !clear)) || any(present && !going && whole())) return if_hindered;
      if (slice.steps < next_cruise_) return 0;
      const u32 taken = Cruiser::take(context, course_, grid_steps, x, slope, analyses, lookout, known_live(going));
      if (cruises_steadily && taken == 0) next_cruise_ = slice.steps + 8 * stretch;  // The cause may last.
      if constexpr (defers_crossings) section = lookout.section;
      grid_steps = grid_steps + Wide(static_cast<double>(taken));
      elapsed = grid_steps * course_.dt;
      count_steps(taken, taken * count_lanes(going), slice);
      if (taken == stretch) return stretch;
    }
    return if_hindered;
  }

  // The general loop. It goes on from step `first` of the stretch, and returns how far it came.
  DYN_INLINE u32 take_steps(const Here& context, u32 first, Slice& slice, Waiting& backlog) {
    constexpr bool is_limited = System::adaptive || has_surfaces;
    if (first == stretch) return first;
    const Int allowed = truncate(narrow(lesser(Wide(System::max_steps()) - other_steps, Wide(stretch + 1.0))));
    allowance_ = allowed;
    least_step_ = narrow(fma(Wide(0x1p-50), elapsed, Wide(1e-37)));
    u32 taken = first;
    u32 busy = 0;
    DYN_ROLLED
    for (; taken < stretch && any(going) && !any(backlog_is_full()); ++taken) {
      busy += count_lanes(known_live(going));
      take_step(context, known_live(going), !System::steady || taken % Cruiser::tidy_every == 0, backlog);
    }
    if constexpr (is_limited) other_steps = other_steps + widen(allowed - allowance_);
    count_steps(taken - first, busy, slice);
    return taken;
  }

  DYN_INLINE Mask is_on_grid() const { return has_surfaces ? elapsed == grid_steps * course_.dt : all_lanes(); }

  // Where the next step would end if nothing cuts it.
  DYN_INLINE Wide next_time(Mask& shortened) {
    if constexpr (System::adaptive) {
      Real size = lesser(narrow(course_.dt), control.size);
      if constexpr (has_surfaces) size = lesser(surfaces.step_limit(), size);
      if constexpr (has_points) size = lesser(section.step_limit(course_, elapsed), size);
      Wide stop = course_.length;
      each_with<Hook::limit_step>([&](auto& analysis, const Wide&) { size = analysis.limit_step(size); });
      each_with<Hook::lands_on_transient>(
          [&](auto&, const Wide& after) { stop = select(after > elapsed, lesser(after, stop), stop); });
      // A sliver before a stop would be a wasted step.
      const Mask lands = fma(widen(size), Wide(1.01), elapsed) >= stop;
      shortened = lands || size < control.size;
      return select(lands, stop, elapsed + widen(size));
    } else {
      const Wide next = (grid_steps + Wide(1.0)) * course_.dt;
      return select(next * Wide(time_slack) >= course_.length, course_.length, next);
    }
  }

  DYN_INLINE void take_step(const Here& context, const Mask& live, bool tidies, Waiting& backlog) {
    Mask shortened = no_lanes();
    const Wide to = next_time(shortened);
    const Mask is_whole = System::adaptive ? no_lanes() : both(is_on_grid(), to < course_.length);
    Step step(context, course_, modes(), elapsed, to, narrow(select(is_whole, course_.dt, to - elapsed)));
    step.tidies = tidies;
    Real error = Real(0);
    if constexpr (System::adaptive) {
      error = step.take(x, slope, control.tolerances);
    } else {
      step.take(x, slope);
    }
    each_with<Hook::attempt>(
        [&](auto& analysis, const Wide& after) { error = max(analysis.attempt(step, after, live), error); });
    const Mask accepted = System::adaptive ? live && error <= Real(1) : live;

    if constexpr (defers_crossings) section.note(step, points_needed_after(), accepted, backlog);
    Mask jumped = no_lanes();
    if (!System::adaptive || any(accepted)) jumped = accept(step, accepted);
    if constexpr (System::adaptive) {
      control.update(abs(step.h), error, accepted, shortened || jumped, live);
      control.tolerances.reach(x);
    }
    if constexpr (System::population_count > 0) {
      const Moment now{course_.time(elapsed), 0, context.point, modes()};
      const Mask lost = control.tolerances.has_lost_a_population(context.constant, x, now, course_.heading);
      verdict = select(both(going, lost), Real(doubtful), verdict);
    }
    if constexpr (System::adaptive || has_surfaces) {
      allowance_ = select(System::adaptive ? live : jumped, allowance_ - Int(1), allowance_);
      const Mask out_of_steps = allowance_ <= Int(0);
      Mask stalled = out_of_steps;
      if constexpr (System::adaptive) stalled = either(stalled, !(control.size > least_step_));
      if (any(going && stalled)) {
        end_where(going && out_of_steps, failure_out_of_steps);
        end_where(going && stalled, failure_step_vanished);
      }
    }
  }

  // Moves the lanes to the step's end, or to its first surface. Returns those that met one.
  DYN_INLINE Mask accept(const Step& step, const Mask& lanes) {
    const Here& context = step.context;
    Real cut = Real(1);
    Mask jumped = no_lanes();
    if constexpr (has_surfaces) jumped = surfaces.find(step, lanes, cut);
    Mask stops = no_lanes();
    each_with<Hook::cut_short>([&](auto& analysis, const Wide& after) {
      stops = stops || analysis.cut_short(step, cut, after, lanes);
    });
    jumped = jumped && !stops;
    crossed = crossed || stops;

    const auto emit = emitter(context);
    if constexpr (has_points && !defers_crossings) section.scan(step, cut, lanes, emit);
    each_with<Hook::follow>(
        [&](auto& analysis, const Wide& after) { analysis.follow(step, cut, after, lanes); });

    copy_where(lanes, step.trial.end, x);
    copy_where(lanes, step.trial.end_slope, slope);
    elapsed = select(lanes, step.to, elapsed);
    if (cuts_steps && any(jumped || stops)) {
      State reached;
      step.trial.at(cut, reached);
      copy_where(lanes, reached, x);
      elapsed = select(lanes, step.elapsed(cut), elapsed);
    }
    grid_steps = select(lanes && (has_surfaces ? elapsed >= step.to : all_lanes()), grid_steps + Wide(1.0),
                        grid_steps);

    if constexpr (has_surfaces) {
      if (any(jumped)) {
        Jump<System> jump{context, jumped, step.moment(cut), {}, {}, {}, {}, {}, {}, {}, {}};
        surfaces.prepare(x, jump);
        analyses.template each<Hook::cross>([&](auto& analysis, auto) { analysis.cross(jump); });
        if constexpr (has_points) section.jump(step, jump, cut, surfaces.next_modes(), emit);
        end_where(surfaces.finish(jump, step, elapsed, usual_step()), failure_chatter);
        copy_where(jumped, jump.after, x);
        DYN_UNROLL
        for (int i = 0; i < System::dimension; ++i) slope[i] = select(jumped, jump.slope_after[i], slope[i]);
      }
    }

    const Mask escaped = lanes && !stops && !within_bound<System>(x);
    const Mask arrived = stops || (lanes && elapsed >= course_.length);
    if (any(escaped || arrived)) {
      end_diverged(escaped);
      going = going && !arrived;

      const Sample<System> last(context, x, {course_.time(elapsed), 0, context.point, modes()});
      analyses.template each<Hook::arrive>(
          [&](auto& analysis, auto) { analysis.arrive(context, last, arrived); });
    }
    return jumped;
  }
};

}  // namespace dyn
