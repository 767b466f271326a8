// Meshes and flow maps as UVaFTLE's generator writes them, with a number on each line.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "support/fixture.hpp"

namespace dynscan::test {

using Place = std::array<double, 3>;
using PlaceMap = std::function<Place(const Place&)>;

// The unit square or cube, with each point moved by up to `jitter` of the spacing. A square's cells are cut
// along either diagonal.
class Grid {
 public:
  Grid(int dimension, int side, double jitter) : dimension_(dimension) {
    std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): seeded on purpose
    const std::array<int, 3> strides{1, side, side * side};
    for (int point = 0; point < strides[dimension - 1] * side; ++point) {
      Place& place = places_.emplace_back();
      bool has_cell = true;
      for (int k = 0; k < dimension; ++k) {
        const int index = point / strides[k] % side;
        place[k] = (index + jitter * (static_cast<double>(random()) * 0x1p-31 - 1)) / (side - 1);
        has_cell = has_cell && index + 1 < side;
      }
      if (!has_cell) continue;
      if (dimension == 2 && random() % 2 == 0) {
        corners_.insert(corners_.end(),
                        {point, point + 1, point + side, point + 1, point + side, point + side + 1});
        continue;
      }
      std::array<int, 3> order{0, 1, 2};
      do {
        corners_.push_back(point);
        for (int k = 0; k < dimension; ++k) corners_.push_back(corners_.back() + strides[order[k]]);
      } while (std::next_permutation(order.begin(), order.begin() + dimension));
    }
  }

  const std::vector<Place>& places() const { return places_; }

  // Writes coords.txt, faces.txt and ends.txt.
  void save(const Path& folder, const PlaceMap& map) const {
    std::string coords = fmt::format("{}\n", places_.size());
    std::string faces = fmt::format("{}\n", corners_.size() / (dimension_ + 1));
    std::string ends;
    for (const Place& place : places_) {
      for (int k = 0; k < dimension_; ++k) {
        coords += fmt::format("{}\n", place[k]);
        ends += fmt::format("{}\n", map(place)[k]);
      }
    }
    for (const int corner : corners_) faces += fmt::format("{}\n", corner);
    write_file(folder / "coords.txt", coords);
    write_file(folder / "faces.txt", faces);
    write_file(folder / "ends.txt", ends);
  }

 private:
  int dimension_;
  std::vector<Place> places_;
  std::vector<int> corners_;
};

inline Place twisted(const Place& at) { return {at[0] + std::sin(2 * at[1]), at[1], at[2]}; }

constexpr const char* flow_map_yaml = R"(
system:
  type: flowmap
  data: {coords: {file: coords.txt}, faces: {file: faces.txt}, flowmap: {file: ends.txt}}
orbit: {time: 1}
analysis: {ftle: {}}
)";

}  // namespace dynscan::test
