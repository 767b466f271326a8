// Turns a PDE's balances into the terms that its kernel integrates; see ElementKeys.
#pragma once

#include "model/elements/point_terms.hpp"

namespace dynscan {

// The flux along the outward normal where a condition holds. The gradient of each variable that is not held
// has the condition's outward derivative in place of its own.
Node outward_flux(const PointTerms& terms, const Nodes& flux, const Field::End& condition);

struct WeakForm {
  Nodes factors;
  Nodes slopes;
  int jet = 0;
};

WeakForm form_in_cells(const PointTerms& terms, const Elements& elements);
WeakForm form_on_faces(const PointTerms& terms, const Elements& elements);

}  // namespace dynscan
