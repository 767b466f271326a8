// The part of Gridded that reads its window into memory.
#include <algorithm>
#include <cfloat>

#include "base/host.hpp"
#include "base/pages.hpp"
#include "data/gridded.hpp"
#include "data/spline.hpp"

namespace dynscan {
namespace {

template <class Value>
class WindowLoader {
 public:
  explicit WindowLoader(const Gridded& data) : data_(data), read_(data.source.open()) {}

  DataBlock load() {
    Box all;
    u64 size = 1;
    for (const GriddedAxis& axis : data_.axes) {
      const std::vector<u64>& indices = axis.window.indices;
      all.start.push_back(indices[0] == AxisWindow::no_index ? 1 : 0);
      all.count.push_back(indices.size() - 2 * all.start.back());
      size *= indices.size();
    }
    // Orbits jump about in it, which goes faster with the huge pages that such a block has.
    const std::shared_ptr<void> block = take_block(size * sizeof(Value));
    values_ = {static_cast<Value*>(block.get()), size};
    std::ranges::fill(values_, NAN);
    fill(all);
    for (std::size_t k = 0; k < data_.axes.size(); ++k) {
      if (all.start[k] == 1) fit_splines(k);
    }
    return {{static_cast<const char*>(block.get()), values_.size_bytes()}, block};
  }

 private:
  // The least box of the source that holds a part of the window.
  Box in_source(const Box& part) const {
    const std::size_t rank = data_.source.axes.size();
    Box box{std::vector<std::size_t>(rank, 0), std::vector<std::size_t>(rank, 1)};
    for (std::size_t k = 0; k < data_.axes.size(); ++k) {
      const GriddedAxis& axis = data_.axes[k];
      const auto [least, most] =
          std::ranges::minmax(std::span(axis.window.indices).subspan(part.start[k], part.count[k]));
      box.start[axis.dimension] = least;
      box.count[axis.dimension] = most - least + 1;
    }
    return box;
  }

  // Halves the part until it is small enough to read at once. A box that reaches across the seam of a
  // periodic first axis would draw on files that the scan does not need.
  void fill(Box part) {
    constexpr u64 most_at_once = 1U << 20;
    const Box box = in_source(part);
    if (box.volume() <= most_at_once && box.count[data_.axes[0].dimension] <= part.count[0]) {
      host().waiting();
      copy_rows(part, box, read_(box).data(), 0, 0);
      return;
    }
    const auto k = std::ranges::find_if(part.count, [](u64 count) { return count > 1; }) - part.count.begin();
    Box rest = part;
    part.count[k] /= 2;
    rest.start[k] += part.count[k];
    rest.count[k] -= part.count[k];
    fill(part);
    fill(rest);
  }

  // Along axis k and all later ones. `from` and `to` number the rows by the earlier axes.
  void copy_rows(const Box& part, const Box& box, const double* read, u64 from, u64 to, std::size_t k = 0) {
    constexpr double largest = std::numeric_limits<Value>::max();
    const GriddedAxis& axis = data_.axes[k];
    const std::vector<u64>& indices = axis.window.indices;
    const double filler = data_.filler.value_or(NAN);
    from = from * box.count[axis.dimension] - box.start[axis.dimension];
    to *= indices.size();
    const bool is_last = k + 1 == data_.axes.size();
    for (u64 i = part.start[k], end = i + part.count[k]; i < end; ++i) {
      if (!is_last) {
        copy_rows(part, box, read, from + indices[i], to + i, k + 1);
        continue;
      }
      const double value = read[from + indices[i]];
      values_[to + i] = static_cast<Value>(std::abs(value) <= largest ? value : filler);
    }
  }

  void fit_splines(std::size_t k) {
    const AxisWindow& window = data_.axes[k].window;
    const u64 stride = data_.view_of(k).stride;
    SplineFitter fitter(window.nodes);
    std::vector<double> line(window.indices.size());
    for (u64 number = 0; number < values_.size() / line.size(); ++number) {
      if (number % 1024 == 0) host().waiting();
      Value* first = &values_[number / stride * stride * line.size() + number % stride];
      for (std::size_t i = 0; i < line.size(); ++i) line[i] = first[i * stride];
      fitter.fit(line);
      for (std::size_t i = 0; i < line.size(); ++i) first[i * stride] = static_cast<Value>(line[i]);
    }
  }

  const Gridded& data_;
  const BoxReader read_;
  std::span<Value> values_;
};

void add_cells(const GriddedAxis& axis, std::vector<DataBlock>& blocks) {
  const std::vector<double>& nodes = axis.window.nodes;
  const std::size_t count = std::max<std::size_t>(nodes.size() - 1, 1);
  auto* cells = blocks.emplace_back().fill_with_zeros<double>(count * sizeof(dyn::GridCell) / sizeof(double));
  auto* splines = blocks.emplace_back().fill_with_zeros<dyn::SplineCell>(axis.cubic ? count : 0);
  for (std::size_t i = 0; i < count; ++i) {
    const dyn::GridCell cell = nodes.size() == 1
                                   ? dyn::GridCell{nodes[0], std::nextafter(nodes[0], DBL_MAX), 0}
                                   : dyn::GridCell{nodes[i], nodes[i + 1], 1 / (nodes[i + 1] - nodes[i])};
    std::memcpy(cells + i * sizeof cell / sizeof(double), &cell, sizeof cell);
    if (axis.cubic) splines[i] = spline_cell(nodes, i);
  }
}

}  // namespace

std::vector<DataBlock> Gridded::load() const {
  std::vector<DataBlock> blocks{in_floats ? WindowLoader<float>(*this).load()
                                          : WindowLoader<double>(*this).load()};
  for (const GriddedAxis& axis : axes) add_cells(axis, blocks);
  return blocks;
}

}  // namespace dynscan
