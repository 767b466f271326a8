// The seam between steppers and analyses: the functions, or *hooks*, that a stepper calls on an analysis.
//
// An analysis has only the hooks that it needs, and lists them in `hooks`, mostly through the roles at the
// end of this file. A stepper calls just those. No hook has a default, and the list is checked against the
// analysis's members, so one that is misspelt or not listed does not compile.
#pragma once

#include "kernels/lanes.hpp"

namespace dyn {

// In these signatures `here` is the orbits' Context, `seen` a Sample, `lanes` the mask of lanes that hold
// something of use, and `after` the elapsed time up to which a flow is not measured.
// clang-format off
#define DYN_HOOKS(X)                                                                                          \
  /* An orbit's life. */                                                                                      \
  X(reset)      /* (here): a new orbit starts. */                                                             \
  X(serialise)  /* (visit): calls visit() on all values that a paused orbit must keep. */                     \
  X(attach)     /* (here): a launch takes the orbit up... */                                                  \
  X(detach)     /* (here): ...or puts it down. */                                                             \
  X(settle)     /* (): moves short sums into long ones, at steps that depend on nothing else. */              \
  X(conclude)   /* (here, x, lanes): the orbits have run to their end. */                                     \
  X(finish)     /* (here, lane, outcome): stores one orbit's results. */                                      \
  X(stopped)    /* (): the lanes whose orbits may end, with the status ok. A flow asks after each cruise. */  \
  /* (here, seen, lanes): a measured state. On a flow it is a point of the section, or a sample. */           \
  X(observe)                                                                                                  \
                                                                                                              \
  /* On a map. */                                                                                             \
  X(open)         /* (here, seen): the last state before those that are measured. */                          \
  X(before_step)  /* <Measuring>(here, x, moment): the state about to be left, from prepare_from() on. */     \
  /* (here, seen, lanes, times): gives the same bits as `times` calls of observe(). If all analyses have */   \
  /* it, an orbit that repeats exactly skips its further laps. */                                             \
  X(observe_repeated)                                                                                         \
  X(longest_skip)  /* (): the longest exact cycle whose laps may be skipped before measuring begins. */       \
  X(next_mark)     /* (step): the first step after this one at which to call... */                            \
  X(mark)          /* (here, step, lanes). */                                                                 \
  /* (step): 0, 1 or 2 for the steps from there to the next mark, which then have it in their Moment. A */    \
  /* GPU gets a loop for each stage, and keeps in registers only what that needs. For one analysis only. */   \
  X(stage_after)                                                                                              \
                                                                                                              \
  /* On a flow. */                                                                                            \
  X(set_course)  /* (course, after): at each launch, before anything else. */                                 \
  X(limit_step)  /* (size): returns the size of the next adaptive step, which it may shorten. */              \
  X(attempt)     /* (step, after, lanes): a trial step. Returns an error; above 1, that rejects it. */        \
  /* (step, cut, after, lanes): lowers `cut` to where orbits stop in the step, and returns those lanes. */    \
  X(cut_short)                                                                                                \
  X(follow)      /* (step, cut, after, lanes): the trial step is taken, up to the share `cut` of it. */       \
  X(cross)       /* (jump): an event or a switch at the end of that. */                                       \
  X(reach)       /* (elapsed, lanes): after each settle(). */                                                 \
  X(arrive)      /* (here, seen, lanes): the state at the orbit's end. */                                     \
  /* A steady flow cruises through stretches in which nothing begins or ends, and then calls neither */       \
  /* attempt() nor follow(). An analysis with either must therefore forbid it, or do their work in glide(). */ \
  X(may_cruise_to)  /* (elapsed, after): the lanes that may cruise up to that time. */                        \
  X(glide)          /* (step): a step in all lanes; it must give the same bits as attempt() and follow(). */  \
  X(ride)           /* (step, stage, slope): before that, at each stage; it gives the `slope` if asked. */ \
  X(split)          /* (): before a run of glides, in which a crew shares out the work... */                  \
  X(join)           /* (warp): ...and after it. */                                                            \
                                                                                                              \
  /* (measuring): does work that can wait, every `tidy_steps` steps or sooner. Returns the lanes for which */ \
  /* it came too late. A flow then takes its steps again, one by one. A map calls... */                       \
  X(tidy)                                                                                                     \
  X(retrace)  /* <Measuring>(here, analysis_before, x_before, first_step, steps, lanes). */                   \
                                                                                                              \
  /* On a field. All threads of its team call each hook, with the field in place of `here`. */                \
  X(due)            /* (clock, step): the first step from there on at which to call... */                     \
  X(visit)          /* (field). */                                                                            \
  X(wants_vectors)  /* (step): whether tangent vectors must be stepped along from there. */                   \
  X(pause)          /* (field): from now on the leader must hold all that serialise() lists. */               \
                                                                                                              \
  /* For bundles. These are static. */                                                                        \
  X(finish_bundle)  /* (launch, team, words, bundle): stores a bundle's results from its accumulators. */     \
  X(label)          /* (launch, words, row): after that, stores what a point's results need of the bundle. */ \
  X(open_tile)      /* (): all threads of a GPU block call it before their orbits... */                       \
  X(close_tile)     /* (launch, words): ...and after. The words are the block's bundle's if it is `tiled`. */
// clang-format on

enum class Hook {
#define DYN_NAME(name) name,
  DYN_HOOKS(DYN_NAME)
#undef DYN_NAME
  // These are no functions, but facts that an analysis lists in the same way.
  tiled,               // A GPU block must hold orbits of one bundle only.
  bulky,               // It keeps many values and takes many instructions a step.
  lands_on_transient,  // Adaptive steps must end exactly at `after`.
};

// A set of hooks.
struct Hooks {
  u64 written = 0;  // The analysis has these...
  u64 active = 0;   // ...and wants these to be called.

  constexpr Hooks() = default;
  constexpr Hooks(Hook hook) : written(1ULL << static_cast<int>(hook)), active(written) {}
  constexpr bool has(Hook hook) const { return (active & Hooks(hook).active) != 0; }
  constexpr bool lists(Hook hook) const { return (written & Hooks(hook).written) != 0; }
};

constexpr Hooks operator|(Hooks a, Hooks b) {
  a.written |= b.written;
  a.active |= b.active;
  return a;
}
constexpr Hooks operator|(Hook a, Hook b) { return Hooks(a) | Hooks(b); }

// Hooks that are written, but that only some scans need.
constexpr Hooks when(bool wanted, Hooks hooks) {
  if (!wanted) hooks.active = 0;
  return hooks;
}

// The roles. A tangent user is one more: kernels/analyses/tangent_user.hpp.
constexpr Hooks keeps_state = Hook::reset | Hook::serialise;
// It is shown one state after another, and gives results for each point.
constexpr Hooks observer = keeps_state | Hook::observe | Hook::finish;
// It is shown each step of a flow, with its interpolant.
constexpr Hooks follower = keeps_state | Hook::follow | Hook::may_cruise_to | Hook::finish;
// It adds the states to its bundle's accumulators, and gives results for the bundle.
constexpr Hooks accumulator = Hook::attach | Hook::observe | Hook::finish | Hook::finish_bundle;
// It is shown a whole field at the steps that it asks for.
constexpr Hooks field_observer = keeps_state | Hook::due | Hook::visit | Hook::finish;

// Every analysis is compiled for the CPU, so checking there is enough.
#if !DYN_GPU
struct HookNames {
#define DYN_NAME(name) int name;
  DYN_HOOKS(DYN_NAME)
#undef DYN_NAME
};

// A name is ambiguous in this struct exactly if the analysis has it too, whatever its signature.
template <class Analysis>
struct BesideHookNames : Analysis, HookNames {};
#endif

template <class Analysis>
constexpr bool check_hooks() {
  constexpr Hooks hooks = Analysis::hooks;
#if !DYN_GPU
#define DYN_CHECK(name)                                                          \
  static_assert(                                                                 \
      hooks.lists(Hook::name) != requires { &BesideHookNames<Analysis>::name; }, \
      "an analysis must list the hook " #name " if it has it, and have it if it lists it");
  DYN_HOOKS(DYN_CHECK)
#undef DYN_CHECK
#endif
  static_assert(hooks.has(Hook::finish) || hooks.has(Hook::finish_bundle), "this analysis stores no result");
  static_assert(hooks.has(Hook::serialise) == hooks.has(Hook::reset), "state must be both reset and saved");
  static_assert(!(hooks.has(Hook::attempt) || hooks.has(Hook::follow)) || hooks.has(Hook::may_cruise_to) ||
                    hooks.has(Hook::glide),
                "this analysis would miss the steps in which a flow cruises");
  return true;
}

template <class T>
struct Tag {
  using Type = T;
};

// A kernel's analyses, which it calls in order.
template <class... Member>
struct AnalysisList : Member... {
  static_assert((check_hooks<Member>() && ...));
  static constexpr int count = sizeof...(Member);

  template <Hook H>
  static constexpr bool any_has = (Member::hooks.has(H) || ...);
  template <Hook A, Hook B>
  static constexpr bool any_has_both = ((Member::hooks.has(A) && Member::hooks.has(B)) || ...);

  template <class One>
  static constexpr int index_of(Tag<One>) {
    int index = 0;
    bool found = false;
    ((found = found || is_same<One, Member>, index += found ? 0 : 1), ...);
    return index;
  }

  // These call visit(analysis, tag), or visit(tag), for the analyses that have the hook.
  template <Hook H, class F>
  DYN_INLINE void each(F&& visit) {
    (visit_if<Member::hooks.has(H)>(visit, static_cast<Member&>(*this), Tag<Member>{}), ...);
  }
  template <Hook H, class F>
  static DYN_INLINE void each_type(F&& visit) {
    (visit_if<Member::hooks.has(H)>(visit, Tag<Member>{}), ...);
  }

  DYN_INLINE Mask stopped_lanes() const {
    Mask lanes = no_lanes();
    const auto add = [&](const auto& analysis) { lanes = either(lanes, analysis.stopped()); };
    (visit_if<Member::hooks.has(Hook::stopped)>(add, static_cast<const Member&>(*this)), ...);
    return lanes;
  }

  // Calls visit(analysis, tag) for all.
  template <class F>
  DYN_INLINE void all(F&& visit) {
    (visit(static_cast<Member&>(*this), Tag<Member>{}), ...);
  }

 private:
  template <bool Wanted, class F, class... Argument>
  static DYN_INLINE void visit_if(F& visit, Argument&&... arguments) {
    if constexpr (Wanted) visit(arguments...);
  }
};

}  // namespace dyn
