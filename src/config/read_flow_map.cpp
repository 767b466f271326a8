#include "config/read_flow_map.hpp"

#include <mutex>

#include "config/mesh/flow_map_files.hpp"
#include "config/references.hpp"
#include "config/text_file.hpp"
#include "kernels/analyses/mesh_ftle.hpp"
#include "model/neighbours.hpp"

namespace dynscan {
namespace {

NumberSource number_source(Setting& entry, const FileReader& read, InputFiles& files) {
  if (entry.kind == Setting::Kind::list)
    return [list = NumberList{entry.title(), nullptr, read_nested_lists(entry)}] { return list; };
  const Setting name = entry.as_map({"file"}).require("file", entry.key.value + ".txt");
  return [name, file = refer_to(name.word(), read, files)]() -> NumberList {
    const DataBlock content = file.content();
    if (is_npy(content.bytes)) return {file.name, nullptr, read_npy(name, content.bytes, u64{1} << 32)};
    return {file.name, decode_text(file.name, content.bytes), {}};
  };
}

// The files are read when they are first needed, so a stored scan opens without them.
class FlowMapInput {
 public:
  explicit FlowMapInput(std::vector<NumberSource> sources) : sources_(std::move(sources)) {}

  std::shared_ptr<const FlowMapContent> content() {
    const std::lock_guard lock(mutex_);
    if (!content_)
      content_ = std::make_shared<FlowMapContent>(read_flow_map_files(sources_[0], sources_[1], sources_[2]));
    return content_;
  }

  // In the order of dyn::FlowMapBlock.
  std::vector<DataBlock> blocks() {
    const auto all = content();
    const std::lock_guard lock(mutex_);
    if (!neighbours_) neighbours_ = std::make_shared<Neighbours>(gradient_neighbours(all->mesh));
    return {{bytes_of(all->mesh.coordinates), all},
            {bytes_of(all->ends), all},
            {bytes_of(neighbours_->firsts), neighbours_},
            {bytes_of(neighbours_->nodes), neighbours_}};
  }

 private:
  std::vector<NumberSource> sources_;
  std::mutex mutex_;
  std::shared_ptr<const FlowMapContent> content_;
  std::shared_ptr<const Neighbours> neighbours_;
};

struct FlowMapSize {
  u64 points = 0;
  u64 dimension = 0;

  bool operator==(const FlowMapSize&) const = default;
};

FlowMapSize size_of(const Mesh& mesh) { return {mesh.node_count(), static_cast<u64>(mesh.dimension)}; }

// The mesh's coordinates are the variables, and nothing moves them.
void declare_coordinates(u64 dimension, System& system) {
  system.variables = dimension == 2 ? Names{"x", "y"} : Names{"x", "y", "z"};
  system.observables = system.variables;
  for (u64 i = 0; i < dimension; ++i)
    system.equations.push_back(system.graph.leaf(Op::state, static_cast<int>(i)));
  system.observed = system.equations;
  system.initial.assign(dimension, system.graph.number(0));
  system.circumferences.assign(dimension, no_node);
}

}  // namespace

bool is_flow_map(const Setting& section) {
  const Setting* type = section.kind == Setting::Kind::map ? section.find("type") : nullptr;
  return type != nullptr && type->text.value == "flowmap";
}

void read_flow_map(Setting& root, const FileReader& read, Scan& scan) {
  for (const char* key : {"scan", "reduce", "section", "gnuplot"}) {
    if (const Setting* other = root.find(key))
      other->fail_at_key(std::string("a flow map has no ") + key +
                         "; it gives one value at each point of its mesh");
  }
  const Names inputs{"coords", "faces", "flowmap"};
  Setting& data =
      root.find("system")
          ->as_map({"type", "data"})
          .require("data",
                   "{coords: {file: coords.txt}, faces: {file: faces.txt}, flowmap: {file: ends.txt}}")
          .as_map(inputs);
  std::vector<NumberSource> sources;
  for (const std::string& key : inputs)
    sources.push_back(number_source(data.require(key, "{file: " + key + ".txt}"), read, scan.files));
  const auto input = std::make_shared<FlowMapInput>(std::move(sources));
  const Bytes note = remembered("system.data", read, scan.files,
                                [&] { return Packer().put(size_of(input->content()->mesh)).take(); });
  const auto size = Unpacker(note).get<FlowMapSize>();
  const std::string damaged = "what the output says of its mesh's size is damaged";
  if (size.points == 0 || size.points > INT32_MAX || size.dimension < 2 || size.dimension > 3)
    data.fail(damaged);

  const auto blocks = [input, size, damaged] {
    if (size_of(input->content()->mesh) != size) throw InputError(damaged);
    return input->blocks();
  };
  std::get<FlowMap>(scan.system.kind).data = {dyn::blocks_in_flow_map, blocks};
  scan.mesh = [input] {
    const auto content = input->content();
    return std::shared_ptr<const Mesh>(content, &content->mesh);
  };
  declare_coordinates(size.dimension, scan.system);
  scan.axes = {{.name = "point", .kind = Axis::Kind::mesh, .points = size.points}};
  scan.layout.points = size.points;
}

}  // namespace dynscan
