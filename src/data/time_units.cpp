#include "data/time_units.hpp"

#include <cctype>
#include <charconv>
#include <cmath>
#include <tuple>

#include "base/text.hpp"

namespace dynscan {
namespace {

constexpr double seconds_in_day = 86'400;

void make_lower_case(std::string& text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
}

std::optional<double> seconds_in(std::string_view unit) {
  if (index_of({"days", "day", "d"}, unit)) return seconds_in_day;
  if (index_of({"hours", "hour", "hrs", "hr", "h"}, unit)) return 3600;
  if (index_of({"minutes", "minute", "mins", "min"}, unit)) return 60;
  if (index_of({"seconds", "second", "secs", "sec", "s"}, unit)) return 1;
  if (index_of({"milliseconds", "millisecond", "msec", "ms"}, unit)) return 1e-3;
  if (index_of({"microseconds", "microsecond", "us"}, unit)) return 1e-6;
  if (index_of({"nanoseconds", "nanosecond", "ns"}, unit)) return 1e-9;
  return std::nullopt;
}

struct Date {
  double year = 0, month = 0, day = 0;
};

// The years are counted from March, so that a leap day is a year's last.
std::optional<double> number_of_day(const Date& date, std::string& calendar) {
  const double year = date.month < 3 ? date.year - 1 : date.year;
  const double in_year = std::floor((153 * std::fmod(date.month + 9, 12) + 2) / 5) + date.day;
  if (calendar == "360_day") return 360 * date.year + 30 * date.month + date.day;
  if (calendar == "noleap" || calendar == "365_day") {
    calendar = "noleap";
    return 365 * year + in_year;
  }
  if (calendar == "all_leap" || calendar == "366_day") {
    calendar = "all_leap";
    return 366 * year + in_year;
  }
  const bool is_mixed = index_of({"", "standard", "gregorian"}, calendar).has_value();
  if (!is_mixed && calendar != "julian" && calendar != "proleptic_gregorian") return std::nullopt;
  const bool is_julian =
      is_mixed ? std::tie(date.year, date.month, date.day) < std::tuple(1582, 10, 15) : calendar == "julian";
  calendar = "standard";
  const double julian = 365 * year + std::floor(year / 4) + in_year;
  return is_julian ? julian : julian + 2 - std::floor(year / 100) + std::floor(year / 400);
}

class MomentReader {
 public:
  explicit MomentReader(std::string_view text) : rest_(trim(text)) {}

  bool at_end() const { return rest_.empty(); }
  bool skip(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_ = trim(rest_.substr(word.size()));
    return true;
  }
  // NaN if none follows.
  double number() {
    if (rest_.empty() || std::isdigit(static_cast<unsigned char>(rest_[0])) == 0) return NAN;
    double value = NAN;
    const char* end = std::from_chars(rest_.begin(), rest_.end(), value, std::chars_format::fixed).ptr;
    rest_ = trim(rest_.substr(static_cast<std::size_t>(end - rest_.data())));
    return value;
  }
  // In seconds, from H, H:M or H:M:S.
  double clock() {
    double seconds = 3600 * number();
    if (skip(":")) seconds += 60 * number();
    return skip(":") ? seconds + number() : seconds;
  }
  // How many seconds the zone is ahead, from Z, UTC, +H, +H:M or +HHMM.
  double zone() {
    if (skip("z") || skip("utc") || skip("gmt") || at_end()) return 0;
    const double sign = skip("-") ? -1 : 1;
    skip("+");
    const double hours = clock() / 3600;
    return sign * (hours < 24 ? 3600 * hours : 3600 * std::floor(hours / 100) + 60 * std::fmod(hours, 100));
  }

 private:
  std::string_view rest_;
};

}  // namespace

double TimeUnits::in(const TimeUnits& other, double time) const {
  const double lead = (day - other.day) * seconds_in_day + (second - other.second);
  return seconds == other.seconds ? time + lead / seconds : (time * seconds + lead) / other.seconds;
}

std::optional<TimeUnits> parse_time_units(std::string units, std::string calendar) {
  make_lower_case(units);
  make_lower_case(calendar);
  constexpr std::string_view since = " since ";
  const std::size_t split = units.find(since);
  if (split == std::string::npos) return std::nullopt;
  const auto seconds = seconds_in(trim(std::string_view(units).substr(0, split)));

  MomentReader reader(std::string_view(units).substr(split + since.size()));
  Date date;
  date.year = reader.skip("-") ? -reader.number() : reader.number();
  date.month = reader.skip("-") ? reader.number() : NAN;
  date.day = reader.skip("-") ? reader.number() : NAN;
  reader.skip("t");
  double second = 0;
  if (!reader.skip("z") && !reader.skip("utc") && !reader.at_end()) second = reader.clock();
  second -= reader.zone();

  const bool is_date = std::abs(date.year) < 1e7 && date.month >= 1 && date.month <= 12 && date.day >= 1 &&
                       date.day <= 31 && std::abs(second) <= 2 * seconds_in_day;
  const auto day = is_date && reader.at_end() ? number_of_day(date, calendar) : std::nullopt;
  if (!seconds || !day) return std::nullopt;
  const double whole_days = std::floor(second / seconds_in_day);
  return TimeUnits{*seconds, *day + whole_days, second - whole_days * seconds_in_day, calendar};
}

}  // namespace dynscan
