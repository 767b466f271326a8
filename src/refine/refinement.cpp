#include "refine/refinement.hpp"

#include <fcntl.h>

#include <cmath>

#include "base/threads.hpp"
#include "refine/audit.hpp"
#include "refine/classes.hpp"

namespace dynscan {
namespace {

using ClassList = std::vector<dyn::u32>;
constexpr dyn::u32 no_class = ~0U;

class Refinement {
 public:
  Refinement(const Scan& scan, u64 first, Supply& supply)
      : scan_(scan), first_(first), supply_(supply), levels_(*scan.refine), classes_(scan, supply.device()) {}

  void descend() {
    const Extents& coarsest = levels_.cells(0);
    Runs cells{{0, coarsest[0] * coarsest[1] * coarsest[2]}};
    Runs expected;  // the halves of mixed cells
    for (int level = 0; level < levels_.finest(); ++level) {
      const int left = levels_.finest() - level;
      // Each level has about twice the points of the one before.
      supply_.expect(std::ldexp(0.9, -left));
      const Runs mixed = examine(level, cells);
      // The last two halvings cost the most, and are the most sparing.
      const u64 radius = left <= 2 ? 0 : 1;
      Runs split = united(levels_.closed(level, mixed, 2), levels_.widened(level, mixed, radius));
      split = united(std::move(split), levels_.widened(level, subtracted(mixed, expected), radius + 1));
      cells = levels_.halved(level, split);
      expected = levels_.halved(level, mixed);
    }
    supply_.expect(0.9);
    Runs seen;
    for (int round = 0; round < last_rounds; ++round) {
      const Runs surprises = subtracted(examine(levels_.finest(), cells), expected);
      seen = united(std::move(seen), cells);
      cells = subtracted(levels_.widened(levels_.finest(), surprises, 1), seen);
    }
  }

  void audit(Audit& audit) {
    u64 inferred = levels_.sites();
    for (const Known& each : known_) inferred -= each.classes.size();
    ClassList actual;
    const Words sample = unknown_among(draw_audit(scan_, first_, levels_.sites(), inferred), actual);
    actual = classes_of(sample);
    const std::vector<Coat> coats = recipe_.coats();
    for (u64 i = 0; i < sample.size(); ++i) {
      u64 guess = 0;
      const Range site{sample[i] - first_, sample[i] - first_ + 1};
      paint(levels_, coats, site, [&](Range, u64 value) { guess = value; });
      audit.wrong += classes_.agree(guess, actual[i]) ? 0 : 1;
    }
    audit.sampled += sample.size();
    audit.inferred += inferred - sample.size();
    supply_.tally.status[dyn::status_inferred] +=
        scan_.result_index("status") < 0 ? 0 : (inferred - sample.size()) * scan_.refine->site_points;
  }

  Recipe finish() {
    if (scan_.refine->by_labels) {
      for (const Known& each : known_) write_labels(each);
      add_tally(classes_.table_tally(), supply_.tally);
      supply_.add_bundle(first_ / levels_.sites(), classes_.table());
    }
    recipe_.values = classes_.values();
    return std::move(recipe_);
  }

 private:
  // A round costs at least the time of one orbit, however few it has.
  static constexpr int last_rounds = 3;

  struct Known {
    Stage stage;
    ClassList classes;
  };

  // Gives the sites their classes from the stages from `first` on.
  void look_up(const Words& sites, std::size_t first, ClassList& classes) const {
    in_parallel(sites.size(), [&](u64 begin, u64 end) {
      for (const Known& each : std::span(known_).subspan(first)) {
        for_each_common(std::span(sites).subspan(begin, end - begin), each.stage.sites,
                        [&](std::size_t i, std::size_t j) { classes[begin + i] = each.classes[j]; });
      }
    });
  }

  Words unknown_among(const Words& sites, ClassList& classes) const {
    classes.assign(sites.size(), no_class);
    look_up(sites, 0, classes);
    Words unknown;
    unknown.reserve(static_cast<std::size_t>(std::ranges::count(classes, no_class)));
    for (std::size_t i = 0; i < sites.size(); ++i) {
      if (classes[i] == no_class) unknown.push_back(sites[i]);
    }
    return unknown;
  }

  // Computes those that are not known yet.
  ClassList classes_of(const Words& sites) {
    ClassList classes;
    const std::size_t earlier = known_.size();
    for (const Stage& stage : supply_.obtain(unknown_among(sites, classes)))
      known_.push_back({stage, classes_.add(stage)});
    look_up(sites, earlier, classes);
    return classes;
  }

  // Returns the cells that are mixed, and paints the others.
  Runs examine(int level, const Runs& cells) {
    const Extents nodes = levels_.nodes(level);
    const Runs corners = levels_.corners(level, cells);
    Words places;  // of each run's first corner among all
    u64 count = 0;
    for (const Range& run : corners) places.push_back(std::exchange(count, count + run.size()));
    Words sites;
    sites.reserve(count);
    for (const Range& run : corners) {
      for_each_line(run, nodes, [&](u64 i, u64 j, Range part) {
        const u64 line = first_ + levels_.site_of(level, i, j, 0);
        for (u64 k = part.begin; k < part.end; ++k) sites.push_back(line + levels_.place(level, 2, k));
      });
    }
    const ClassList classes = classes_of(sites);
    const auto classes_from = [&](u64 node) {
      const auto run =
          std::ranges::partition_point(corners, [&](const Range& each) { return each.end <= node; });
      return &classes[places[static_cast<std::size_t>(run - corners.begin())] + (node - run->begin)];
    };

    const Extents& extents = levels_.cells(level);
    const u64 across = levels_.corners_along(2) - 1;
    Runs mixed;
    std::vector<Stroke> strokes;
    std::vector<const dyn::u32*> edges;  // the lines of nodes along a line of cells
    for (const Range& run : cells) {
      for_each_line(run, extents, [&](u64 i, u64 j, Range part) {
        edges.clear();
        for (u64 layer = i; layer < i + levels_.corners_along(0); ++layer) {
          for (u64 line = j; line < j + levels_.corners_along(1); ++line)
            edges.push_back(classes_from((layer * nodes[1] + line) * nodes[2] + part.begin));
        }
        for (u64 k = 0, cell = (i * extents[1] + j) * extents[2] + part.begin; k < part.size(); ++k, ++cell) {
          const u64 value = edges[0][k];
          const auto agrees = [&](const dyn::u32* edge) {
            return classes_.agree(edge[k], value) && classes_.agree(edge[k + across], value);
          };
          if (!std::ranges::all_of(edges, agrees)) {
            extend(mixed, {cell, cell + 1});
          } else if (level == levels_.finest()) {
            continue;  // It has no sites but its corners.
          } else if (k != 0 && !strokes.empty() && strokes.back().cells.end == cell &&
                     strokes.back().value == value) {
            ++strokes.back().cells.end;
          } else {
            strokes.push_back({{cell, cell + 1}, value});
          }
        }
      });
    }
    if (level < levels_.finest()) recipe_.strokes.push_back(std::move(strokes));
    return mixed;
  }

  void write_labels(const Known& known) {
    std::vector<dyn::i32> labels;
    for (const dyn::u32 id : known.classes) labels.push_back(classes_.label_of(id));
    for (std::size_t kind = 0; kind < doubt_kinds.size(); ++kind) {
      const dyn::Doubt doubt = doubt_kinds[kind].doubt;
      if (doubt == dyn::doubt_unsettled || doubt == dyn::doubt_past_cap) {
        supply_.tally.doubts[kind] += std::ranges::count(
            labels, doubt == dyn::doubt_unsettled ? dyn::label_unsettled : dyn::label_past_cap);
      }
    }
    const File file(known.stage.path, O_WRONLY);
    file.write_at(known.stage.offsets[static_cast<std::size_t>(scan_.result_index("attractor"))],
                  bytes_of(labels));
    file.sync();
  }

  const Scan& scan_;
  const u64 first_;
  Supply& supply_;
  const Levels levels_;
  Classes classes_;
  std::vector<Known> known_;
  Recipe recipe_;
};

}  // namespace

Recipe refine_grid(const Scan& scan, u64 first, Supply& supply, Audit& audit) {
  Refinement refinement(scan, first, supply);
  refinement.descend();
  refinement.audit(audit);
  return refinement.finish();
}

}  // namespace dynscan
