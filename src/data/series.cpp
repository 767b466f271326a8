#include "data/series.hpp"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <cfloat>

#include "base/host.hpp"
#include "data/netcdf_variable.hpp"
#include "data/time_units.hpp"

namespace dynscan {
namespace {

struct SeriesFile {
  std::string name;
  std::vector<SourceAxis> axes;
  std::string units;  // of its values
};

std::string shape_text(const std::vector<SourceAxis>& axes) {
  Names parts;
  for (const SourceAxis& axis : axes) parts.push_back(fmt::format("{}: {}", axis.name, axis.size));
  return "(" + join(parts) + ")";
}

[[noreturn]] void fail_to_join(const SeriesFile& a, const SeriesFile& b, const std::string& cause) {
  throw InputError(fmt::format("{} and {} are no series: {}", a.name, b.name, cause));
}

void require_same_grid(const SeriesFile& a, const SeriesFile& b) {
  bool same = a.axes.size() == b.axes.size() && a.axes[0].name == b.axes[0].name;
  for (std::size_t k = 1; same && k < a.axes.size(); ++k) {
    same = a.axes[k].name == b.axes[k].name && a.axes[k].size == b.axes[k].size &&
           a.axes[k].coordinates.size() == b.axes[k].coordinates.size();
  }
  if (!same)
    fail_to_join(a, b, fmt::format("one has {}, and the other {}", shape_text(a.axes), shape_text(b.axes)));
  for (std::size_t k = 1; k < a.axes.size(); ++k) {
    // One file may hold them as floats, and the other as doubles.
    const auto [own, other] = std::ranges::mismatch(
        a.axes[k].coordinates, b.axes[k].coordinates,
        [](double x, double y) { return std::abs(x - y) <= FLT_EPSILON * std::abs(x); });
    if (own != a.axes[k].coordinates.end())
      fail_to_join(a, b, fmt::format("one has {} = {} where the other has {}", a.axes[k].name, *own, *other));
  }
}

// The file's times, in the units of `model`.
std::vector<double> times_as_in(const SeriesFile& model, const SeriesFile& file) {
  const SourceAxis& own = file.axes[0];
  const SourceAxis& wanted = model.axes[0];
  if (own.coordinates.empty()) {
    throw InputError(fmt::format("{} has no coordinates along {}, so its place in the series is unknown",
                                 file.name, own.name));
  }
  std::vector<double> times = own.coordinates;
  if (own.units == wanted.units && own.calendar == wanted.calendar) return times;
  const auto from = parse_time_units(own.units, own.calendar);
  const auto to = parse_time_units(wanted.units, wanted.calendar);
  if (!from || !to || from->calendar != to->calendar) {
    const auto shown = [](const SourceAxis& axis) {
      return fmt::format("'{}'{}", axis.units,
                         axis.calendar.empty() ? "" : " by the calendar " + axis.calendar);
    };
    fail_to_join(model, file,
                 fmt::format("{} is in {} in one and in {} in the other, which cannot be converted", own.name,
                             shown(wanted), shown(own)));
  }
  for (double& time : times) time = from->in(*to, time);
  return times;
}

class SeriesJoiner {
 public:
  SeriesJoiner(const Path& folder, GridSource& source) : folder_(folder), source_(source) {}

  void add(const std::string& name, const std::map<std::string, std::string>& named) {
    const NetcdfVariable variable = open(name);
    SeriesFile& file = files_.emplace_back(SeriesFile{name, variable.axes(named), variable.text("units")});
    source_.fits_floats = variable.fits_floats() && (files_.size() == 1 || source_.fits_floats);
    if (files_.size() == 1) return;
    require_same_grid(files_[0], file);
    if (file.units != files_[0].units && !file.units.empty() && !files_[0].units.empty()) {
      fail_to_join(files_[0], file,
                   fmt::format("{} is in '{}' in one and in '{}' in the other", source_.variable,
                               files_[0].units, file.units));
    }
    file.axes.resize(1);
  }

  void join_files() {
    source_.axes = files_[0].axes;
    if (files_.size() == 1) return;
    const auto begin_of = [&](const SeriesFile& file) {
      return std::ranges::min(times_as_in(files_[0], file));
    };
    const SeriesFile& earliest = *std::ranges::min_element(files_, {}, begin_of);
    std::vector<std::pair<double, GridSource::Slice>> all;
    for (u64 number = 0; number < files_.size(); ++number) {
      u64 index = 0;
      for (const double time : times_as_in(earliest, files_[number]))
        all.push_back({time, {number, index++}});
    }
    std::ranges::stable_sort(all, {}, [](const auto& entry) { return entry.first; });
    SourceAxis& axis = source_.axes[0] = earliest.axes[0];
    axis.coordinates.clear();
    // Converting leaves rounding errors.
    const double rounding = 1e-12 * std::max(std::abs(all.front().first), std::abs(all.back().first));
    for (const auto& [time, slice] : all) {
      if (!axis.coordinates.empty() && time - axis.coordinates.back() <= rounding) {
        require_same_values(source_.slices.back(), slice, time);
        continue;
      }
      axis.coordinates.push_back(time);
      source_.slices.push_back(slice);
    }
    axis.size = axis.coordinates.size();
  }

 private:
  NetcdfVariable open(const std::string& name) const {
    host().waiting();
    return {open_netcdf(name, folder_ / name), source_.variable};
  }

  // A model's files often begin with the moment at which the one before ended.
  void require_same_values(const GridSource::Slice& a, const GridSource::Slice& b, double time) const {
    const auto digest_of = [&](const GridSource::Slice& slice) {
      Box box;
      for (const SourceAxis& axis : source_.axes) box.count.push_back(axis.size);
      box.start.resize(box.count.size());
      box.start[0] = slice.index;
      box.count[0] = 1;
      return digest(bytes_of(open(files_[slice.file].name).read(box)));
    };
    if (digest_of(a) == digest_of(b)) return;
    fail_to_join(files_[a.file], files_[b.file],
                 fmt::format("both have {} = {}, with different values; files are joined along their first "
                             "dimension",
                             source_.axes[0].name, time));
  }

  const Path& folder_;
  GridSource& source_;
  std::vector<SeriesFile> files_;  // All but the first keep only their first axis.
};

}  // namespace

Names matching_files(const std::string& pattern, const Path& folder) {
  std::error_code ignored;
  if (pattern.find_first_of("*?[") == std::string::npos || exists(folder / pattern, ignored))
    return {pattern};
  const std::string prefix = Path(pattern).is_absolute() ? "" : folder.string() + "/";
  std::string escaped;
  for (const char letter : prefix) escaped += letter == '/' ? "/" : std::string{'\\', letter};
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&found, globfree);
  glob((escaped + pattern).c_str(), 0, nullptr,
       &found);  // NOLINT(concurrency-mt-unsafe): only for ~ it is not
  Names names;
  for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) names.emplace_back(path + prefix.size());
  return names;
}

GridSource describe_netcdf(const Names& files, const Path& folder, const std::string& variable,
                           const std::map<std::string, std::string>& named) {
  GridSource source{.files = files, .variable = variable};
  SeriesJoiner series(folder, source);
  for (const std::string& name : files) series.add(name, named);
  series.join_files();
  return source;
}

}  // namespace dynscan
