#include "export/gnuplot_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/process.hpp"
#include "base/replace.hpp"
#include "export/coordinates.hpp"
#include "export/tna_rows.hpp"

namespace dynscan {
namespace {

constexpr std::string_view signature = "# dynscan ";
constexpr TextFormat format = TextFormat::gnuplot;

// The columns that say which point a row is of. Values that follow from scanned ones are left out.
class PointColumns {
 public:
  explicit PointColumns(const Scan& scan) : scan_(scan) {
    for (std::size_t i = 0; i < scan.system.dimension(); ++i)
      add(scan.system.variables[i], scan.system.initial[i]);
    for (std::size_t i = 0; i < scan.system.parameters.size(); ++i)
      add(scan.system.parameters[i], scan.system.parameter_values[i]);
  }

  Names names;

  std::string cells(u64 point) const {
    std::string line;
    for (const Column& column : columns_) {
      const Axis* axis = column.axis;
      append_number(line, axis != nullptr ? axis->value(point / column.stride % axis->points, column.target)
                                          : column.value);
      line += ' ';
    }
    return line;
  }

 private:
  struct Column {
    const Axis* axis = nullptr;
    std::size_t target = 0;
    u64 stride = 1;
    double value = 0;
  };

  void add(const std::string& name, Node node) {
    std::optional<Column> column;
    if (const auto value = scan_.system.graph.fixed_value(node)) column = Column{.value = *value};
    u64 stride = scan_.layout.points;
    for (const Axis& axis : scan_.axes) {
      stride /= axis.points;
      if (const auto target = index_of(axis.targets, name)) column = Column{&axis, *target, stride};
    }
    if (!column) return;
    columns_.push_back(*column);
    names.push_back(name);
  }

  const Scan& scan_;
  std::vector<Column> columns_;
};

// How a result's values for one point make rows: variables and exponents lie side by side.
struct Shape {
  std::vector<Coordinate> bins;
  Names value_columns;
  u64 rows = 1;

  Shape(const Scan& scan, const Result& result) : value_columns{result.name} {
    const std::vector<Coordinate> all = coordinates_of(scan, result, format);
    for (std::size_t i = 0; i < result.dimensions.size(); ++i) {
      const Dimension& dimension = result.dimensions[i];
      if (i + 1 == result.dimensions.size() &&
          (dimension.name == "variable" || dimension.name == "exponent")) {
        value_columns.clear();
        for (u64 k = 0; k < dimension.size; ++k) {
          value_columns.push_back(result.name + "_" +
                                  (dimension.labels.empty() ? std::to_string(k) : dimension.labels[k]));
        }
        continue;
      }
      rows *= dimension.size;
      if (dimension.name != "sample") bins.push_back(all[all.size() - result.dimensions.size() + i]);
    }
  }
};

bool write_rows(const Path& path, const Output& content, const GnuplotFile& file, RowBuffer& out) {
  if (file.tna) return write_tna_rows(path, content, file.result, *file.tna, out);
  std::string& text = out.text;
  const Scan& scan = content.scan;
  const Result& result = stored_result(scan, file.result);
  const PointColumns point_columns(scan);
  const Shape shape(scan, result);
  Names columns = point_columns.names;
  for (const Names& more : {columns_of(shape.bins), shape.value_columns})
    columns.insert(columns.end(), more.begin(), more.end());
  text += header_line(columns, format);

  ResultReader values(path, content, result);
  std::optional<ResultReader> periods;
  if (file.points != GnuplotFile::Points::all) periods.emplace(path, content, stored_result(scan, "period"));
  Position bins(shape.bins, format);
  const u64 stride = result.per_bundle ? scan.layout.bundle_points : 1;
  u64 line_points = 1;
  for (const Axis& axis : scan.axes)
    line_points = result.per_bundle && axis.in_bundle ? line_points : axis.points;
  for (u64 point = 0; point < scan.layout.points / stride; ++point) {
    const bool periodic = periods && Unpacker(periods->at(point).bytes).get<std::int32_t>() > 0;
    if (periods && periodic != (file.points == GnuplotFile::Points::periodic)) continue;
    const std::string cells = point_columns.cells(point * stride);
    for (u64 row = 0; row < shape.rows; ++row) {
      text += cells + bins.cells(row);
      for (u64 i = 0; i < shape.value_columns.size(); ++i) {
        append_value(text, values.at((point * shape.rows + row) * shape.value_columns.size() + i), format);
        text += ' ';
      }
      text.back() = '\n';
      // gnuplot takes a blank line for the end of a line of a grid.
      const bool ends_line = shape.bins.empty() ? shape.rows == 1 && (point + 1) % line_points == 0
                                                : (row + 1) % shape.bins.back().size == 0;
      if (ends_line) text += '\n';
      if (!out.go_on()) return false;
    }
  }
  return true;
}

// All that decides a file's rows, beside the scan and the result.
std::string form_of(const GnuplotFile& file) {
  if (!file.tna) return std::to_string(static_cast<int>(file.points));
  const Tna& tna = *file.tna;
  return fmt::format("tna {} {} {} {} {}", static_cast<int>(tna.rows), tna.last, tna.every, tna.period,
                     tna.scale);
}

// Whether two files agree below their first lines, which are `first_line_bytes` long.
bool same_rows(const Path& first, const Path& second, u64 first_line_bytes) {
  constexpr u64 piece = u64{1} << 20;
  const File a(first, O_RDONLY);
  const File b(second, O_RDONLY);
  if (a.size() != b.size()) return false;
  for (u64 at = first_line_bytes; at < a.size(); at += piece) {
    if (a.read_at(at, piece) != b.read_at(at, piece)) return false;
  }
  return true;
}

// What speaks against writing text to `path`, or moving aside what is there; empty if nothing does.
std::string objection_to(const Path& path, const Path& output, NamedBy namer) {
  const auto is_free = [&] {
    return !exists(symlink_status(path)) ||
           (is_regular_file(path) && read_file(path, signature.size()) == signature);
  };
  if (path.filename().string().starts_with('.') && (namer == NamedBy::output || !is_free()))
    return "begins with a dot, as the settings of other programs do";
  if (is_directory(path)) return "is a folder";
  if (is_other(path)) return "is not a plain file";
  if (is_hdf5_file(path)) return "is an HDF5 file";
  const Path owner = folder_of(path) / path.stem();
  if (index_of({".lock", ".restart", ".creating"}, path.extension().string()) &&
      (path.stem() == output.filename() || is_hdf5_file(owner)))
    return "is a name that dynscan needs for " + path.stem().string();
  return "";
}

}  // namespace

void check_gnuplot_files(const Path& output, const std::vector<GnuplotFile>& files, NamedBy namer) {
  for (const GnuplotFile& file : files) {
    const std::string objection = objection_to(folder_of(output) / file.name, output, namer);
    if (objection.empty()) continue;
    throw InputError(fmt::format(
        "the text file '{}', which the scan names for {}, {}; run the config with another name for it, which "
        "keeps all that is computed",
        file.name, file.result, objection));
  }
}

bool write_gnuplot_files(const Path& output, const std::vector<GnuplotFile>& files,
                         const std::function<bool()>& stopped) {
  if (files.empty()) return true;
  const Output content = read_output(std::filesystem::canonical(output));
  const StoredScan stored = to_stored(content.scan);
  std::string identity = stored.yaml + encode_record(content.record, content.scan.layout);
  for (const auto& input : stored.files) identity += digest(input.second.bytes());
  for (const GnuplotFile& file : files) {
    const Path path = folder_of(output) / file.name;
    const std::string first_line =
        fmt::format("{}{} {}\n", signature, file.result, digest(identity + form_of(file)));
    const bool readable = is_regular_file(path) && access(path.c_str(), R_OK) == 0;
    const Bytes found = readable ? read_file(path, first_line.size()) : "";
    if (found == first_line) continue;
    const Temporary draft(draft_beside(path));
    const auto cleaner = remove_if_killed(draft.path());
    try {
      const File text_file(draft.path(), O_WRONLY | O_CREAT | O_EXCL);
      RowBuffer rows(text_file, stopped);
      rows.text = first_line;
      if (!write_rows(output, content, file, rows)) return false;
      rows.flush();
    } catch (const std::system_error& error) {
      throw std::system_error(error.code(), "cannot write " + path.string());
    }
    // The same scan, computed again or packed, has another first line but nothing new to say.
    if (found.starts_with(signature) && same_rows(draft.path(), path, first_line.size())) continue;
    // The scan may have run for days since the first check.
    check_gnuplot_files(output, {file}, NamedBy::config);
    publish_and_keep_old(draft.path(), path);
  }
  return true;
}

}  // namespace dynscan
