#include "store/record.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace dynscan {

void to_json(nlohmann::json& json, const RestartEntry& entry) {
  json = {{"id", entry.id}, {"bytes", entry.bytes}};
  if (entry.offset != 0) json["offset"] = entry.offset;
}
void from_json(const nlohmann::json& json, RestartEntry& entry) {
  entry = {json.at("id").get<u64>(), json.at("bytes").get<u64>(), json.value("offset", u64{0})};
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FailedPoints, count, first, last)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Provenance, version, backend, arithmetic, device, started, runs, revision)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Audit, inferred, sampled, wrong)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Staging, counted, reuses, reused, audit)
NLOHMANN_JSON_SERIALIZE_ENUM(Pass, {{Pass::survey, "survey"}, {Pass::main, "main"}, {Pass::label, "label"}})

namespace {

using Json = nlohmann::json;

constexpr std::array<const char*, dyn::failure_kinds> failure_names{
    "diverged",     "derivative",    "not_finite", "beyond_bound", "times",    "step_vanished",
    "out_of_steps", "chatter",       "delay",      "history",      "pole",     "left_data",
    "data_ended",   "missing_value", "unsolved",   "singular",     "undefined"};

void put_tally(const Tally& tally, Json& holder) {
  holder["tally"] = tally.status;
  for (std::size_t kind = 0; kind < doubt_kinds.size(); ++kind) {
    if (tally.doubts[kind] != 0) holder["warnings"][doubt_kinds[kind].name] = tally.doubts[kind];
  }
  for (std::size_t kind = 0; kind < tally.failures.size(); ++kind) {
    if (tally.failures[kind].count != 0) holder["failures"][failure_names[kind]] = tally.failures[kind];
  }
}

// The count for each warning's name. Earlier versions wrote a list of counts, for some or all of these.
Json warnings_in(const Json& holder) {
  constexpr std::array listed{"unconverged_exponents", "unsettled_orbits", "unlabelled_attractors",
                              "outside_grid",          "sparse_bands",     "sparse_boxes",
                              "large_offset",          "many_attractors",  "unclear_bands",
                              "lost_population"};
  Json warnings = holder.value("warnings", Json::object());
  const auto counts = holder.value("doubts", std::vector<u64>{});
  for (std::size_t i = 0; i < std::min(counts.size(), listed.size()); ++i) warnings[listed[i]] = counts[i];
  return warnings;
}

Tally get_tally(const Json& holder) {
  Tally tally;
  // Earlier versions know fewer statuses.
  const auto counts = holder.at("tally").get<std::vector<u64>>();
  std::copy_n(counts.begin(), std::min(counts.size(), tally.status.size()), tally.status.begin());
  const Json warnings = warnings_in(holder);
  for (std::size_t kind = 0; kind < doubt_kinds.size(); ++kind)
    tally.doubts[kind] = warnings.value(doubt_kinds[kind].name, u64{0});
  const Json failures = holder.value("failures", Json::object());
  for (std::size_t kind = 0; kind < tally.failures.size(); ++kind)
    tally.failures[kind] = failures.value(failure_names[kind], FailedPoints{});
  return tally;
}

Json encode_ranges(const std::vector<Record::Unfinished>& ranges, const Layout& layout) {
  Json list = Json::array();
  for (const Record::Unfinished& entry : ranges) {
    const Range points = layout.points_of(entry.units);
    list.push_back({points.begin, points.end});
    if (entry.orbits) list.back().push_back(entry.orbits);
  }
  return list;
}

std::vector<Record::Unfinished> decode_ranges(const Json& list, const Layout& layout) {
  std::vector<Record::Unfinished> ranges;
  for (const Json& entry : list) {
    const Range units{entry.at(0).get<u64>() / layout.line_points,
                      entry.at(1).get<u64>() / layout.line_points};
    if (units.begin < (ranges.empty() ? 0 : ranges.back().units.end) || units.end <= units.begin ||
        units.end > layout.units()) {
      throw std::runtime_error("its record does not fit its scan");
    }
    ranges.push_back({units, entry.size() > 2 ? entry[2].get<RestartEntry>() : RestartEntry{}});
  }
  return ranges;
}

}  // namespace

u64 Record::points_done(const Layout& layout) const {
  u64 left = 0;
  for (const Unfinished& entry : unfinished) left += layout.points_of(entry.units).size();
  // Points that have only been surveyed, or have no label yet, are still to do.
  for (const SharedBundle& open : shared) {
    for (const Unfinished& entry : open.held) left += entry.units.size();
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

std::vector<RestartEntry> Record::entries() const {
  std::vector<RestartEntry> all;
  for (const Unfinished& entry : unfinished) {
    if (entry.orbits) all.push_back(entry.orbits);
  }
  for (const SharedBundle& open : shared) {
    if (open.grid) all.push_back(open.grid);
    for (const Unfinished& entry : open.held) all.push_back(entry.orbits);
  }
  return all;
}

Record fresh_record(const Scan& scan) {
  return {.unfinished = {{{0, scan.layout.units()}, {}}}, .lacks_late_results = scan.has_late_results()};
}

std::string encode_record(const Record& record, const Layout& layout) {
  Json all{{"sequence", record.sequence},
           {"unfinished", encode_ranges(record.unfinished, layout)},
           {"shared", Json::array()},
           {"history", record.history}};
  put_tally(record.tally, all);
  if (record.staging.counted != 0 || !record.staging.reuses.empty()) all["staging"] = record.staging;
  if (record.lacks_late_results) all["lacks_late_results"] = true;
  for (const Record::SharedBundle& open : record.shared) {
    all["shared"].push_back({{"bundle", open.bundle}, {"pass", open.pass}, {"grid", open.grid}});
    put_tally(open.tally, all["shared"].back());
    if (!open.held.empty()) all["shared"].back()["held"] = encode_ranges(open.held, layout);
  }
  return all.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Record decode_record(std::string_view text, const Layout& layout) {
  const auto all = Json::parse(text);
  Record record{.unfinished = decode_ranges(all.at("unfinished"), layout), .tally = get_tally(all)};
  record.staging = all.value("staging", Staging{});
  record.lacks_late_results = all.value("lacks_late_results", false);
  all.at("sequence").get_to(record.sequence);
  for (Json run : all.at("history")) {
    run.emplace("revision", first_revision);
    record.history.push_back(run.get<Provenance>());
  }
  for (const Json& open : all.at("shared")) {
    record.shared.push_back({open.at("bundle").get<u64>(), open.at("pass").get<Pass>(),
                             open.at("grid").get<RestartEntry>(), get_tally(open),
                             decode_ranges(open.value("held", Json::array()), layout)});
  }
  if (record.history.empty()) throw std::runtime_error("its record has no history");
  return record;
}

}  // namespace dynscan
