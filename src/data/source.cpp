#include "data/source.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "data/netcdf_variable.hpp"

namespace dynscan {
namespace {

// `row` gives so many values from a place on, of an array that lies row by row.
std::vector<double> box_of_rows(const Box& box, const std::vector<SourceAxis>& axes,
                                const std::function<std::vector<double>(u64 first, u64 count)>& row) {
  std::vector<double> values;
  values.reserve(box.volume());
  for (u64 number = 0, rows = box.volume() / box.count.back(); number < rows; ++number) {
    u64 first = box.start.back();
    u64 stride = 1;
    u64 rest = number;
    for (std::size_t k = axes.size() - 1; k-- > 0; rest /= box.count[k]) {
      stride *= axes[k + 1].size;
      first += (box.start[k] + rest % box.count[k]) * stride;
    }
    const std::vector<double> part = row(first, box.count.back());
    values.insert(values.end(), part.begin(), part.end());
  }
  return values;
}

// Keeps one file open at a time, as a series may have more than a process may open.
class SeriesReader {
 public:
  explicit SeriesReader(const GridSource& source) : source_(source) {}

  std::vector<double> read(const Box& box) {
    const std::vector<GridSource::Slice>& slices = source_.slices;
    if (slices.empty()) return in_file(0).read(box);
    std::vector<double> values;
    Box part = box;
    for (u64 next = box.start[0], end = next + box.count[0]; next < end; next += part.count[0]) {
      const GridSource::Slice first = slices[next];
      part.start[0] = first.index;
      for (part.count[0] = 1; next + part.count[0] < end; ++part.count[0]) {
        const GridSource::Slice& further = slices[next + part.count[0]];
        if (further.file != first.file || further.index != first.index + part.count[0]) break;
      }
      const std::vector<double> found = in_file(first.file).read(part);
      values.insert(values.end(), found.begin(), found.end());
    }
    return values;
  }

 private:
  const NetcdfVariable& in_file(u64 number) {
    if (variable_ && number == number_) return *variable_;
    const FileReference& file = source_.references.at(number);
    file.require_unchanged();
    variable_.emplace(open_netcdf(file.name, file.path), source_.variable);
    number_ = number;
    return *variable_;
  }

  const GridSource& source_;
  std::optional<NetcdfVariable> variable_;
  u64 number_ = 0;
};

}  // namespace

SourceAxis::Role role_of_axis(const std::string& name, const std::string& units) {
  const auto is_among = [](std::string word, const Names& words) {
    for (char& letter : word) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return index_of(words, word).has_value();
  };
  const auto has_units = [&](const std::string& side) {
    const std::string letter = side.substr(0, 1);
    return is_among(units, {"degrees_" + side, "degree_" + side, "degrees_" + letter, "degree_" + letter,
                            "degrees" + letter, "degree" + letter});
  };
  if (has_units("east") || is_among(name, {"lon", "longitude"})) return SourceAxis::Role::longitude;
  if (has_units("north") || is_among(name, {"lat", "latitude"})) return SourceAxis::Role::latitude;
  return SourceAxis::Role::other;
}

u64 Box::volume() const { return std::accumulate(count.begin(), count.end(), u64{1}, std::multiplies()); }

Bytes GridSource::summary() const {
  Packer out;
  out.put<u64>(fits_floats ? 1 : 0).put_bytes(pack_texts(files)).put_list(slices).put_bytes(variable);
  out.put_list(npy.shape).put(npy.offset).put(npy.type);
  for (const SourceAxis& axis : axes) {
    out.put_bytes(axis.name).put(axis.size).put_list(axis.coordinates);
    out.put_bytes(axis.units).put_bytes(axis.calendar).put(axis.role);
  }
  return out.take();
}

GridSource GridSource::from_summary(std::string_view bytes) {
  Unpacker in(bytes);
  // Braces take their items in order.
  GridSource source{.fits_floats = in.get<u64>() != 0,
                    .files = unpack_texts(in.get_bytes()),
                    .slices = in.get_list<Slice>()};
  source.variable = in.get_bytes();
  source.npy = {in.get_list<u64>(), in.get<u64>(), in.get<u64>()};
  bool fits = !source.files.empty() && !in.empty();
  while (!in.empty()) {
    const SourceAxis& axis = source.axes.emplace_back(
        SourceAxis{std::string(in.get_bytes()), in.get<u64>(), in.get_list<double>(),
                   std::string(in.get_bytes()), std::string(in.get_bytes()), in.get<SourceAxis::Role>()});
    fits = fits && axis.size > 0 && (axis.coordinates.empty() || axis.coordinates.size() == axis.size);
  }
  fits = fits && (source.slices.empty() || source.slices.size() == source.axes[0].size) &&
         std::ranges::all_of(source.slices,
                             [&](const Slice& slice) { return slice.file < source.files.size(); });
  if (!fits) throw std::runtime_error("the summary of its data is damaged");
  return source;
}

BoxReader GridSource::open() const {
  if (files.empty()) {
    return [this](const Box& box) {
      return box_of_rows(box, axes, [&](u64 first, u64 count) {
        return std::vector(listed.data() + first, listed.data() + first + count);
      });
    };
  }
  if (npy.shape.empty())
    return [series = std::make_shared<SeriesReader>(*this)](const Box& box) { return series->read(box); };
  return [this, file = references.at(0).content()](const Box& box) {
    return box_of_rows(box, axes, [&](u64 first, u64 count) {
      std::vector<double> row = npy.values(file.bytes, first, count);
      if (row.size() != count) throw InputError(files[0] + " is cut short");
      return row;
    });
  };
}

}  // namespace dynscan
