// Seeds: tools/fuzz/seeds/flow_map.txt
#include <algorithm>

#include "config/mesh/flow_map_files.hpp"
#include "fuzz.hpp"
#include "model/neighbours.hpp"

// The input is the three files, with a | after each.
void dynscan::fuzz(const std::shared_ptr<const Source>& source) {
  std::string_view rest = source->text;
  const NumberSource next_file = [&] {
    const std::string_view text = rest.substr(0, rest.find('|'));
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    return NumberList{source->name, decode_text(source->name, text), {}};
  };
  const FlowMapContent content = read_flow_map_files(next_file, next_file, next_file);
  const Neighbours neighbours = gradient_neighbours(content.mesh);
  const auto is_outside = [&](std::uint32_t node) { return node >= content.mesh.node_count(); };
  if (content.ends.size() != content.mesh.coordinates.size() ||
      std::ranges::any_of(neighbours.nodes, is_outside))
    std::abort();
}
