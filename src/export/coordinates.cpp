#include "export/coordinates.hpp"

#include "store/stored_mesh.hpp"

namespace dynscan {
namespace {

Coordinate coordinate_of(const Axis& axis) {
  if (!axis.is_numbered()) {
    return {{axis.name}, axis.points, [&axis](std::string& line, u64 index, std::size_t) {
              append_number(line, axis.value(index));
            }};
  }
  Names columns{axis.name};
  columns.insert(columns.end(), axis.targets.begin(), axis.targets.end());
  return {columns, axis.points, [&axis](std::string& line, u64 index, std::size_t column) {
            if (column > 0) return append_number(line, axis.value(index, column - 1));
            line += std::to_string(index);
          }};
}

Coordinate coordinate_of(const Dimension& dimension, TextFormat format) {
  const auto append = [&dimension, format](std::string& line, u64 index, std::size_t) {
    if (!dimension.labels.empty()) {
      append_text(line, dimension.labels[index], format);
    } else if (dimension.range) {
      append_number(line, dimension.coordinate(index));
    } else {
      line += std::to_string(index);
    }
  };
  return {{dimension.name}, dimension.size, append};
}

Coordinate coordinate_of_nodes(const std::string& name, const std::shared_ptr<const Mesh>& mesh) {
  Names columns = mesh_coordinate_names(mesh->dimension);
  columns.insert(columns.begin(), name);
  return {columns, mesh->node_count(), [mesh](std::string& line, u64 node, std::size_t column) {
            if (column > 0)
              return append_number(line, mesh->coordinates[node * mesh->dimension + column - 1]);
            line += std::to_string(node);
          }};
}

}  // namespace

std::vector<Coordinate> coordinates_of(const Scan& scan, const Result& result, TextFormat format) {
  std::vector<Coordinate> coordinates;
  for (const Axis& axis : scan.axes) {
    if (!result.per_bundle || !axis.in_bundle) coordinates.push_back(coordinate_of(axis));
  }
  for (const Dimension& dimension : result.dimensions)
    coordinates.push_back(coordinate_of(dimension, format));
  if (const auto place = place_of_nodes(scan, result))
    coordinates[*place] = coordinate_of_nodes(coordinates[*place].columns[0], scan.mesh());
  return coordinates;
}

Names columns_of(const std::vector<Coordinate>& coordinates) {
  Names names;
  for (const Coordinate& coordinate : coordinates)
    names.insert(names.end(), coordinate.columns.begin(), coordinate.columns.end());
  return names;
}

Position::Position(std::vector<Coordinate> coordinates, TextFormat format)
    : coordinates_(std::move(coordinates)),
      separator_(separator_of(format)),
      strides_(coordinates_.size(), 1),
      indices_(coordinates_.size(), ~u64{0}),
      starts_(coordinates_.size()) {
  for (std::size_t i = strides_.size(); i-- > 1;) strides_[i - 1] = strides_[i] * coordinates_[i].size;
}

const std::string& Position::cells(u64 index) {
  bool changed = false;
  for (std::size_t i = 0; i < coordinates_.size(); ++i) {
    const u64 along = index / strides_[i];
    index %= strides_[i];
    if (!changed && along == indices_[i]) continue;
    if (!changed) cells_.resize(starts_[i]);
    changed = true;
    indices_[i] = along;
    starts_[i] = cells_.size();
    for (std::size_t column = 0; column < coordinates_[i].columns.size(); ++column) {
      coordinates_[i].append(cells_, along, column);
      cells_ += separator_;
    }
  }
  return cells_;
}

int Position::ends(u64 index) const {
  int count = 0;
  for (std::size_t i = coordinates_.size(); i-- > 0;) {
    if ((index + 1) % (strides_[i] * coordinates_[i].size) != 0) break;
    if (coordinates_[i].size > 1) ++count;
  }
  return count;
}

}  // namespace dynscan
