// What the host and a kernel tell each other. Both sides compile this header.
#pragma once

#include "kernels/doubts.hpp"

namespace dyn {

// The values of the `status` dataset.
enum Status : u8 {
  status_not_computed = 0,
  status_ok = 1,
  status_diverged = 2,
  status_gave_up = 3,
  status_unstable_cycle = 4,
  status_no_crossing = 5,
  status_left_data = 6,
  status_inferred = 7,  // Only the host writes it.
  status_kinds = 8
};

// Why an orbit did not reach its end, or has no exponents.
enum Failure : u8 {
  failure_diverged,    // of a map or a field, whose state is looked at too seldom to tell more
  failure_derivative,  // or anything else for which only the status 3 is known
  // Of flows.
  failure_not_finite,
  failure_beyond_bound,
  failure_times,
  failure_step_vanished,
  failure_out_of_steps,
  failure_chatter,
  failure_delay,    // one is negative, or past its bound
  failure_history,  // the steps within the longest delay do not fit
  failure_pole,     // of a sphere, where east and north mean nothing
  // Of maps and flows with gridded data.
  failure_left_data,   // along an axis that the state moves along
  failure_data_ended,  // along one that time or parameters alone decide
  failure_missing_value,
  // Of finite elements.
  failure_unsolved,   // Newton's method did not converge
  failure_singular,   // its matrix is
  failure_undefined,  // the equations are not finite where it starts
  failure_kinds
};

DYN_INLINE constexpr Status status_of(Failure failure) {
  if (failure >= failure_left_data && failure <= failure_missing_value) return status_left_data;
  return failure == failure_diverged || failure == failure_not_finite || failure == failure_beyond_bound
             ? status_diverged
             : status_gave_up;
}

// A failed flow has no results to doubt, so its marker holds the failure in the doubts' bits, beside a status
// of 0. The host counts it, and writes the status.
DYN_INLINE constexpr u8 marker_of(Failure failure) { return failure * (status_bits + 1); }

constexpr int max_results = 48;
constexpr u32 block_threads = 256;

// Facts that only the compiled kernel knows.
struct KernelTraits {
  u32 record_values;  // doubles that hold one orbit between launches
  u32 lanes;          // orbits that one thread advances together
  u32 crew;           // threads that advance one orbit together
  u32 tiled;          // a GPU block must hold orbits of one bundle only
  u32 ragged;         // orbits differ in cost, so regrouping them often pays
  // For fields.
  u32 team_threads;  // in a GPU block
  u32 team_blocks;   // that one field could keep busy; 0 if it has a block to itself
  u32 shared_bytes;  // that a GPU block must be given at its launch
  u64 work_bytes;    // that a field, or an orbit with a history, needs while it runs
};

// Written by a launch. The host clears it first.
struct LaunchReport {
  u64 started_at;  // the device's clock when the first thread began
  u64 busy_steps;  // ragged kernels: steps that lanes took for an orbit...
  u64 lane_steps;  // ...and steps that they took in all
  u32 live;        // orbits left unfinished
  u32 started;     // a fresh launch on the CPU may leave the units from here on untouched
  u32 queued;
  u32 arrivals;  // for the barrier and the sums of a field's team
  u64 shares[3];
};

// One slice of work on a batch: the units first_unit ... first_unit + units - 1. A unit is an orbit, or
// a line of orbits in a carried sweep; its slot is its place in the batch.
struct Launch {
  u64 first_unit;
  u32 units;
  u32 fresh;        // start the orbits, as opposed to loading their records
  u32 shortcuts;    // exact repeats may be skipped
  u32 granule;      // `started` is a multiple of this; 0 if all units must be started
  u32 queued;       // entries of `queue`
  u64 step_budget;  // an orbit pauses after about this many steps...
  u64 nanoseconds;  // ...or when the launch is this old
  const double* tables;
  double* records;
  u8* alive;   // for each slot: does its record hold an unfinished orbit?
  u32* queue;  // the slots that are alive
  u64* accumulators;
  u32* scratch;
  u8* work;
  u32 team_rank, team_size;  // of the CPU threads that run a large field together
  u8* results[max_results];
  LaunchReport* report;
  const u64* chosen;  // if only some of the scan's units are computed: the one that each slot stands for
};

}  // namespace dyn
