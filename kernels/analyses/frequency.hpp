// The strongest frequencies in a term along an orbit, in memory that does not grow with the orbit.
//
// An orbit has room for one block of evenly spaced samples, and for the mean spectrum of its blocks so far.
// The first block is sampled finely. Whenever the peaks turn out to be slow, the samples move further apart
// and the mean starts anew. Otherwise the remaining blocks are spread over the rest of the orbit.
#pragma once

#include "kernels/analyses/sample_block.hpp"
#include "kernels/flow/step.hpp"
#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct FrequencyKeys {
  DYN_KEY(Terms, signal);
  DYN_KEY(Count, block_size);
  DYN_KEY(Number, most_blocks);
  DYN_KEY(Count, peaks);
  DYN_KEY(Count, cosines);  // where they lie among the tables
  DYN_KEY(Number,
          noise_share);  // of the signal's mean, up to which a swing is rounding or the method's error
  DYN_KEY(Result, block_result);
  DYN_KEY(Result, peak_frequency_result);
  DYN_KEY(Result, peak_amplitude_result);
};

template <class Settings>
struct Frequency : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  static constexpr Hooks hooks = observer | Hook::open | Hook::bulky;

  Wide next;           // the step or the elapsed time of the next sample; infinite if there is none
  Wide interval;       // 0 before the first
  Wide filled, total;  // the samples in the block, and their sum
  Wide blocks;         // in the mean spectrum
  Mask judged;         // the results hold peaks

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(next, interval, filled, total, blocks, judged);
  }
  DYN_INLINE void reset(const Here&) {
    next = interval = filled = total = blocks = 0.0;
    judged = no_lanes();
  }

  // With room for only one block, that takes the last steps.
  DYN_INLINE void open(const Here&, const Sample<System>&) {
    const u64 size = Settings::block_size();
    const bool one_fits = System::steps() - Settings::begin() < 2 * size;
    next = static_cast<double>((one_fits ? System::steps() - size : Settings::begin()) + 1);
    interval = 1.0;
  }

  DYN_INLINE void observe(const Here& context, const Sample<System>& seen, const Mask& live) {
    const Mask due = both(live, seen.at.time >= next);
    if (neighbours_agree(!any(due))) return;
    if (any(due)) take(context, seen.value, seen.at, due);
    close_full_blocks(context, next, Wide(static_cast<double>(System::steps() + 1)), due);
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    if (outcome.whole && is_set(judged, index)) return;
    const PeakList peaks = peaks_of(context, index);
    for (u32 i = 0; i < peaks.room; ++i)
      peaks.frequencies[i] = peaks.amplitudes[i] = static_cast<Scalar>(not_a_number());
  }

 protected:
  static DYN_INLINE double size() { return static_cast<double>(Settings::block_size()); }

  DYN_INLINE void take(const Here& context, const Real* x, const Moment& at, const Mask& lanes) {
    Real value[1];
    Settings::signal(context.constant, x, at, value);
    Scalar values[lane_count];
    double places[lane_count];
    spill(value[0], values);
    spill(filled, places);
    for_each_lane(lanes,
                  [&](int i) { block_of(context, i).samples[static_cast<u32>(places[i])] = values[i]; });
    total = select(lanes, total + widen(value[0]), total);
    filled = select(lanes, filled + Wide(1.0), filled);
    next = select(lanes, next + interval, next);
  }

  // New samples can lie from `earliest` to before `end`.
  DYN_INLINE void close_full_blocks(const Here& context, const Wide& earliest, const Wide& end,
                                    const Mask& lanes) {
    const Mask full = both(lanes, filled == Wide(size()));
#if DYN_GPU
    // Orbits fill their blocks at different times, and a warp would wait while one thread works through its
    // own. So all of them take a share of each.
    const u32 members = __activemask();
    const Helpers helpers{static_cast<u32>(__popc(members & ((1U << threadIdx.x % 32) - 1))),
                          static_cast<u32>(__popc(members)), members};
    for (u32 waiting = __ballot_sync(members, full); waiting != 0; waiting &= waiting - 1) {
      const int owner = scalar::lowest_bit(waiting);
      block_in_row(context, __shfl_sync(members, context.row[0], owner))
          .transform(helpers, __shfl_sync(members, total, owner) / size(),
                     __shfl_sync(members, blocks, owner));
    }
#endif
    if (!any(full)) return;
    for_each_lane(full, [&](int i) {
      const double mean = lane(total, i) / size();
      if constexpr (!DYN_GPU) block_of(context, i).transform({0, 1, 1}, mean, lane(blocks, i));
      const double wanted =
          peaks_of(context, i)
              .find(block_of(context, i), lane(interval, i), Settings::noise_share() * scalar::abs(mean));
      plan_block(i, wanted, lane(earliest, i), lane(end, i));
    });
    filled = select(full, Wide(0.0), filled);
    total = select(full, Wide(0.0), total);
    judged = judged || full;
  }

 private:
  static DYN_INLINE SampleBlock block_in_row(const Here& context, u64 row) {
    const auto samples = static_cast<u32>(Settings::block_size());
    auto* rows = reinterpret_cast<Scalar*>(context.launch.results[Settings::block_result]);
    return {rows + row * (samples + samples / 2 + 1), context.launch.tables + Settings::cosines(), samples};
  }
  static DYN_INLINE SampleBlock block_of(const Here& context, int index) {
    return block_in_row(context, context.row[index]);
  }

  static DYN_INLINE PeakList peaks_of(const Here& context, int index) {
    return {context.template result<Scalar>(Settings::peak_frequency_result, index, Settings::peaks()),
            context.template result<Scalar>(Settings::peak_amplitude_result, index, Settings::peaks()),
            static_cast<u32>(Settings::peaks())};
  }

  // A map is sampled at whole steps.
  static DYN_INLINE double on_clock(double length) {
    return System::is_flow ? length : scalar::floor(length);
  }

  DYN_INLINE void plan_block(int index, double wanted, double earliest, double end) {
    const double left = end - earliest;
    const double widest = left / size();
    const double present = lane(interval, index);
    // One block may have fallen between two bursts, so the interval grows in stages while there is time.
    const double wider = on_clock(smaller(wanted, widest <= 32 * present ? widest : 8 * present));
    const bool widens = wider >= 2 * present;
    const double span = size() * (widens ? wider : present);
    const double done = widens ? 0 : lane(blocks, index) + 1;
    const double more = widens ? 1 : smaller(Settings::most_blocks() - done, scalar::floor(left / span));
    const double gap = widens ? 0 : on_clock(left / more - span);
    set_lane(interval, index, widens ? wider : present);
    set_lane(blocks, index, done);
    set_lane(next, index, more >= 1 ? earliest + gap : infinity());
  }
};

// A flow is sampled from its interpolant, whatever its section or `sample`.
template <class Settings>
struct FlowFrequency : Frequency<Settings> {
  using System = typename Settings::System;
  static constexpr Hooks hooks = follower | Hook::bulky | when(false, Hook::open | Hook::observe);

  DYN_INLINE Mask may_cruise_to(const Wide& elapsed, const Wide& after) const {
    return elapsed < greater(after, this->next);
  }

  DYN_INLINE void follow(const FlowStep<System>& step, const Real& cut, const Wide& after,
                         const Mask& lanes) {
    const Wide reached = step.elapsed(cut);
    const Mask begins = lanes && this->interval == Wide(0.0) && reached > after;
    if (any(begins)) {
      // What the method follows is no faster than its steps. Taylor's are far longer than others.
      const Wide fine = (step.to - step.from) * Wide(System::Method::is_series ? 0.125 : 1.0);
      const Wide short_block = (step.course.length - after) / Wide(32 * this->size());
      this->interval = select(begins, lesser(fine, short_block), this->interval);
      this->next = select(begins, after, this->next);
    }
    const auto still_due = [&](const Mask& due) {
      return due && this->next <= reached && this->filled < Wide(this->size());
    };
    DYN_ROLLED
    for (Mask due = still_due(lanes && this->interval > Wide(0.0)); any(due); due = still_due(due)) {
      const Real theta = lesser(step.theta_of(this->next), cut);
      Real x[System::dimension];
      step.trial.at(theta, x);
      this->take(step.context, x, step.moment(theta), due);
    }
    this->close_full_blocks(step.context, greater(this->next, reached), step.course.length, lanes);
  }
};

}  // namespace dyn
