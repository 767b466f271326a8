// Iterates a map, phase by phase.
#pragma once

#include "kernels/orbit/faults.hpp"
#include "kernels/orbit/phases.hpp"
#include "kernels/orbit/repeats.hpp"
#include "kernels/orbit/slice.hpp"

namespace dyn {

template <class SystemType, class AnalysesType>
struct MapOrbit {
  using System = SystemType;
  using Analyses = AnalysesType;
  using Here = Context<System>;
  using State = Real[System::dimension];
  // The lanes of a group share their step number, which is their first field.
  static constexpr bool lockstep = true;
  static constexpr bool ragged = false;
  // The blocks that a GPU's multiprocessor must have registers for; 0 leaves it to the compiler. In a small
  // map, a bulky analysis's values lie idle for most of the orbit, and should not crowd out other warps.
  static constexpr int least_blocks =
      System::dimension <= 2 && Analyses::template any_has<Hook::bulky> ? 2 : 0;

  u64 n;
  State x;
  Mask bounded;                                    // and not stopped
  Either<System::has_faults, Real, Absent> fault;  // the marker of the first that it met, or 0
  typename System::Memory memory;
  typename System::History history;
  Repeats<System> repeats;
  Analyses analyses;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(n, x, bounded);
    if constexpr (System::has_faults) visit(fault);
    memory.serialise(visit);
    history.serialise(visit);
    repeats.serialise(visit);
    analyses.template each<Hook::serialise>([&](auto& analysis, auto) { analysis.serialise(visit); });
  }

  // Lanes in `carried` go on from where their last orbit ended.
  DYN_COLD void start(const Here& context, const Mask& carried) {
    n = 0;
    State initial;
    System::initial(context.constant, x, context.at_step(0), initial);
    if constexpr (System::has_source)
      System::start_source(context.constant, initial, context.at_step(0, &memory));
    copy_where(!carried, initial, x);
    if constexpr (System::has_history) history.start(context, carried);
    if constexpr (System::has_faults) {
      System::start_fault(context.constant, x, context.at_step(0), &fault);
      fault = select(carried, Real(0), fault);
    }
    bounded = all_lanes();
    repeats.reset(x);
    analyses.template each<Hook::reset>([&](auto& analysis, auto) { analysis.reset(context); });
    analyses.template each<Hook::open>([&](auto& analysis, auto) {
      if (analysis.begin() == 0) analysis.open(context, sample(context, x, 0));
    });
  }

  DYN_INLINE void advance(const Here& context, const Mask& present, Slice& slice) {
    bounded = bounded && present;
    // A system file is called lane by lane, but not on NaN, so lanes without an orbit then cost little.
    if constexpr (System::has_source && !DYN_GPU) x[0] = select(present, x[0], Real(not_a_number()));
    run_from<0>(context, slice, false);
  }

  DYN_INLINE Mask running() const { return n < System::steps() ? bounded : no_lanes(); }
  DYN_INLINE Wide share_done() const {
    return static_cast<double>(n) * (1 / static_cast<double>(System::steps()));
  }
  DYN_INLINE Mask whole() const { return either(bounded, analyses.stopped_lanes()); }
  DYN_INLINE u8 status(int index) const {
    if (is_set(whole(), index)) return status_ok;
    if constexpr (System::has_faults) {
      if (lane(fault, index) != 0) return static_cast<u8>(static_cast<int>(lane(fault, index)));
    }
    return status_diverged;
  }

 private:
  // Beside a cheap step, the bookkeeping between blocks would show.
  static constexpr u32 run_steps = System::step_cost < 32 ? 8 * block_steps : block_steps;
  static constexpr u32 unrolled = !DYN_GPU || System::step_cost >= 48                                 ? 1
                                  : System::step_cost >= 32                                           ? 4
                                  : System::step_cost < 8                                             ? 64
                                  : System::step_cost < 16 && Analyses::template any_has<Hook::tiled> ? 16
                                                                                                      : 8;

  static DYN_INLINE Sample<System> sample(const Here& context, const State& state, u64 step,
                                          void* kept = nullptr) {
    return Sample<System>(context, state, context.at_step(step, System::has_source ? kept : nullptr));
  }

  // `arrived` tells that the orbit has just come to the phase's start. One that was paused there has opened
  // its analyses already.
  template <int Number>
  DYN_INLINE void run_from(const Here& context, Slice& slice, bool arrived) {
    analyses.template each<Hook::open>([&](auto& analysis, auto tag) {
      if constexpr (decltype(tag)::Type::begin_phase == Number) {
        if (arrived && n == analysis.begin()) analysis.open(context, sample(context, x, n));
      }
    });
    if (n < System::phase_end(Number)) {
      const u64 begin = Number == 0 ? 0 : System::phase_end(larger(Number - 1, 0));
      if (!run_phase<Phase<Analyses, Number>>(context, slice, begin, System::phase_end(Number))) return;
      arrived = true;
    }
    if constexpr (Number + 1 < System::phases) run_from<Number + 1>(context, slice, arrived);
  }

  // For add_either(), which only a cheap step feels.
  static constexpr bool has_stragglers_loop = DYN_GPU && sizeof(Scalar) == 4 && System::step_cost <= 16;

  // Returns whether the phase's end was reached.
  template <class Now>
  DYN_INLINE bool run_phase(const Here& context, Slice& slice, u64 begin, u64 end) {
    bool try_skip = true;
    while (n < end) {
      if (!any(bounded) || (n % block_steps == 0 && slice.over(run_steps))) return false;
      const u64 stop = next_stop<Now>(end);
      const auto count = static_cast<u32>(smaller<u64>(stop - n, block_steps - n % block_steps));
      bool searched = false;
      bool straggles = false;
      if constexpr (System::autonomous && Now::may_skip) {
        if (context.launch.shortcuts != 0 && end - begin > 4 * block_steps) {
          if (try_skip && skip_to<Now>(context, end)) break;
          try_skip = Repeats<System>::in_window(n);
          searched = try_skip && search<Now>(context, count);
          straggles = has_stragglers_loop;
        }
      }
      // Past its first few, blocks come in runs within which no window opens and no anchor is taken.
      const bool in_run = n >= run_steps && n % run_steps == 0 && stop - n >= run_steps && !searched;
      u32 blocks = in_run ? run_steps / block_steps : 1;
      const bool ends_block = (n + count) % block_steps == 0 || n + count == System::steps();
      const u64 first = n;
      do {
        if (!searched) {
          straggles ? take_steps<Now, false, has_stragglers_loop>(context, count)
                    : take_steps<Now, false, false>(context, count);
        }
        n += count;
        if (!ends_block) break;
        bounded = bounded && within_bound<System>(x) && !analyses.stopped_lanes();
        analyses.template each<Hook::settle>([&](auto& analysis, auto) { analysis.settle(); });
      } while (--blocks != 0 && any(bounded));
      slice.steps += n - first;
      repeats.reached(n, x);
      analyses.template each<Hook::open>([&](auto& analysis, auto tag) {
        if constexpr (Now::template awaits_begin<typename decltype(tag)::Type>) {
          if (n == analysis.begin()) analysis.open(context, sample(context, x, n));
        }
      });
      if (Now::template has<Hook::mark> && n == stop) {
        each_marking<Now>([&](auto& analysis) {
          if (analysis.next_mark(n - 1) == n) analysis.mark(context, n, bounded);
        });
      }
    }
    return true;
  }

  template <class Now, class F>
  DYN_INLINE void each_marking(F&& visit) {
    analyses.template each<Hook::mark>([&](auto& analysis, auto tag) {
      if constexpr (Now::template prepares<typename decltype(tag)::Type>) visit(analysis);
    });
  }

  template <class Now>
  DYN_INLINE u64 next_stop(u64 end) {
    each_marking<Now>([&](auto& analysis) { end = smaller(end, analysis.next_mark(n)); });
    analyses.all([&](auto& analysis, auto tag) {
      if constexpr (Now::template awaits_begin<typename decltype(tag)::Type>) {
        if (n < analysis.begin()) end = smaller(end, analysis.begin());
      }
    });
    return end;
  }

  template <class Now>
  DYN_INLINE bool search(const Here& context, u32 count) {
    const Mask unknown = bounded && repeats.length == Real(0);
    if (neighbours_agree(!any(unknown))) return false;
    State before;
    copy(x, before);
    const Mask suspects = take_steps<Now, true, true>(context, count) && unknown;
    const bool pays = !Repeats<System>::glances(n) || neighbours_agree(!any(unknown && !suspects));
    if (pays && any(suspects)) repeats.confirm(context, before, n, count, suspects);
    return true;
  }

  // The inner loop. It works on copies, which the compiler is free to keep in registers.
  template <class Now, bool Searching, bool Straggling>
  DYN_HOT_LOOP Mask take_steps(const Here& context, u32 count) {
    State state;
    copy(x, state);
    // Before any analysis begins there is nothing to keep in registers, and copying a bulky one would show.
    constexpr bool active = !Now::is_idle;
    Either<active, Analyses, Analyses&> local = analyses;
    auto kept = memory;
    const Mask live = known_live(bounded);
    const Real anchor = repeats.anchor[0];
    const u64 first = n;
    Mask met_anchor = no_lanes();
    const auto step = [&](u32 i, int stage) {
      Moment at = context.at_step(first + i, System::has_source ? &kept : nullptr);
      at.is_straggler = Straggling;
      local.template each<Hook::before_step>([&](auto& analysis, auto tag) {
        using Type = typename decltype(tag)::Type;
        if constexpr (Now::template prepares<Type>)
          analysis.template before_step<Now::template measures<Type>>(context, state, at);
      });
      if constexpr (System::has_history) history.keep(at.step, state);
      if constexpr (System::has_faults) {
        step_watching_for_fault<System>(context, state, at, live, fault);
      } else {
        apply_map(context, state, at);
      }
      Sample<System> seen = sample(context, state, first + i + 1, &kept);
      seen.at.stage = stage;
      const Mask going = both(live, !local.stopped_lanes());
      local.template each<Hook::observe>([&](auto& analysis, auto tag) {
        using Type = typename decltype(tag)::Type;
        if constexpr (Now::template measures<Type>) {
          if (!Type::may_begin_later || first >= Type::begin()) analysis.observe(context, seen, going);
        }
      });
      if constexpr (Searching) met_anchor = met_anchor || state[0] == anchor;
    };
    constexpr bool defers = Now::template has<Hook::tidy>;
    const auto each_deferring = [&](auto&& visit) {
      local.template each<Hook::tidy>([&](auto& analysis, auto tag) {
        if constexpr (Now::template prepares<typename decltype(tag)::Type>) visit(analysis, tag);
      });
    };
    Mask late = no_lanes();
    const auto tidy = [&] {
      each_deferring([&](auto& analysis, auto tag) {
        late = either(late, analysis.tidy(Now::template measures<typename decltype(tag)::Type>));
      });
    };

    int stage = 0;
    Analyses::template each_type<Hook::stage_after>([&](auto tag) {
      if constexpr (Now::template measures<typename decltype(tag)::Type>)
        stage = decltype(tag)::Type::stage_after(first);
    });
    u32 taken = 0;
    if constexpr (Now::template has<Hook::stopped>) {
      DYN_ROLLED
      while (taken < count && any(live && !local.stopped_lanes())) step(taken++, stage);
      taken = count;
    } else if constexpr (unrolled > 1 && !Now::template has<Hook::bulky>) {
      constexpr u32 stretch = defers ? tidy_steps : Now::awaits ? 8 : unrolled;
      DYN_ROLLED
      for (; taken + stretch <= count; taken += stretch) {
        DYN_UNROLL_ON_GPU
        for (u32 i = 0; i < stretch; ++i) step(taken + i, stage);
        tidy();
      }
    }
    DYN_ROLLED
    while (taken < count) {
      const u32 end = defers ? smaller(taken + tidy_steps, count) : count;
      const auto loop = [&](int known) {
        DYN_ROLLED
        for (; taken < end; ++taken) step(taken, known);
      };
      if constexpr (DYN_GPU) {
        stage == 0 ? loop(0) : stage == 1 ? loop(1) : loop(2);
      } else {
        loop(stage);
      }
      tidy();
    }
    if (defers && any(live && late)) {
      each_deferring([&](auto& analysis, auto tag) {
        using Type = typename decltype(tag)::Type;
        analysis.template retrace<Now::template measures<Type>>(context, analyses, x, first, count, late);
      });
    }
    copy(state, x);
    if constexpr (active) analyses = local;
    memory = kept;
    return met_anchor;
  }

  template <class Now>
  DYN_INLINE bool skip_to(const Here& context, u64 end) {
    if (!neighbours_agree(!any(bounded && repeats.length <= Real(0)))) return false;
    const u32 longest = repeats.longest(bounded);
    if (longest > Now::longest_skip()) return false;
    if (end - n < 2ULL * longest || !repeats.stay_within_bound(context, x, bounded)) return false;
    take_lap<Now>(context, end - n, longest);
    n = end;
    return true;
  }

  // Shows the analyses each state of the cycle once, with the number of times that it comes up in the
  // next `remaining` steps, and leaves the orbit where it would be after them.
  template <class Now>
  DYN_COLD void take_lap(const Here& context, u64 remaining, u32 longest) {
    Wide laps = 0.0;
    Real rest = Real(0);
    for_each_lane(bounded, [&](int i) {
      const auto length = static_cast<u64>(lane(repeats.length, i));
      set_lane(laps, i, remaining / length);
      set_lane(rest, i, remaining % length);
    });
    State state;
    copy(x, state);
    const auto step = [&](u32 i) {
      apply_map(context, state, Moment{});
      const Real taken = static_cast<Scalar>(i);
      const Wide times = select(taken <= rest, laps + Wide(1.0), laps);
      const Sample<System> seen = sample(context, state, n + i);
      analyses.template each<Hook::observe_repeated>([&](auto& analysis, auto tag) {
        if constexpr (Now::template measures<typename decltype(tag)::Type>) {
          analysis.observe_repeated(context, seen, bounded && taken <= repeats.length, times);
        }
      });
      copy_where(taken == rest, state, x);
    };
    // The longest cycles end a launch with few threads at work, which then wait for each instruction.
    constexpr u32 stretch = smaller(unrolled, 8U);
    u32 done = 0;
    DYN_ROLLED
    for (; stretch > 1 && done + stretch <= longest; done += stretch) {
      DYN_UNROLL_ON_GPU
      for (u32 i = 1; i <= stretch; ++i) step(done + i);
    }
    DYN_ROLLED
    while (done < longest) step(++done);
  }
};

}  // namespace dyn
