#include "config/mesh/gmsh.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "config/mesh/gmsh_content.hpp"
#include "config/mesh/gmsh_stream.hpp"

namespace dynscan {
namespace {

class GmshReader {
 public:
  GmshReader(const std::string& name, std::string_view bytes) : in_(name, bytes) {}

  GmshContent read() {
    std::string_view section = in_.begin_section();
    for (; section == "Comments"; section = in_.begin_section()) in_.skip_section();
    if (section != "MeshFormat")
      in_.fail("this is no Gmsh mesh, which begins with $MeshFormat; make one with gmsh -2 or gmsh -3");
    for (; !section.empty(); section = in_.begin_section())
      read_section(section) ? in_.end_section() : in_.skip_section();
    if (!has_elements_) in_.fail("the file is cut short, or holds no mesh: it has no $Elements");
    return std::move(content_);
  }

 private:
  using Block = GmshContent::Block;

  bool read_section(std::string_view section) {
    if (section == "MeshFormat") {
      read_format();
    } else if (section == "PhysicalNames") {
      read_names();
    } else if (section == "Entities" || section == "PartitionedEntities") {
      read_entities(section != "Entities");
    } else if (section == "Nodes" || section == "ParametricNodes") {
      has_entities_ ? read_node_blocks() : read_node_list(section != "Nodes");
    } else if (section == "Elements") {
      has_entities_ ? read_element_blocks() : read_element_list();
      has_elements_ = true;
    } else {
      return false;
    }
    return true;
  }

  void read_format() {
    const std::string_view version = in_.word("the format's version");
    has_entities_ = version == "4.1";
    if (!has_entities_ && version != "2" && !version.starts_with("2."))
      in_.fail("only the formats 2.2 and 4.1 can be read; convert the file with gmsh -save -format msh41");
    const bool binary = in_.word("the file's type") == "1";
    in_.word("the size of a number");
    if (binary && !in_.is_binary()) in_.turn_binary();
  }

  void read_names() {
    for (auto left = in_.written_count("the number of names"); left != 0; --left) {
      const auto dimension = static_cast<int>(in_.written_size("a group's dimension"));
      const auto number = static_cast<int>(in_.written_size("a group's number"));
      const std::string name = in_.rest_of_line();
      if (name.size() < 2 || name.front() != '"' || name.back() != '"')
        in_.fail("a group's name must be in quotes");
      content_.names[{dimension, number}] = name.substr(1, name.size() - 2);
    }
  }

  std::vector<int> read_tags(std::string_view what) {
    std::vector<int> tags(in_.count(fmt::format("the number of {}", what)));
    for (int& tag : tags) tag = unsigned_tag(in_.tag(what));
    return tags;
  }

  // A sign only tells an orientation.
  static int unsigned_tag(int tag) { return std::abs(std::max(tag, -INT32_MAX)); }

  void read_entities(bool partitioned) {
    if (partitioned) {
      in_.size("the number of partitions");
      for (auto left = 2 * in_.count("the number of ghosts"); left != 0; --left) in_.tag("a ghost");
    }
    std::array<std::uint64_t, 4> counts{};
    for (std::uint64_t& count : counts) count = in_.count("the number of entities");
    for (int dimension = 0; dimension < 4; ++dimension) {
      for (auto left = counts[dimension]; left != 0; --left) read_entity(dimension, partitioned);
    }
  }

  void read_entity(int dimension, bool partitioned) {
    const int tag = in_.tag("an entity's number");
    // The cut between two partitions lists the groups of what it runs through.
    bool is_cut = false;
    if (partitioned) {
      is_cut = in_.tag("a parent's dimension") != dimension;
      in_.tag("a parent's number");
      read_tags("partitions");
    }
    for (int i = 0; i < (dimension == 0 ? 3 : 6); ++i) in_.real("an entity's extent");
    const std::vector<int> groups = read_tags("physical groups");
    if (!is_cut) groups_of_entity_[{dimension, tag}] = groups;
    if (dimension > 0) read_tags("bounding entities");
  }

  void read_place(GmshContent::Node& node) {
    for (double& coordinate : node.place) coordinate = in_.real("a node's coordinate");
  }

  void skip_parameters(int count) {
    for (int i = 0; i < count; ++i) in_.real("a node's parameter");
  }

  std::uint64_t read_header_of_blocks() {
    const std::uint64_t blocks = in_.count("the number of blocks");
    for (int i = 0; i < 3; ++i) in_.size("a section's total");
    return blocks;
  }

  void read_node_blocks() {
    for (auto left = read_header_of_blocks(); left != 0; --left) {
      const int dimension = in_.tag("an entity's dimension");
      in_.tag("an entity's number");
      const bool parametric = in_.tag("the kind of coordinates") != 0;
      const std::size_t first = content_.nodes.size();
      for (auto nodes = in_.count("the number of nodes"); nodes != 0; --nodes)
        content_.nodes.push_back({.tag = in_.size("a node's number")});
      for (std::size_t i = first; i < content_.nodes.size(); ++i) {
        read_place(content_.nodes[i]);
        skip_parameters(parametric ? dimension : 0);
      }
    }
  }

  std::uint64_t short_tag(std::string_view what) { return static_cast<std::uint32_t>(in_.tag(what)); }

  void read_node_list(bool parametric) {
    for (auto left = in_.written_count("the number of nodes"); left != 0; --left) {
      read_place(content_.nodes.emplace_back(GmshContent::Node{.tag = short_tag("a node's number")}));
      if (!parametric) continue;
      const int dimension = in_.tag("an entity's dimension");
      in_.tag("an entity's number");
      skip_parameters(dimension == 3 ? 0 : dimension);
    }
  }

  Block block_of_type(int type) const {
    switch (type) {
      case 15: return {0, 1};
      case 1: return {1, 2};
      case 8: return {1, 3};
      case 2: return {2, 3};
      case 9: return {2, 6};
      case 4: return {3, 4};
      case 11: return {3, 10};
      default: break;
    }
    if ((type >= 3 && type <= 7) || (type >= 10 && type <= 19)) {
      in_.fail(
          "the mesh has quadrangles, hexahedra, prisms or pyramids, but only triangles and tetrahedra can be "
          "used; mesh without Recombine");
    }
    in_.fail(fmt::format("elements of Gmsh's type {} cannot be used; mesh with -order 1 or -order 2", type));
  }

  void read_element_blocks() {
    for (auto left = read_header_of_blocks(); left != 0; --left) {
      const int dimension = in_.tag("an entity's dimension");
      const int entity = in_.tag("an entity's number");
      Block block = block_of_type(in_.tag("the elements' type"));
      if (block.dimension != dimension) in_.fail("these elements do not have their entity's dimension");
      block.groups = groups_of_entity_[{dimension, entity}];
      for (auto elements = in_.count("the number of elements"); elements != 0; --elements) {
        block.tags.push_back(in_.size("an element's number"));
        for (int i = 0; i < block.nodes_each; ++i) block.nodes.push_back(in_.size("an element's node"));
      }
      content_.blocks.push_back(std::move(block));
    }
  }

  // A binary file gives the type and the number of tags once for a run of elements.
  void read_element_list() {
    std::map<std::pair<int, int>, Block> blocks;  // by type and group
    int type = 0, tags = 0, run = 0;
    for (auto left = in_.written_count("the number of elements"); left != 0; --left, --run) {
      if (in_.is_binary() && run <= 0) {
        type = in_.tag("the elements' type");
        run = std::max(in_.tag("the number of elements"), 0);
        tags = in_.tag("the number of tags");
      }
      const std::uint64_t tag = short_tag("an element's number");
      if (!in_.is_binary()) {
        type = in_.tag("an element's type");
        tags = in_.tag("the number of tags");
        run = 1;
      }
      Block empty = block_of_type(type);
      const int group = tags > 0 ? unsigned_tag(in_.tag("an element's group")) : 0;
      for (int i = 1; i < tags; ++i) in_.tag("an element's tag");
      if (group != 0) empty.groups = {group};
      Block& block = blocks.try_emplace({type, group}, std::move(empty)).first->second;
      block.tags.push_back(tag);
      for (int i = 0; i < block.nodes_each; ++i) block.nodes.push_back(short_tag("an element's node"));
    }
    for (auto& [key, block] : blocks) content_.blocks.push_back(std::move(block));
  }

  GmshStream in_;
  GmshContent content_;
  std::map<GmshContent::Key, std::vector<int>> groups_of_entity_;
  bool has_entities_ = false;  // the format is 4.1
  bool has_elements_ = false;
};

}  // namespace

Mesh read_gmsh(const std::string& name, std::string_view bytes) {
  return mesh_of(GmshReader(name, bytes).read(), name);
}

}  // namespace dynscan
