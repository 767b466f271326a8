// The three inputs of a flow map, as UVaFTLE's text files or as arrays.
#pragma once

#include <functional>

#include "config/arrays/array.hpp"
#include "model/mesh.hpp"

namespace dynscan {

// One input. It is either of the two.
struct NumberList {
  std::string name;
  std::shared_ptr<const Source> text;
  Array array;
};

struct FlowMapContent {
  Mesh mesh;
  std::vector<double> ends;  // where the map takes each node; not finite where that is unknown
};

// Each input is asked for once, and let go before the next, as the texts can fill gigabytes.
using NumberSource = std::function<NumberList()>;
FlowMapContent read_flow_map_files(const NumberSource& coords, const NumberSource& faces,
                                   const NumberSource& flowmap);

}  // namespace dynscan
