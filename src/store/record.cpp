#include "store/record.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace dynscan {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RestartFile, id, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Provenance, version, backend, arithmetic, device, started, runs)
NLOHMANN_JSON_SERIALIZE_ENUM(Pass, {{Pass::survey, "survey"}, {Pass::main, "main"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record::SharedBundle, bundle, pass, grid, tally)

void add_tally(const Tally& from, Tally& into) {
  for (std::size_t i = 0; i < into.size(); ++i) into[i] += from[i];
}

u64 Record::points_done(const Layout& layout) const {
  u64 left = 0;
  for (const Unfinished& entry : unfinished) left += layout.points_of(entry.units).size();
  // Points that have only been surveyed are still to do.
  for (const SharedBundle& open : shared) {
    if (open.pass != Pass::survey) continue;
    const Range bundle{open.bundle * layout.bundle_points, (open.bundle + 1) * layout.bundle_points};
    left += bundle.size();
    for (const Unfinished& entry : unfinished) {
      left -= std::clamp(entry.units.end, bundle.begin, bundle.end) -
              std::clamp(entry.units.begin, bundle.begin, bundle.end);
    }
  }
  return layout.points - std::max<u64>(left, complete() ? 0 : 1);
}

std::vector<RestartFile> Record::files() const {
  std::vector<RestartFile> all;
  for (const Unfinished& entry : unfinished) {
    if (entry.orbits) all.push_back(entry.orbits);
  }
  for (const SharedBundle& open : shared) {
    if (open.grid) all.push_back(open.grid);
  }
  return all;
}

std::string encode_record(const Record& record, const Layout& layout) {
  nlohmann::json unfinished = nlohmann::json::array();
  for (const Record::Unfinished& entry : record.unfinished) {
    const Range points = layout.points_of(entry.units);
    unfinished.push_back({points.begin, points.end});
    if (entry.orbits) unfinished.back().push_back(entry.orbits);
  }
  const nlohmann::json all{{"sequence", record.sequence},
                           {"unfinished", unfinished},
                           {"shared", record.shared},
                           {"tally", record.tally},
                           {"history", record.history}};
  return all.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Record decode_record(std::string_view text, const Layout& layout) {
  const auto all = nlohmann::json::parse(text);
  Record record;
  all.at("sequence").get_to(record.sequence);
  all.at("shared").get_to(record.shared);
  all.at("tally").get_to(record.tally);
  all.at("history").get_to(record.history);
  u64 reached = 0;
  for (const nlohmann::json& entry : all.at("unfinished")) {
    const Range units{entry.at(0).get<u64>() / layout.line_points,
                      entry.at(1).get<u64>() / layout.line_points};
    if (units.begin < reached || units.end <= units.begin || units.end > layout.units()) {
      throw std::runtime_error("its record does not fit its scan");
    }
    reached = units.end;
    record.unfinished.push_back({units, entry.size() > 2 ? entry[2].get<RestartFile>() : RestartFile{}});
  }
  if (record.history.empty()) throw std::runtime_error("its record has no history");
  return record;
}

}  // namespace dynscan
