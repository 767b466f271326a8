#include "config/mesh/gmsh_content.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace dynscan {
namespace {

class MeshMaker {
 public:
  MeshMaker(GmshContent content, const std::string& name) : content_(std::move(content)), name_(name) {}

  Mesh make() {
    std::ranges::sort(content_.nodes, {}, &GmshContent::Node::tag);
    const auto twice = std::ranges::adjacent_find(content_.nodes, {}, &GmshContent::Node::tag);
    if (twice != content_.nodes.end()) fail(fmt::format("the node {} is listed twice", twice->tag));
    find_kind_of_cells();
    const std::vector<Cell> cells = distinct_cells();
    number_nodes(cells);
    for (const Cell& cell : cells) add_cell(cell);
    add_groups();
    return std::move(mesh_);
  }

 private:
  static constexpr std::uint32_t unused = ~0U;
  using Block = GmshContent::Block;

  struct Cell {
    std::uint64_t tag = 0;
    const std::uint64_t* nodes = nullptr;
    std::array<std::uint64_t, 4> sorted_corners{};
  };

  [[noreturn]] void fail(const std::string& problem) const { throw InputError(name_ + ": " + problem); }

  std::size_t place_of(std::uint64_t tag) const {
    const auto found = std::ranges::lower_bound(content_.nodes, tag, {}, &GmshContent::Node::tag);
    if (found == content_.nodes.end() || found->tag != tag)
      fail(fmt::format("an element has the node {}, which $Nodes does not list", tag));
    return static_cast<std::size_t>(found - content_.nodes.begin());
  }

  void find_kind_of_cells() {
    std::erase_if(content_.blocks, [](const Block& block) { return block.tags.empty(); });
    const auto highest = std::ranges::max_element(content_.blocks, {}, &Block::dimension);
    if (highest == content_.blocks.end() || highest->dimension < 2) {
      fail(
          "the mesh has no triangles or tetrahedra; mesh it with gmsh -2 or -3. If it has physical groups, "
          "Gmsh "
          "saves only those, so give the whole domain one too");
    }
    mesh_.dimension = highest->dimension;
    mesh_.quadratic = highest->nodes_each > highest->dimension + 1;
  }

  // The format 2.2 lists an element once for each of its groups. Its own order of elements is kept, so that
  // both formats give the same mesh.
  std::vector<Cell> distinct_cells() const {
    std::vector<Cell> cells;
    for (const Block& block : content_.blocks) {
      if (block.dimension != mesh_.dimension) continue;
      if (block.nodes_each != mesh_.cell_nodes()) fail("the mesh mixes elements of first and second order");
      for (std::size_t i = 0; i < block.tags.size(); ++i) {
        Cell& cell = cells.emplace_back(Cell{block.tags[i], &block.nodes[i * block.nodes_each]});
        std::copy_n(cell.nodes, mesh_.dimension + 1, cell.sorted_corners.begin());
        std::ranges::sort(cell.sorted_corners);
      }
    }
    std::ranges::sort(cells, {}, [](const Cell& cell) { return std::pair(cell.sorted_corners, cell.tag); });
    const auto same = [](const Cell& a, const Cell& b) { return a.sorted_corners == b.sorted_corners; };
    cells.erase(std::unique(cells.begin(), cells.end(), same), cells.end());
    std::ranges::stable_sort(cells, {}, &Cell::tag);
    return cells;
  }

  void number_nodes(const std::vector<Cell>& cells) {
    numbers_.assign(content_.nodes.size(), unused);
    for (const Cell& cell : cells) {
      for (int i = 0; i < mesh_.cell_nodes(); ++i) numbers_[place_of(cell.nodes[i])] = 0;
    }
    std::array<double, 3> low{HUGE_VAL, HUGE_VAL, HUGE_VAL}, high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    for (std::size_t i = 0; i < numbers_.size(); ++i) {
      if (numbers_[i] == unused) continue;
      numbers_[i] = static_cast<std::uint32_t>(mesh_.node_count());
      const auto& place = content_.nodes[i].place;
      mesh_.coordinates.insert(mesh_.coordinates.end(), place.begin(), place.begin() + mesh_.dimension);
      for (int axis = 0; axis < 3; ++axis) {
        low[axis] = std::min(low[axis], place[axis]);
        high[axis] = std::max(high[axis], place[axis]);
      }
    }
    if (mesh_.dimension == 2 && high[2] - low[2] > 1e-9 * std::max(high[0] - low[0], high[1] - low[1])) {
      fail(
          "the mesh has only triangles, and they do not lie in a plane of constant z. For a solid, mesh it "
          "with "
          "gmsh -3, and give the volume a physical group if anything else has one");
    }
  }

  void add_cell(const Cell& cell) {
    for (int i = 0; i < mesh_.cell_nodes(); ++i) mesh_.cells.push_back(numbers_[place_of(cell.nodes[i])]);
    // Gmsh has a tetrahedron's last two edges the other way round.
    if (mesh_.cell_nodes() == 10) std::swap(mesh_.cells.end()[-1], mesh_.cells.end()[-2]);
    if (is_flat(mesh_, mesh_.cell_count() - 1))
      fail(fmt::format("the element {} has no {}", cell.tag, mesh_.dimension == 2 ? "area" : "volume"));
  }

  void add_groups() {
    std::map<GmshContent::Key, Mesh::Indices> members;
    for (const Block& block : content_.blocks) {
      for (std::size_t i = 0; i < block.tags.size() && !block.groups.empty(); ++i) {
        Mesh::Indices corners;
        for (int k = 0; k <= block.dimension; ++k)
          corners.push_back(numbers_[place_of(block.nodes[i * block.nodes_each + k])]);
        if (std::ranges::count(corners, unused) != 0) continue;
        for (const int group : block.groups) {
          Mesh::Indices& all = members[{block.dimension, group}];
          all.insert(all.end(), corners.begin(), corners.end());
        }
      }
    }
    for (auto& [key, corners] : members) {
      const std::string& name = content_.names[key];
      mesh_.groups.push_back(
          {name.empty() ? std::to_string(key.second) : name, key.second, key.first, std::move(corners)});
    }
  }

  GmshContent content_;
  const std::string& name_;
  Mesh mesh_;
  Mesh::Indices numbers_;  // in the mesh, of each of the file's nodes
};

}  // namespace

Mesh mesh_of(GmshContent content, const std::string& name) {
  return MeshMaker(std::move(content), name).make();
}

}  // namespace dynscan
