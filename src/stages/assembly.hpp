// Puts a scan's own rows together from its stages, and from what refining has inferred between them.
#pragma once

#include "refine/levels.hpp"
#include "run/sink.hpp"
#include "stages/stage.hpp"

namespace dynscan {

// What rank 0 has found out about one part of the scan.
struct Recipe {
  Names stages;
  // If it is refined.
  u64 first_site = 0;
  std::vector<std::vector<Stroke>> strokes;  // of each level
  Bytes values;                              // of each class

  std::vector<Coat> coats() const;
  // For all ranks, which then share one copy on each node.
  void publish(StageFolder& folder) const;
};

class Assembly {
 public:
  // Of the recipe that was published last.
  Assembly(const Scan& scan, const StageFolder& folder);

  // Cuts the delivery to whole bundles, or to a part of one.
  void fill(Delivery& delivery, Sink& sink, bool has_idle_cores) const;

 private:
  void infer(std::size_t index, Range rows, std::span<char> room) const;

  const Scan& scan_;
  const Stage recipe_;
  std::vector<Stage> stages_;
  std::optional<Levels> levels_;
  u64 first_site_ = 0;
  std::vector<Coat> coats_;
  std::string_view values_;
};

// The status of a point whose analyses ran in two stages. Each may have found a fault of its own.
char combined_status(char earlier, char later);

}  // namespace dynscan
