// What every kernel is told of its scan. Templates know the generated struct as `System`.
#pragma once

#include "kernels/keys.hpp"

namespace dyn {

// The generated struct also has locate(), which gives the axes' values at a point, and prepare(), which
// computes from them the `constants` values that stay the same along an orbit. Its flag `chooses_units`
// tells whether a launch may list its units.
struct SystemKeys {
  DYN_KEY(Size, dimension);
  DYN_KEY(Size, observables);  // the variables and the recorded terms
  DYN_KEY(Size, inputs);       // the values that the axes give
  DYN_KEY(Flag, is_flow);
  DYN_KEY(Flag, autonomous);  // the next state depends on the present one alone
  DYN_KEY(Sizes, is_angle);
  DYN_KEY(Size, step_cost);  // with the analyses, roughly in multiplications
  DYN_KEY(StartTerms, initial);
  DYN_KEY(Terms, step);  // the next state, or the rates
  DYN_KEY(Terms, observe);
  DYN_KEY(Terms, circumferences);
  DYN_KEY(Count, steps);  // 0 if the orbit is measured in time
  DYN_KEY(Rounded, bound);

  DYN_KEY(Flag, carried);  // each orbit of a line starts where the one before ended
  DYN_KEY(Count, line_points);
  DYN_KEY(Count, bundle_points);
  DYN_KEY(Count, accumulator_words);  // of a bundle
  DYN_KEY(Count, scratch_words);      // that finishing a bundle needs
  DYN_KEY(Result, status_result);
  DYN_KEY(Result, bundle_status_result);

  DYN_KEY(Size, noises);       // white ones, in a flow
  DYN_KEY(Flag, has_history);  // some term has a delay; the struct's type `History` then keeps the past

  // With gridded data, or on a sphere, the equations have no value in places. These give the marker of the
  // failure that a state meets there, or 0; the second does so for the initial values.
  DYN_KEY(Flag, has_faults);
  DYN_KEY(Terms, fault);
  DYN_KEY(StartTerms, start_fault);
  // On a sphere, tangent vectors hold lengths. This gives the length of a unit of each variable.
  DYN_KEY(Flag, has_metric);
  DYN_KEY(Terms, metric);

  DYN_KEY(Flag, has_source);  // a system file stands in for the equations
  DYN_KEY(Size, source_parameter_count);
  DYN_KEY(Terms, source_parameters);
};

// The points in a unit of work.
template <class System>
DYN_INLINE u64 points_in_unit() {
  return System::carried ? System::line_points() : 1;
}

}  // namespace dyn
