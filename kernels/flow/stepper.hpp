// A flow's state, and one step of it with all that may happen there. Each lane has its own time and step, so
// all that follows a step is under a mask.
#pragma once

#include "kernels/flow/control.hpp"
#include "kernels/flow/crossings.hpp"
#include "kernels/flow/faults.hpp"
#include "kernels/flow/settling.hpp"
#include "kernels/orbit/analysis.hpp"

namespace dyn {

template <class SystemType, class AnalysesType>
struct FlowStepper {
  using System = SystemType;
  using Analyses = AnalysesType;
  using Here = Context<System>;
  using Step = FlowStep<System>;
  using State = Real[System::dimension];
  static constexpr bool has_surfaces = System::guard_count > 0;
  static constexpr bool may_stop = Analyses::template any_has<Hook::cut_short>;
  static constexpr bool cuts_steps = has_surfaces || may_stop;
  static constexpr bool leaves_grid = has_surfaces || System::has_history;
  static constexpr bool has_points = System::has_section || System::sampled;
  // An analysis that both follows steps and observes points needs them in their order.
  static constexpr bool defers_crossings = System::may_defer_crossings && !may_stop &&
                                           !Analyses::template any_has_both<Hook::follow, Hook::observe>;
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
  typename System::History history;
  Either<System::rejoins_grid, State, Absent> grid_state;  // at the end of the grid's present step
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
    history.serialise(visit);
    if constexpr (System::rejoins_grid) visit(grid_state);
    analyses.template each<Hook::serialise>([&](auto& analysis, auto) { analysis.serialise(visit); });
  }

  // Lanes in `carried` go on from where their last orbit ended.
  DYN_COLD void start(const Here& context, const Mask& carried) {
    plot_course(context);
    elapsed = grid_steps = other_steps = 0.0;
    const Moment at = context.at_time(course_.start, modes());
    State initial;
    System::initial(context.constant, x, at, initial);
    copy_where(!carried, initial, x);
    if constexpr (System::has_history) history.start(x, carried);
    if constexpr (has_surfaces) System::modes(context.constant, x, at, surfaces.mode);
    System::step(context.constant, x, at, slope);
    if constexpr (System::has_history) history.set_first_slope(x, slope);
    if constexpr (System::rejoins_grid) copy(x, grid_state);

    // Times that depend on parameters can be checked only here.
    going =
        course_.length < Wide(infinity()) && course_.transient < course_.length && is_finite(course_.start);
    going = going && course_.dt * Wide(0x1p52) > course_.length &&
            course_.interval * Wide(0x1p52) > course_.length;
    for (const Wide& after : after_) going = going && after < course_.length;
    if constexpr (System::has_history || System::noises > 0) going = going && course_.heading > Real(0);
    analyses.template each<Hook::reset>([&](auto& analysis, auto) { analysis.reset(context); });
    verdict = select(going, Real(status_ok), Real(marker_of(failure_times)));
    if constexpr (System::has_faults) {
      Real marker;
      System::start_fault(context.constant, x, at, &marker);
      end_at_fault(going && !carried && marker != Real(0), marker);
    }
    end_diverged(going && !within_bound<System>(x));
    if constexpr (System::has_history) check_history(context, going);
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

 protected:
  static constexpr u8 doubtful = status_ok | bit_of(doubt_lost_population);
  using Waiting = Either<defers_crossings, Backlog<System>, Absent>;

  Course course_;
  Int allowance_;  // the `other_steps` left, up to a stretch of them
  Real least_step_;
  Wide after_[Analyses::count];  // for each analysis, the time up to which it does not measure

  static constexpr bool has_fixed_delays() {
    if constexpr (System::has_history) return !System::has_varying_lags;
    return true;
  }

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
    if constexpr (System::has_history) history.set_course(context, course_);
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
      if constexpr (IsNew && System::settles && System::has_section)
        settling.add_crossing(context, seen.value, when, here);
      crossed = crossed || (here && when > course_.transient * Wide(time_slack));
      each_with<Hook::observe>([&](auto& analysis, const Wide& after) {
        analysis.observe(context, seen, here && when > after * Wide(time_slack));
      });
    };
  }

  DYN_INLINE void end_where(const Mask& lanes, Failure failure) {
    verdict = select(lanes, Real(marker_of(failure)), verdict);
    going = going && !lanes;
  }

  DYN_INLINE void end_at_fault(const Mask& lanes, const Real& marker) {
    verdict = select(lanes, marker, verdict);
    going = going && !lanes;
  }

  DYN_INLINE void end_diverged(const Mask& lanes) {
    Mask finite = lanes;
    DYN_UNROLL
    for (int i = 0; i < System::dimension; ++i) finite = finite && is_finite(x[i]);
    end_where(lanes, failure_not_finite);
    end_where(finite, failure_beyond_bound);
  }

  DYN_INLINE void check_history(const Here& context, const Mask& lanes) {
    const Mask bad_delay =
        lanes && !history.has_valid_lags(context, x, context.at_time(course_.time(elapsed)));
    const Mask overflow = lanes && history.has_overflowed();
    if (!any(bad_delay || overflow)) return;
    end_where(overflow, failure_history);
    end_where(bad_delay, failure_delay);
  }

  DYN_INLINE Mask is_on_grid() const {
    return leaves_grid ? elapsed == grid_steps * course_.dt : all_lanes();
  }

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

  DYN_INLINE void take_step(const Here& context, const Mask& live, bool tidies, Waiting& backlog,
                            NoiseOf<System>& noise) {
    Mask shortened = no_lanes();
    Wide to = next_time(shortened);
    if constexpr (System::noises > 0) {
      const Wide length = select(to < course_.length, course_.dt, to - grid_steps * course_.dt);
      noise.draw(context, grid_steps, noise.scale_for(narrow(length)), live);
    }
    Mask ends_early = no_lanes();  // at a break that a delay has brought
    if constexpr (System::has_history) ends_early = history.stop_at_break(context, x, slope, to, live);
    shortened = either(shortened, ends_early);
    const Mask is_whole =
        System::adaptive ? no_lanes() : both(both(is_on_grid(), to < course_.length), !ends_early);
    Step step(context, course_, modes(), elapsed, to, narrow(select(is_whole, course_.dt, to - elapsed)));
    step.tidies = tidies;
    step.is_whole = is_whole;
    Real error = Real(0);
    if constexpr (System::adaptive) {
      error = step.take(x, slope, control.tolerances);
    } else {
      step.take(x, slope);
    }
    if constexpr (System::rejoins_grid) rejoin_grid(step, live);
    each_with<Hook::attempt>(
        [&](auto& analysis, const Wide& after) { error = max(analysis.attempt(step, after, live), error); });
    Mask accepted = System::adaptive ? live && error <= Real(1) : live;
    Real fault = Real(0);
    if constexpr (System::has_faults) {
      const StepFault<System> met(step, live);
      fault = met.marker;
      accepted = both(accepted, !met.found());
      // An adaptive step is tried again, shorter.
      error = select(met.found(), Real(infinity()), error);
      end_at_fault(System::adaptive ? met.is_at_hand : met.found(), fault);
    }

    if constexpr (defers_crossings) section.note(step, points_needed_after(), accepted, backlog);
    Mask jumped = no_lanes();
    if ((!System::adaptive && !System::has_faults) || any(accepted))
      jumped = accept(step, accepted, ends_early);
    if constexpr (System::adaptive) {
      control.update(abs(step.h), error, accepted, shortened || jumped, live);
      control.tolerances.reach(x);
    }
    if constexpr (System::population_count > 0) {
      const Moment now = context.at_time(course_.time(elapsed), modes());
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
        if constexpr (System::has_faults) end_at_fault(going && stalled && fault != Real(0), fault);
        end_where(going && stalled, failure_step_vanished);
      }
    }
  }

  // Going on from the interpolant would put an error into the energy at each turn of an angle.
  DYN_INLINE void rejoin_grid(Step& step, const Mask& live) {
    const Mask resumes = live && !is_on_grid();
    if (any(resumes)) {
      State rates;
      System::step(step.context.constant, grid_state, step.moment_at_end(true), rates);
      copy_where(resumes, grid_state, step.trial.end);
      copy_where(resumes, rates, step.trial.end_slope);
      DYN_UNROLL
      for (int i = 0; i < System::dimension; ++i)
        step.trial.change[i] = select(resumes, grid_state[i] - x[i], step.trial.change[i]);
    }
    copy_where(live, step.trial.end, grid_state);
  }

  // Moves the lanes to the step's end, or to its first surface. Returns those that met one.
  DYN_INLINE Mask accept(const Step& step, const Mask& lanes, const Mask& ends_early) {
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
    if constexpr (System::noises == 0) copy_where(lanes, step.trial.end_slope, slope);
    elapsed = select(lanes, step.to, elapsed);
    if (cuts_steps && any(jumped || stops)) {
      State reached;
      step.trial.at(cut, reached);
      copy_where(lanes, reached, x);
      elapsed = select(lanes, step.elapsed(cut), elapsed);
    }
    grid_steps = select(lanes && (leaves_grid ? elapsed >= step.to && !ends_early : all_lanes()),
                        grid_steps + Wide(1.0), grid_steps);
    if constexpr (System::has_history) history.add_step(step, cut, elapsed, grid_steps, x, slope, lanes);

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
        if constexpr (System::has_history) history.add_jump(x, slope, jumped);
        if constexpr (System::rejoins_grid) {
          DYN_UNROLL
          for (int i = 0; i < System::dimension; ++i)
            grid_state[i] = select(jumped, grid_state[i] + (jump.after[i] - jump.before[i]), grid_state[i]);
        }
      }
    }

    const Mask escaped = lanes && !stops && !within_bound<System>(x);
    const Mask arrived = stops || (lanes && elapsed >= course_.length);
    if (any(escaped || arrived)) {
      end_diverged(escaped);
      going = going && !arrived;

      const Sample<System> last(context, x, context.at_time(course_.time(elapsed), modes()));
      analyses.template each<Hook::arrive>(
          [&](auto& analysis, auto) { analysis.arrive(context, last, arrived); });
    }
    if constexpr (System::has_history) check_history(context, lanes && going);
    return jumped;
  }
};

}  // namespace dyn
