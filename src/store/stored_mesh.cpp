#include "store/stored_mesh.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "store/description.hpp"
#include "store/hdf5.hpp"

namespace dynscan {
namespace {

template <class T>
std::vector<T> read_mesh_values(hid_t dataset, hid_t type, u64 count) {
  std::vector<T> values(count);
  h5::check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

}  // namespace

Names mesh_coordinate_names(int dimension) {
  return dimension == 2 ? Names{"mesh_x", "mesh_y"} : Names{"mesh_x", "mesh_y", "mesh_z"};
}

std::optional<std::size_t> place_of_nodes(const Scan& scan, const Result& result) {
  if (!scan.mesh) return std::nullopt;
  if (!scan.axes.empty() && scan.axes[0].kind == Axis::Kind::mesh) return 0;
  const auto found = std::ranges::find(result.dimensions, "mesh", &Dimension::role);
  if (found == result.dimensions.end()) return std::nullopt;
  return dimensions_of(scan, result).size() - static_cast<std::size_t>(result.dimensions.end() - found);
}

std::optional<std::pair<std::string, u64>> nodes_of(const Scan& scan) {
  for (const Result& result : scan.results) {
    const auto place = result.role != Result::Role::scratch ? place_of_nodes(scan, result) : std::nullopt;
    if (place) return dimensions_of(scan, result)[*place];
  }
  return std::nullopt;
}

void describe_mesh(const Mesh& mesh, const std::string& dimension, std::vector<Variable>& coordinates) {
  const Names names = mesh_coordinate_names(mesh.dimension);
  for (std::size_t axis = 0; axis < names.size(); ++axis) {
    coordinates.push_back(
        with_values({.name = names[axis], .dimensions = {dimension}, .shape = {mesh.node_count()}},
                    [&](u64 node) { return mesh.coordinates[node * names.size() + axis]; }));
  }
  const Variable cells{
      .name = mesh_cells_name,
      .dimensions = {"mesh_cell", "mesh_cell_node"},
      .shape = {mesh.cell_count(), static_cast<u64>(mesh.cell_nodes())},
      .type = DataType::i32,
      .value_bytes = 4,
      .attributes = {{"long_name", "nodes of each cell"},
                     {"description", "the corners of each cell, then any nodes on its edges, counted from 0"},
                     {"per", "mesh"},
                     {"plot", "aside"}}};
  for (std::size_t i = 0; i < 2; ++i) {
    coordinates.push_back(describe_numbers(cells.dimensions[i], cells.shape[i]));
    coordinates.back().attributes.emplace_back("role", "index");
  }
  coordinates.push_back(with_values(cells, [&](u64 i) { return static_cast<std::int32_t>(mesh.cells[i]); }));
}

Mesh read_stored_mesh(const Path& output, u64 nodes) try {
  const auto require = [](bool holds) {
    if (!holds) throw std::runtime_error("its datasets do not fit together");
  };
  const h5::Access access;
  const h5::Handle file = h5::open_file(output);
  Mesh mesh{.dimension = h5::exists(file, "mesh_z") ? 3 : 2};
  const Names names = mesh_coordinate_names(mesh.dimension);
  for (std::size_t axis = 0; axis < names.size(); ++axis) {
    const h5::Handle dataset = h5::open(file, names[axis]);
    require(h5::shape_of(dataset) == h5::Shape{nodes} && H5Dget_storage_size(dataset) != 0);
    const auto values = read_mesh_values<double>(dataset, H5T_NATIVE_DOUBLE, nodes);
    mesh.coordinates.resize(nodes * names.size());
    for (u64 node = 0; node < nodes; ++node) mesh.coordinates[node * names.size() + axis] = values[node];
  }
  const h5::Handle cells = h5::open(file, mesh_cells_name);
  const h5::Shape shape = h5::shape_of(cells);
  require(shape.size() == 2 && shape[0] <= INT32_MAX);
  mesh.quadratic = shape[1] > names.size() + 1;
  require(shape[1] == static_cast<u64>(mesh.cell_nodes()));
  mesh.cells = read_mesh_values<std::uint32_t>(cells, H5T_NATIVE_UINT32, shape[0] * shape[1]);
  require(std::ranges::all_of(mesh.cells, [&](u64 node) { return node < nodes; }));
  return mesh;
} catch (const std::runtime_error& error) {
  throw InputError(fmt::format("the mesh in {} is damaged: {}", output.string(), error.what()));
}

}  // namespace dynscan
