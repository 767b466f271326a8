// A *stage* holds some sites of a scan and their rows, side by side without gaps. It is computed like any
// scan, with a checkpoint of its own, or is copied from an earlier output.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>

#include "base/files.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// A stage's file begins with its two checkpoint slots.
constexpr u64 stage_record_offset = 0;

struct Stage {
  std::string name;
  std::span<const u64> sites;
  u64 site_points = 1;
  // The analyses that it has, or for a stage that was copied, those that it lacks. Empty for a complete one.
  Names analyses;
  // For each result of the whole scan, and then for the accumulators. 0 for those that it lacks.
  std::vector<u64> offsets;

  Path path;
  std::shared_ptr<char> content;  // of the file. Only that of a stage in memory can be written.

  char* rows(std::size_t result) const {
    return offsets[result] == 0 ? nullptr : content.get() + offsets[result];
  }
  u64 site_rows(const Result& result) const { return result.per_bundle ? 1 : site_points; }
};

// Where a run keeps its stages: in the restart folder, or without an output in memory.
class StageFolder {
 public:
  explicit StageFolder(const Path& output);

  struct Shape {
    std::span<const u64> sites;
    u64 site_points = 1;
    Names analyses;
    std::vector<u64> site_bytes;  // in the order of Stage::offsets
  };
  using Writer = std::function<void(const File&, const std::vector<u64>& offsets)>;

  bool is_in_memory() const { return output_.empty(); }
  // The stage appears once `write` has returned, in place of any other of that name.
  Stage create(const std::string& name, const Shape& shape, const Writer& write);
  // Nothing if it is missing or cut short.
  std::optional<Stage> find(const std::string& name) const;
  Stage open(const std::string& name) const;
  void clear();

 private:
  Path output_;
  std::map<std::string, std::unique_ptr<File>> in_memory_;
};

// Calls visit(i, j) wherever a[i] == b[j]. Both are in order. It takes little more than the shorter one's
// time.
template <class Visit>
void for_each_common(std::span<const u64> a, std::span<const u64> b, Visit visit) {
  const auto catch_up = [](std::span<const u64> list, std::size_t& place, u64 value) {
    std::size_t step = 1;
    for (; place + step < list.size() && list[place + step] < value; step *= 2) place += step;
    const auto end = list.begin() + static_cast<std::ptrdiff_t>(std::min(place + step, list.size()));
    place = static_cast<std::size_t>(
        std::lower_bound(list.begin() + static_cast<std::ptrdiff_t>(place) + 1, end, value) - list.begin());
  };
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    if (a[i] == b[j]) {
      visit(i++, j++);
    } else if (a[i] < b[j]) {
      catch_up(a, i, b[j]);
    } else {
      catch_up(b, j, a[i]);
    }
  }
}

// Those of `sites` that are not among `others`. Both are in order.
Words without(std::span<const u64> sites, std::span<const u64> others);

}  // namespace dynscan
