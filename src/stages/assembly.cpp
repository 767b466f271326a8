#include "stages/assembly.hpp"

#include "base/threads.hpp"

namespace dynscan {
namespace {

// It is kept like a stage of one site.
constexpr const char* recipe_name = "recipe";

void scatter(const Stage& stage, const Result& result, const char* from, Range rows, std::span<char> room) {
  const u64 site_rows = stage.site_rows(result);
  const u64 bytes = result.row_bytes();
  auto site = std::ranges::lower_bound(stage.sites, rows.begin / site_rows);
  for (; site != stage.sites.end() && *site * site_rows < rows.end; ++site) {
    const u64 begin = std::max(*site * site_rows, rows.begin);
    const u64 size = (std::min((*site + 1) * site_rows, rows.end) - begin) * bytes;
    const char* own =
        from + (begin - (*site - static_cast<u64>(site - stage.sites.begin())) * site_rows) * bytes;
    char* to = room.data() + (begin - rows.begin) * bytes;
    if (result.role == Result::Role::marker) {
      std::transform(to, to + size, own, to, combined_status);
    } else {
      std::memcpy(to, own, size);
    }
  }
}

}  // namespace

char combined_status(char earlier, char later) {
  const bool stands =
      earlier == dyn::status_gave_up || (earlier == dyn::status_unstable_cycle && later == dyn::status_ok);
  return stands ? earlier : later;
}

std::vector<Coat> Recipe::coats() const {
  std::vector<Coat> coats;
  for (const std::vector<Stroke>& each : strokes) coats.push_back({static_cast<int>(coats.size()), each});
  return coats;
}

void Recipe::publish(StageFolder& folder) const {
  // The strokes come first, so that they are aligned.
  Packer out;
  out.put(first_site).put<u64>(strokes.size());
  for (const std::vector<Stroke>& each : strokes) out.put_list(each);
  const Bytes text = out.put_bytes(values).put_bytes(pack_texts(stages)).take();
  const Words size{text.size()};
  folder.create(recipe_name, {.sites = size, .site_bytes = size},
                [&](const File& file, const Words& offsets) { file.write_at(offsets[0], text); });
}

Assembly::Assembly(const Scan& scan, const StageFolder& folder)
    : scan_(scan), recipe_(folder.open(recipe_name)) {
  if (scan.refine) levels_.emplace(*scan.refine);
  Unpacker in({recipe_.rows(0), recipe_.sites[0]});
  first_site_ = in.get<u64>();
  coats_.resize(in.get<u64>());
  for (Coat& coat : coats_) {
    coat.level = static_cast<int>(&coat - coats_.data());
    const std::string_view strokes = in.get_bytes();
    coat.strokes = {reinterpret_cast<const Stroke*>(strokes.data()), strokes.size() / sizeof(Stroke)};
  }
  values_ = in.get_bytes();
  for (const std::string& name : unpack_texts(in.get_bytes())) stages_.push_back(folder.open(name));
}

void Assembly::fill(Delivery& delivery, Sink& sink, bool has_idle_cores) const {
  Range& units = delivery.units;
  const u64 bundle = scan_.layout.bundle_points;
  const bool begins_bundle = units.begin % bundle == 0;
  const u64 end_of_bundle = (units.begin / bundle + 1) * bundle;
  if (units.end > end_of_bundle) units.end = begins_bundle ? units.end - units.end % bundle : end_of_bundle;

  for (std::size_t i = 0; i < scan_.results.size(); ++i) {
    const Result& result = scan_.results[i];
    if (result.role == Result::Role::scratch || (result.per_bundle && !begins_bundle)) continue;
    const Range rows = scan_.layout.rows_of(result, units);
    const std::span<char> room = sink.room(delivery, i);
    if (result.is_late) {
      result.blank(room, code_none);
      continue;
    }
    const auto fill_part = [&](u64 begin, u64 end) {
      const Range part{rows.begin + begin, rows.begin + end};
      const std::span<char> own = room.subspan(begin * result.row_bytes(), part.size() * result.row_bytes());
      infer(i, part, own);
      for (const Stage& stage : stages_) {
        if (const char* from = stage.rows(i)) scatter(stage, result, from, part, own);
      }
    };
    has_idle_cores ? in_parallel(rows.size(), fill_part) : fill_part(0, rows.size());
  }
}

void Assembly::infer(std::size_t index, Range rows, std::span<char> room) const {
  const Result& result = scan_.results[index];
  if (result.role == Result::Role::marker) {
    std::ranges::fill(room, dyn::status_inferred);
    return;
  }
  if (!levels_) return;
  u64 class_bytes = 0;
  std::optional<u64> offset;
  for (const std::size_t each : scan_.refine->by) {
    if (each == index) offset = class_bytes;
    class_bytes += scan_.results[each].row_bytes();
  }
  if (!offset) return result.blank(room, code_inferred);
  const u64 bytes = result.row_bytes();
  const Range sites{rows.begin - first_site_, rows.end - first_site_};
  paint(*levels_, coats_, sites, [&](Range part, u64 value) {
    repeat_value(values_.substr(value * class_bytes + *offset, bytes),
                 room.subspan((part.begin - sites.begin) * bytes, part.size() * bytes));
  });
}

}  // namespace dynscan
