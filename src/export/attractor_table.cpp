#include <array>

#include "export/coordinates.hpp"
#include "export/export.hpp"

namespace dynscan {
namespace {

constexpr std::string_view group = "attractors/";
constexpr const char* kind_result = "attractors/kind";

// Indexed by kind; 0 marks a row that is not used.
constexpr std::array<std::string_view, 4> kind_words{"", "cycle", "aperiodic", "equilibrium"};

// One for a value that the attractor has once, else one for each variable.
Names value_columns(const Result& result) {
  const std::string name = result.name.substr(group.size());
  if (result.dimensions.size() == 1) return {name};
  Names columns = result.dimensions.back().labels;
  for (std::string& column : columns) column.insert(0, name + "_");
  return columns;
}

}  // namespace

bool has_attractor_table(const Scan& scan) { return scan.result_index(kind_result) >= 0; }

void write_attractor_table(const Export& job) {
  const Scan& scan = job.content.scan;
  const Result& kind = stored_result(scan, kind_result);
  ResultReader kinds(job.path, job.content, kind);
  std::vector<Coordinate> coordinates = coordinates_of(scan, kind, job.format);
  Names columns = columns_of(coordinates);
  columns.emplace_back("kind");
  std::vector<ResultReader> readers;
  for (const Result& result : scan.results) {
    if (!result.name.starts_with(group) || &result == &kind || result.role != Result::Role::data) continue;
    const Names names = value_columns(result);
    columns.insert(columns.end(), names.begin(), names.end());
    readers.emplace_back(job.path, job.content, result);
  }
  job.output.write(header_line(columns, job.format));

  Position position(std::move(coordinates), job.format);
  std::string line;
  for (u64 row = 0; row < kinds.size(); ++row) {
    const StoredValue stored = kinds.at(row);
    const auto number = static_cast<unsigned char>(stored.bytes[0]);
    if (!stored.computed || number == 0) continue;
    line = position.cells(row);
    if (number < kind_words.size()) {
      append_text(line, kind_words[number], job.format);
    } else {
      append_value(line, stored, job.format);
    }
    for (ResultReader& reader : readers) {
      const u64 width = reader.size() / kinds.size();
      for (u64 i = 0; i < width; ++i) {
        line += separator_of(job.format);
        append_value(line, reader.at(row * width + i), job.format);
      }
    }
    line += '\n';
    if (!job.output.write(line)) return;
  }
}

}  // namespace dynscan
