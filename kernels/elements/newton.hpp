// Newton's method on the assembled equations, with damping, and with factors kept while they serve.
//
// Progress is measured by the size of the next correction, and not of the residual, which would depend on
// the equations' units and on the mesh (Deuflhard's natural monotonicity test).
#pragma once

#include "kernels/elements/assembly.hpp"
#include "kernels/elements/frontal.hpp"

namespace dyn {

template <class System>
struct Newton : Assembly<System> {
  using Base = Assembly<System>;
  using Base::Base, Base::team, Base::work, Base::work_array, Base::variables;
  using Mesh = MeshOf<System>;

  u8 failure = 0;         // the marker of a failed solve
  bool factored = false;  // the factors are those of some earlier state, with the present shift

  // Call it with the first guess in place.
  DYN_INLINE void begin_solve() {
    const Sizes sizes = largest_of_state();
    if (team.leads()) unrolled<variables>([&](auto v) { start_sizes()[v.value] = sizes.of[v.value]; });
    team.sync();
  }

  // Goes as far as one Jacobian takes it. Returns whether that is the end: a solution or a failure.
  DYN_PHASE bool improve() {
    constexpr int most_corrections = 30;
    if (!this->take_residual()) return fail(failure_undefined);
    bool exact = System::constant_slopes || !factored;
    if (!factored && !factor()) return true;
    double* step = work_array(work_step);
    double* next = work_array(work_next_step);
    const Sizes before = largest_of_state();
    const bool at_rounding = exact && !System::constant_slopes && backward_error(before) < 64 * epsilon;
    solver().solve(work_array(work_residual), step);
    Sizes change = largest_of(step);

    // Rounding errors allow no better, which happens before the tolerance is met if the problem is badly
    // conditioned, or if a variable is 0 but for such errors.
    if (at_rounding && change.most() <= 1e-6 * before.most()) return true;
    DYN_ROLLED
    for (int correction = 0; correction < most_corrections; ++correction) {
      if (!(change.most() < infinity())) return exact ? fail(failure_singular) : discard_factors();
      const Sizes scales = move(step, 1, true);
      const double size = change.relative_to(scales);
      // Old factors that have not been tested yet could be far too large.
      if (size <= System::tolerance() * (exact || correction > 0 ? 1 : 1e-3)) return true;

      double damping = 1;
      Sizes left;
      for (;; move(step, damping, false)) {
        if (this->take_residual()) {
          const double error = System::constant_slopes ? backward_error(scales) : infinity();
          if (error * amplification_ <= System::tolerance()) return true;
          solver().solve(work_array(work_residual), next);
          left = largest_of(next);
          if (error < 64 * epsilon && correction > 0 && left.most() <= 1e-6 * scales.most()) return true;
          // A variable that only begins to move has no scale yet, so either measure will do.
          const double wanted = 1 - damping / 4;
          if (left.relative_to(scales) <= wanted * size || left.most() <= wanted * change.most()) break;
        }
        if (!exact) {
          move(step, 0, false);
          return discard_factors();
        }
        damping /= 2;
        if (damping < least_damping) return fail(failure_unsolved);
      }
      const double size_left = left.relative_to(scales);
      if (damping < 1 || !(size_left <= larger(size / 8, System::tolerance()))) {
        if (!System::constant_slopes) return discard_factors();
        if (correction > 0) return false;
      }
      exchange(step, next);
      change = left;
      exact = System::constant_slopes;
    }
    return discard_factors();
  }

  DYN_INLINE bool discard_factors() {
    factored = factored && System::constant_slopes;
    return false;
  }
  DYN_INLINE bool fail(Failure cause) {
    failure = marker_of(cause);
    return true;
  }

  // Calls visit(variable, node, index) for each value of the state.
  template <class F>
  DYN_INLINE void each_value(F&& visit) const {
    const u32 pitch = Mesh::pitch();
    share(team, Mesh::nodes(), [&](u32 node) {
      unrolled<variables>([&](auto v) { visit(v.value, node, v.value * pitch + node); });
    });
  }

 private:
  static constexpr double least_damping = 0x1p-24;

  // The largest magnitude of each variable.
  struct Sizes {
    double of[variables];

    DYN_INLINE Sizes() { fill(of, 0.0); }
    DYN_INLINE void show(int variable, double value) {
      const double size = scalar::abs(value);
      of[variable] = larger(of[variable], size < infinity() ? size : infinity());
    }
    DYN_INLINE double most() const {
      double found = 0;
      unrolled<variables>([&](auto v) { found = larger(found, of[v.value]); });
      return found;
    }
    DYN_INLINE double relative_to(const Sizes& scales) const {
      double found = 0;
      unrolled<variables>([&](auto v) { found = larger(found, of[v.value] / scales.of[v.value]); });
      return found;
    }
  };

  // By how much the solution can magnify a relative error of the equations.
  double amplification_ = 0;

  DYN_INLINE Frontal<System> solver() const { return {this->context.launch, team, work}; }
  DYN_INLINE double* start_sizes() const { return work + variables * Mesh::pitch(); }

  // These synchronise.
  DYN_INLINE Sizes of_team(Sizes own) const {
    team.sync();
    unrolled<variables>([&](auto v) { own.of[v.value] = team.maximum(own.of[v.value]); });
    return own;
  }
  DYN_PHASE Sizes largest_of_state() const {
    Sizes sizes;
    each_value([&](int v, u32, u32 index) { sizes.show(v, work[index]); });
    return of_team(sizes);
  }
  DYN_PHASE Sizes largest_of(const double* unknowns) const {
    Sizes sizes;
    share(team, Mesh::layout().places, [&](u32 place) {
      unrolled<variables>([&](auto v) { sizes.show(v.value, unknowns[place * variables + v.value]); });
    });
    return of_team(sizes);
  }

  // Takes a share of a step from the previous state, which is the present one if `anew`. Returns the scales
  // by which corrections are judged. A variable that vanishes keeps a scale from its start.
  DYN_PHASE Sizes move(const double* step, double damping, bool anew) const {
    constexpr double above_underflow = 1e-280;
    double* previous = work_array(work_previous);
    const double* held = Mesh::template table<double>(table_held);
    const u32* places = Mesh::table(table_node_places);
    Sizes sizes;
    unrolled<variables>(
        [&](auto v) { sizes.show(v.value, 1e-6 * start_sizes()[v.value] + above_underflow); });
    each_value([&](int v, u32 node, u32 index) {
      const double old = anew ? work[index] : previous[index];
      const double moved = held[index] != 0 ? old : old - damping * step[places[node] * variables + v];
      previous[index] = old;
      work[index] = moved;
      sizes.show(v, moved);
    });
    return of_team(sizes);
  }

  // The largest share of an equation's terms that its residual is.
  DYN_PHASE double backward_error(const Sizes& state) const {
    const double* residual = work_array(work_residual);
    const double* row_sums = work_array(work_row_sums);
    double worst = 0;
    share(team, Mesh::layout().places * variables, [&](u32 unknown) {
      double terms = 0;
      unrolled<variables>(
          [&](auto w) { terms += row_sums[unknown * variables + w.value] * state.of[w.value]; });
      const double size = scalar::abs(residual[unknown]);
      if (size > worst * terms) worst = size / terms;
    });
    return team.maximum(worst);
  }

  // A singular matrix seldom has a pivot of exactly 0. It shows in the response to errors of the size of
  // each row, which is found for each variable on its own, so that units do not matter.
  DYN_INLINE bool factor() {
    if (!this->take_jacobian()) return !fail(failure_undefined);
    if (!solver().factor()) return !fail(failure_singular);
    const RowSizes<variables> rows{work_array(work_row_sums)};
    double* errors = work_array(work_step);
    double* response = work_array(work_next_step);
    amplification_ = 1;
    DYN_ROLLED
    for (u32 v = 0; v < variables; ++v) {
      share(team, Mesh::layout().places * variables, [&](u32 unknown) {
        // From 1/2 to 1, in a pattern that shares no symmetry with the mesh.
        const double weight = 0.5 + static_cast<double>(unknown * unknown * 2654435761U >> 16) * 0x1p-17;
        errors[unknown] = unknown % variables == v ? weight * rows.of(unknown) : 0;
      });
      team.sync();
      solver().solve(errors, response);
      amplification_ = larger(amplification_, largest_of(response).of[v]);
    }
    factored = amplification_ * epsilon < 1e-3;
    return factored || !fail(failure_singular);
  }
};

}  // namespace dyn
