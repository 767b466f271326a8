#include "config/mesh/flow_map_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace dynscan {
namespace {

constexpr u64 most_mesh_rows = u64{1} << 30;

// Goes through the numbers of a text, however they are spread over its lines, or through those of an array.
class NumberCursor {
 public:
  explicit NumberCursor(NumberList list) : list_(std::move(list)) {
    if (list_.text) rest_ = last_ = list_.text->text;
    if (!list_.text && list_.array.shape.size() != 2)
      fail_as_a_whole("it must be an array of two dimensions");
  }

  // The number of rows, which a text begins with.
  u64 rows(std::string_view noun) {
    if (!list_.text) return list_.array.shape[0];
    const double count = next().value_or(0);
    if (!(count >= 1 && count <= most_mesh_rows && count == std::floor(count)) || !ends_a_line()) {
      fail(fmt::format("the file must begin with a line that has only the number of {}s, from 1 to {}", noun,
                       grouped(most_mesh_rows)));
    }
    return static_cast<u64>(count);
  }

  std::optional<double> next() {
    if (!list_.text)
      return taken_ < list_.array.values.size() ? std::optional(list_.array.values[taken_++]) : std::nullopt;
    const char* end = rest_.data() + rest_.size();
    const char* at = rest_.data();
    for (; at != end && (is_space(*at) || *at == '#'); at = *at == '#' ? std::find(at, end, '\n') : at + 1) {
    }
    if (at == end) return std::nullopt;
    double value = 0;
    const auto [after, error] = std::from_chars(at + (*at == '+' ? 1 : 0), end, value);
    const char* word_end = std::find_if(after, end, is_space);
    last_ = {at, word_end};
    rest_ = {word_end, end};
    if (error != std::errc{} || after != word_end)
      fail("this is no number; write numbers with a decimal point, and part them by blanks or line ends");
    return value;
  }

  // A bound on the numbers that are left, which a damaged count cannot raise.
  u64 room(u64 wanted) const {
    return std::min<u64>(wanted, rest_.size() / 2 + 1 + list_.array.values.size());
  }

  // Points at the last number.
  [[noreturn]] void fail(const std::string& problem) const {
    if (!list_.text)
      fail_as_a_whole(fmt::format("in row {}, {}", (taken_ - 1) / list_.array.shape[1], problem));
    throw InputError(
        {list_.text, static_cast<std::size_t>(last_.data() - list_.text->text.data()), last_.size()},
        problem);
  }
  [[noreturn]] void fail_as_a_whole(const std::string& problem) const {
    throw InputError(list_.name + ": " + problem);
  }

 private:
  static bool is_space(char c) { return c == ' ' || c == '\n' || c == '\t'; }
  bool ends_a_line() const {
    const std::string_view after = trim(rest_.substr(0, rest_.find('\n')));
    return after.empty() || after.starts_with('#');
  }

  NumberList list_;
  std::string_view rest_, last_;
  u64 taken_ = 0;
};

void read_points(NumberCursor in, Mesh& mesh) {
  const u64 points = in.rows("point");
  mesh.coordinates.reserve(in.room(3 * points));
  while (const auto value = in.next()) {
    if (!std::isfinite(*value)) in.fail("a coordinate must be a finite number");
    mesh.coordinates.push_back(*value);
  }
  const u64 found = mesh.coordinates.size();
  if (points == 0 || (found != 2 * points && found != 3 * points)) {
    in.fail_as_a_whole(
        fmt::format("its {} need 2 or 3 coordinates each, but it has {} in all; is it cut short?",
                    counted(points, "point"), grouped(found)));
  }
  mesh.dimension = static_cast<int>(found / points);
}

void read_faces(NumberCursor in, Mesh& mesh) {
  const u64 faces = in.rows("face");
  const u64 wanted = faces * static_cast<u64>(mesh.cell_nodes());
  const auto points = static_cast<double>(mesh.node_count());
  mesh.cells.reserve(in.room(wanted));
  while (const auto value = in.next()) {
    if (!(*value >= 0 && *value < points && *value == std::floor(*value))) {
      in.fail(fmt::format("a face's corner must be a whole number from 0 to {}{}", mesh.node_count() - 1,
                          *value == points ? "; points are counted from 0" : ""));
    }
    mesh.cells.push_back(static_cast<std::uint32_t>(*value));
  }
  if (faces == 0 || mesh.cells.size() != wanted) {
    in.fail_as_a_whole(
        fmt::format("the points have {} coordinates, so its {} need {} corners each, but it has {} in all; "
                    "is it cut short, "
                    "or of another mesh?",
                    mesh.dimension, counted(faces, "face"), mesh.cell_nodes(), grouped(mesh.cells.size())));
  }
}

std::vector<double> read_ends(NumberCursor in, const Mesh& mesh) {
  std::vector<double> ends;
  ends.reserve(mesh.coordinates.size() + 1);
  while (const auto value = in.next()) ends.push_back(*value);
  // Some put the number of points first here too.
  if (ends.size() == mesh.coordinates.size() + 1 && ends[0] == static_cast<double>(mesh.node_count()))
    ends.erase(ends.begin());
  if (ends.size() != mesh.coordinates.size()) {
    in.fail_as_a_whole(fmt::format(
        "the ends of {} need {} coordinates each, but it has {} in all; is it cut short, or of another mesh?",
        counted(mesh.node_count(), "point"), mesh.dimension, grouped(ends.size())));
  }
  return ends;
}

}  // namespace

FlowMapContent read_flow_map_files(const NumberSource& coords, const NumberSource& faces,
                                   const NumberSource& flowmap) {
  FlowMapContent content;
  read_points(NumberCursor(coords()), content.mesh);
  read_faces(NumberCursor(faces()), content.mesh);
  content.ends = read_ends(NumberCursor(flowmap()), content.mesh);
  return content;
}

}  // namespace dynscan
