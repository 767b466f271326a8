#include "AnT.hpp"
#define a p[0]
real_t two = 2;
namespace help { struct Pair { static real_t half(real_t v) { return v / two; } }; }
bool f(const Array<real_t>& x, const Array<real_t>& p, Array<real_t>& RHS) {
  static const real_t weights[] = {0.5, 1e-3};
  RHS[0] = a * x[1] * weights[0];
  return true;
}
extern "C" void connectSystem() { ODE_Proxy::systemFunction = &f; }
