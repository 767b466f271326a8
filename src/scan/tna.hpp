// What a text file in AnT's layout holds. docs/reference/ant.md shows the rows.
#pragma once

#include "base/bytes.hpp"

namespace dynscan {

struct Tna {
  enum class Rows {
    values,  // of any result for each point
    periodic_states,
    acyclic_states,
    periodic_cobweb,
    cobweb,
    orbit,
    periodic_symbols,
    symbols,
    regions,
    selection,  // the points that have one period
  };

  Rows rows = Rows::values;
  u64 last = 0;      // how many of the stored states or symbols are written
  u64 every = 1;     // of an orbit's states, each this many
  u64 period = 0;    // of a selection
  double scale = 1;  // a factor on values, or on an orbit's times
};

}  // namespace dynscan
