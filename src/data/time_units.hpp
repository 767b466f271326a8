// The units of a time axis by the CF conventions, such as "hours since 1950-01-01 00:00:00".
#pragma once

#include <optional>
#include <string>

namespace dynscan {

struct TimeUnits {
  double seconds = 1;  // in one unit
  // The moment from which they count: a day by its number within the calendar, and the seconds into that.
  double day = 0;
  double second = 0;
  std::string calendar;  // the same for all whose days are real ones

  bool operator==(const TimeUnits&) const = default;
  // A time in these units, in `other`'s. The calendars must be the same.
  double in(const TimeUnits& other, double time) const;
};

// Nothing if they are no such units, or count months or years, which have no fixed length.
std::optional<TimeUnits> parse_time_units(std::string units, std::string calendar);

}  // namespace dynscan
