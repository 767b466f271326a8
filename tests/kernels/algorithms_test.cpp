// Kernel headers compiled as plain C++, on seeded random input.
#include <gtest/gtest.h>

#include <random>

#include "analyses/reference.hpp"
#include "kernels/analyses/bandcount.hpp"
#include "kernels/analyses/symbols.hpp"
#include "kernels/random.hpp"
// The planners include the other headers. These are included for the compiler's and the linter's warnings,
// which generated kernels switch off.
#include "kernels/entry/cpu.hpp"
#include "kernels/entry/field.hpp"

#include "kernels/orbit/map.hpp"

namespace dynscan::test {
namespace {

// NOLINTBEGIN(cert-msc32-c,cert-msc51-cpp): seeded, so that failures repeat

template <int... Bins>
struct Shape {
  static constexpr int rank = sizeof...(Bins);
  static constexpr int cells() { return (Bins * ...); }
  static constexpr int bins(int axis) { return std::array{Bins...}[static_cast<std::size_t>(axis)]; }
};

template <class Grid>
void check_components() {
  std::mt19937 random(Grid::cells());
  for (unsigned percent = 0; percent <= 100; percent += 4) {
    std::vector<dyn::u32> bits(dyn::Components<Grid>::words());
    std::set<reference::Cell> cells;
    for (int i = 0; i < Grid::cells(); ++i) {
      if (random() % 100 >= percent) continue;
      bits[static_cast<std::size_t>(i / 32)] |= 1U << (i % 32);
      reference::Cell cell;
      for (int axis = Grid::rank - 1, rest = i; axis >= 0; rest /= Grid::bins(axis--))
        cell.push_back(rest % Grid::bins(axis));
      cells.insert(cell);
    }
    std::vector<dyn::u32> scratch(Grid::cells());
    EXPECT_EQ(dyn::Components<Grid>::count({0, 1, scratch.data()}, bits.data()),
              static_cast<dyn::u32>(reference::bands(cells)));
  }
}

TEST(Kernels, ComponentsMatchAFloodFill) {
  check_components<Shape<97>>();
  check_components<Shape<19, 33>>();
  check_components<Shape<40, 1>>();
  check_components<Shape<7, 9, 5>>();
}

TEST(Kernels, LeastRotationMatchesTryingAll) {
  std::mt19937 random(2);
  for (int round = 0; round < 3000; ++round) {
    std::string word(1 + random() % 12, 'a');
    for (char& letter : word) letter = static_cast<char>('a' + random() % 2);
    std::vector<dyn::u8> row(word.begin(), word.end());
    dyn::rotate(row.data(), row.size(), dyn::least_rotation(row.data(), static_cast<dyn::u32>(row.size())));
    EXPECT_EQ(std::string(row.begin(), row.end()), reference::least_rotation(word));
  }
}

// NOLINTEND(cert-msc32-c,cert-msc51-cpp)

// The known-answer vectors that come with Random123.
TEST(Kernels, PhiloxGivesItsPublishedAnswers) {
  EXPECT_EQ(dyn::philox(0, 0, 0).first, 0xe169c58d6627e8d5ULL);
  EXPECT_EQ(dyn::philox(0, 0, 0).second, 0x9b00dbd8bc57ac4cULL);
  EXPECT_EQ(dyn::philox(~0ULL, ~0ULL, ~0ULL).first, 0x41c83b0e408f276dULL);
}

TEST(Kernels, OrderedKeysKeepTheOrderOfDoubles) {
  dyn::u64 last = 0;
  for (const double value : {-1e300, -1.0, -5e-324, 0.0, 5e-324, 2.0, 1e300}) {
    EXPECT_GT(dyn::ordered_key(value), last);
    last = dyn::ordered_key(value);
    EXPECT_EQ(dyn::from_ordered_key(last), value);
  }
}

}  // namespace
}  // namespace dynscan::test
