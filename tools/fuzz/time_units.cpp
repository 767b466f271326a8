// Seeds: tools/fuzz/seeds/*.units
#include "data/time_units.hpp"

#include <cmath>

#include "base/text.hpp"
#include "fuzz.hpp"

// The first line has the units, and the rest the calendar.
void dynscan::fuzz(const std::shared_ptr<const Source>& source) {
  const std::string& text = source->text;
  const std::size_t end = std::min(text.find('\n'), text.size());
  const auto units = parse_time_units(text.substr(0, end), std::string(trim(text.substr(end))));
  if (units && (units->in(*units, 5) != 5 || !std::isfinite(units->in(TimeUnits{}, 5)))) std::abort();
}
