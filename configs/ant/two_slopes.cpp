// A piecewise linear map with a jump at 0, as a system file for AnT. Its cycles form a period-adding
// structure.
#include "AnT.hpp"

#define slope parameters[0]
#define offset parameters[1]
#define x currentState[0]

bool twoSlopes(const Array<real_t>& currentState, const Array<real_t>& parameters, Array<real_t>& RHS) {
  RHS[0] = slope * x + offset + (x < 0 ? 1.0 : -1.0);
  return true;
}

bool side(const Array<real_t>& currentState, const Array<real_t>& parameters, string& symbol) {
  symbol = x < 0 ? "L" : "R";
  return true;
}

extern "C" {
void connectSystem() {
  MapProxy::systemFunction = twoSlopes;
  MapProxy::symbolicFunction = side;
}
}
