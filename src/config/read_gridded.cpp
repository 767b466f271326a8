#include "config/read_gridded.hpp"

#include <fmt/core.h>

#include <cfloat>

#include "config/read_grid_source.hpp"
#include "data/gridded.hpp"

namespace dynscan {
namespace {

constexpr std::size_t most_grid_axes = 4;
constexpr double full_circle = 360;

// Longitudes may pass the date line, as in 175, -180, -175.
void unwrap_longitudes(std::vector<double>& nodes) {
  const auto jumps = [](double a, double b) { return std::abs(b - a) > full_circle / 2; };
  if (std::ranges::is_sorted(nodes) || std::ranges::is_sorted(nodes, std::greater())) return;
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    if (jumps(nodes[i - 1], nodes[i]))
      nodes[i] -= full_circle * std::round((nodes[i] - nodes[i - 1]) / full_circle);
  }
}

GriddedAxis sorted_axis(const Setting& entry, const SourceAxis& source, std::size_t dimension) {
  GriddedAxis axis{.dimension = dimension, .nodes = source.coordinates};
  std::vector<double>& nodes = axis.nodes;
  if (source.role == SourceAxis::Role::longitude) unwrap_longitudes(nodes);
  axis.descending = nodes[1] < nodes[0];
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    const double width = axis.descending ? nodes[i - 1] - nodes[i] : nodes[i] - nodes[i - 1];
    if (width > 1e-100 && width < 1e100) continue;
    entry.fail_at_key(
        fmt::format("the coordinates {} of {} must rise or fall throughout{}, but {} follows {}", source.name,
                    entry.key.value, width > 0 ? ", in steps of 1e-100 to 1e100" : "", source.coordinates[i],
                    source.coordinates[i - 1]));
  }
  if (axis.descending) std::ranges::reverse(nodes);
  return axis;
}

// So they do if no more than about a cell is left between the last and the first.
bool goes_round_the_earth(const std::vector<double>& nodes) {
  const double widest = std::max(nodes[1] - nodes[0], nodes.back() - nodes[nodes.size() - 2]);
  const double rest = full_circle - (nodes.back() - nodes.front());
  return nodes.size() > 2 && rest < 1.5 * widest && rest > -full_circle / 2;
}

// Nodes from the next period, such as 360 beside 0, only repeat others.
void set_period(GriddedAxis& axis, double period) {
  const double end = axis.nodes[0] + period - dyn::node_slack * (axis.nodes[1] - axis.nodes[0]);
  const auto repeated = std::ranges::lower_bound(axis.nodes, end);
  axis.left_out = static_cast<u64>(axis.nodes.end() - repeated);
  axis.nodes.erase(repeated, axis.nodes.end());
  axis.period = period;
}

void read_period(Setting* item, const SourceAxis& source, GriddedAxis& axis) {
  if (item == nullptr) {
    if (source.role == SourceAxis::Role::longitude && goes_round_the_earth(axis.nodes))
      set_period(axis, full_circle);
    return;
  }
  if (item->text.value == "false") return;
  const double span = axis.nodes.back() - axis.nodes.front();
  if (item->positive_number() < span * (1 - 2 * FLT_EPSILON) || item->number() > 1e100) {
    item->fail(fmt::format("the period of {} is {}, but its coordinates span {}", source.name, item->number(),
                           span));
  }
  set_period(axis, item->number());
}

void read_within(Setting& item, const SourceAxis& source, GriddedAxis& axis) {
  if (item.as_list("[20, 60]").items.size() != 2) item.fail(item.title() + " needs two ends, as in [20, 60]");
  axis.within = {item.items.front().number(), item.items.back().number()};
  if (!(axis.within.low < axis.within.high))
    item.fail(item.title() + " must rise; across the end of a period, go on counting, as in [170, 190]");
  if (axis.extent().is_point()) {
    item.fail(fmt::format("this keeps nothing of {}, which goes from {} to {}", source.name,
                          axis.nodes.front(), axis.nodes.back()));
  }
}

// The item for each axis in a map of the entry; none where that has none.
std::vector<Setting*> by_axis(Setting* map, const Names& names) {
  std::vector<Setting*> items;
  if (map != nullptr) map->as_map(names);
  for (const std::string& name : names) items.push_back(map != nullptr ? map->find(name) : nullptr);
  return items;
}

}  // namespace

bool names_gridded_data(const Setting& entry) {
  if (entry.kind != Setting::Kind::map) return false;
  const Setting* file = entry.find("file");
  const Names keys{"variable", "coordinates", "interpolation", "periodic", "within", "missing"};
  return std::ranges::any_of(keys, [&](const std::string& key) { return entry.find(key) != nullptr; }) ||
         (file != nullptr &&
          (file->kind == Setting::Kind::list ||
           index_of({".nc", ".nc4", ".cdf"}, Path(file->text.value).extension().string())));
}

std::shared_ptr<Gridded> read_gridded(Setting& entry, const FileReader& read, Scan& scan) {
  entry.as_map(
      {"file", "values", "variable", "coordinates", "interpolation", "periodic", "within", "missing"});
  auto data = std::make_shared<Gridded>(Gridded{read_grid_source(entry, read, scan.files)});
  data->in_floats = data->source.fits_floats || scan.single_precision;
  Names names;
  for (std::size_t k = 0; k < data->source.axes.size(); ++k) {
    const SourceAxis& source = data->source.axes[k];
    if (source.size == 1) continue;
    data->axes.push_back(sorted_axis(entry, source, k));
    names.push_back(source.name);
  }
  if (names.empty() || names.size() > most_grid_axes) {
    entry.fail_at_key(fmt::format("{} has {} with more than one value; gridded data may have 1 to {}",
                                  entry.key.value, counted(names.size(), "dimension"), most_grid_axes));
  }

  Setting& interpolation = entry.get("interpolation", "linear");
  const std::vector<Setting*> methods = interpolation.kind == Setting::Kind::map
                                            ? by_axis(&interpolation, names)
                                            : std::vector(names.size(), &interpolation);
  const std::vector<Setting*> periods = by_axis(entry.find("periodic"), names);
  const std::vector<Setting*> parts = by_axis(entry.find("within"), names);
  for (std::size_t k = 0; k < names.size(); ++k) {
    GriddedAxis& axis = data->axes[k];
    axis.cubic = methods[k] != nullptr && methods[k]->choice({"linear", "cubic"}) == 1;
    read_period(periods[k], data->source_of(axis), axis);
    if (parts[k] != nullptr) read_within(*parts[k], data->source_of(axis), axis);
  }
  if (Setting* missing = entry.find("missing")) data->filler = missing->number();
  return data;
}

}  // namespace dynscan
