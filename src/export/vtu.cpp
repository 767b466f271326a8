// A result on its mesh, as an unstructured grid in VTK's XML format.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/delimited.hpp"
#include "export/coordinates.hpp"
#include "export/export.hpp"
#include "store/stored_mesh.hpp"

namespace dynscan {
namespace {

// ParaView lists each in a menu.
constexpr u64 most_vtu_arrays = 1000;

std::string base64_of(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    unsigned group = 0;
    for (std::size_t i = 0; i < 3; ++i)
      group = group << 8U | (i < count ? static_cast<unsigned char>(bytes[at + i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i) text += i <= count ? digits[group >> (18 - 6 * i) & 63U] : '=';
  }
  return text;
}

std::string as_xml_attribute(std::string_view text) {
  std::string escaped;
  for (const char c : text)
    escaped +=
        c == '&' || c == '<' || c == '>' || c == '"' ? fmt::format("&#{};", int{c}) : std::string(1, c);
  return escaped;
}

template <class T, class F>
void write_vtu_array(TextOutput& output, std::string_view attributes, u64 count, F value_at) {
  output.write(fmt::format("<DataArray {} format=\"binary\">", attributes));
  // The size in bytes comes first. Pieces of whole groups of three bytes join up without padding.
  Bytes piece = Packer().put(count * sizeof(T)).take();
  for (u64 i = 0; i < count; ++i) {
    const auto value = static_cast<T>(value_at(i));
    piece.append(reinterpret_cast<const char*>(&value), sizeof value);
    if (piece.size() < 1U << 16 || piece.size() % 3 != 0) continue;
    if (!output.write(base64_of(piece))) return;
    piece.clear();
  }
  output.write(base64_of(piece) + "</DataArray>\n");
}

void write_vtu_mesh(TextOutput& output, const Mesh& mesh) {
  const auto dimension = static_cast<u64>(mesh.dimension);
  const auto cell_nodes = static_cast<u64>(mesh.cell_nodes());
  const int type = mesh.quadratic ? (dimension == 2 ? 22 : 24) : (dimension == 2 ? 5 : 10);
  output.write("<Points>\n");
  write_vtu_array<double>(
      output, R"(type="Float64" NumberOfComponents="3")", 3 * mesh.node_count(),
      [&](u64 i) { return i % 3 < dimension ? mesh.coordinates[i / 3 * dimension + i % 3] : 0; });
  output.write("</Points>\n<Cells>\n");
  write_vtu_array<std::int32_t>(output, R"(type="Int32" Name="connectivity")", mesh.cells.size(),
                                [&](u64 i) { return mesh.cells[i]; });
  write_vtu_array<std::int64_t>(output, R"(type="Int64" Name="offsets")", mesh.cell_count(),
                                [&](u64 i) { return (i + 1) * cell_nodes; });
  write_vtu_array<std::uint8_t>(output, R"(type="UInt8" Name="types")", mesh.cell_count(),
                                [&](u64) { return type; });
  output.write("</Cells>\n");
}

std::string cell_of(const Coordinate& coordinate, u64 index) {
  std::string text;
  coordinate.append(text, index, 0);
  return text;
}

// The point with that label, or the nearest number.
u64 index_nearest_to(const Coordinate& coordinate, const std::string& request, const std::string& wanted) {
  const auto number = plain_number(wanted);
  double low = HUGE_VAL, high = -HUGE_VAL;
  std::pair<double, u64> best{HUGE_VAL, 0};
  for (u64 i = 0; i < coordinate.size; ++i) {
    const std::string cell = cell_of(coordinate, i);
    if (cell == wanted) return i;
    const auto value = plain_number(cell);
    if (!value || !number) continue;
    best = std::min(best, {std::abs(*value - *number), i});
    low = std::min(low, *value);
    high = std::max(high, *value);
  }
  const double slack = 1e-5 * std::max(std::abs(low), std::abs(high));
  if (low <= high && *number >= low - slack && *number <= high + slack) return best.second;
  throw InputError(fmt::format("--at {} is outside the scan, where {} runs from {} to {}", request,
                               coordinate.columns[0], cell_of(coordinate, 0),
                               cell_of(coordinate, coordinate.size - 1)));
}

// The values on the mesh at one point of all other dimensions.
struct VtuSlice {
  std::string name;
  u64 first = 0;
};

std::vector<VtuSlice> slices_of(const Result& result, const std::vector<Coordinate>& coordinates,
                                std::size_t nodes, const Names& requests) {
  Names names;
  std::vector<Range> picks;
  for (const Coordinate& coordinate : coordinates) {
    names.push_back(coordinate.columns[0]);
    picks.push_back({0, coordinate.size});
  }
  picks[nodes] = {0, 1};
  for (const std::string& request : requests) {
    const std::size_t sign = request.find('=');
    if (sign == std::string::npos) throw InputError("--at " + request + ": expected NAME=VALUE");
    const auto place = index_of(names, request.substr(0, sign));
    if (!place || place == nodes) {
      names.erase(names.begin() + static_cast<std::ptrdiff_t>(nodes));
      throw InputError(fmt::format("--at {}: {} has no such dimension beside its mesh{}", request,
                                   result.name,
                                   names.empty() ? "" : "; " + suggest(request.substr(0, sign), names)));
    }
    const u64 index = index_nearest_to(coordinates[*place], request, request.substr(sign + 1));
    picks[*place] = {index, index + 1};
  }
  std::vector<VtuSlice> slices{{result.name, 0}};
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    if (picks[i].size() > most_vtu_arrays / slices.size()) {
      throw InputError(
          fmt::format("{} would be more than {} arrays on the mesh; choose some, as with --at {}={}",
                      result.name, grouped(most_vtu_arrays), names[i], cell_of(coordinates[i], 0)));
    }
    const bool is_named = i != nodes && (coordinates[i].size > 1 || names[i] == "variable");
    std::vector<VtuSlice> longer;
    for (const VtuSlice& slice : slices) {
      for (u64 index = picks[i].begin; index < picks[i].end; ++index) {
        const std::string part =
            is_named ? fmt::format(" {}={}", names[i], cell_of(coordinates[i], index)) : "";
        longer.push_back({slice.name + part, slice.first * coordinates[i].size + index});
      }
    }
    slices = std::move(longer);
  }
  return slices;
}

}  // namespace

void write_vtu(const Export& job, const Result& result, const Names& requests) {
  const Scan& scan = job.content.scan;
  const auto nodes = place_of_nodes(scan, result);
  if (!nodes) {
    throw InputError(
        fmt::format("{} does not lie on a mesh, as the fields of finite elements and the ftle of a flow "
                    "map do; use --format csv",
                    result.name));
  }
  const std::vector<Coordinate> coordinates = coordinates_of(scan, result, TextFormat::csv);
  const std::vector<VtuSlice> slices = slices_of(result, coordinates, *nodes, requests);
  u64 stride = 1;
  for (std::size_t i = *nodes + 1; i < coordinates.size(); ++i) stride *= coordinates[i].size;

  const auto mesh = scan.mesh();
  job.output.write(fmt::format(
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" "
      "byte_order=\"LittleEndian\" "
      "header_type=\"UInt64\">\n<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n",
      mesh->node_count(), mesh->cell_count()));
  write_vtu_mesh(job.output, *mesh);
  job.output.write(fmt::format("<PointData Scalars=\"{}\">\n", as_xml_attribute(slices[0].name)));
  ResultReader reader(job.path, job.content, result);
  for (const VtuSlice& slice : slices) {
    write_vtu_array<double>(
        job.output, fmt::format(R"(type="Float64" Name="{}")", as_xml_attribute(slice.name)),
        mesh->node_count(), [&](u64 node) { return number_in(reader.at(slice.first + node * stride)); });
  }
  job.output.write("</PointData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n");
}

}  // namespace dynscan
