#include "cluster/placement.hpp"

#include <gtest/gtest.h>

namespace dynscan {
namespace {

using Shares = std::vector<std::vector<std::size_t>>;

TEST(Placement, SharesOutGpusByUuid) {
  const Names all{"a", "b", "c", "d"};
  EXPECT_EQ(share_gpus({all}), (Shares{{0, 1, 2, 3}}));
  EXPECT_EQ(share_gpus({all, all, all, all}), (Shares{{0}, {1}, {2}, {3}}));
  EXPECT_EQ(share_gpus({all, all, all}), (Shares{{0, 3}, {1}, {2}}));
  // As under --gpus-per-task, where every rank's GPU is number 0.
  EXPECT_EQ(share_gpus({{"c"}, {"a"}}), (Shares{{0}, {0}}));
  EXPECT_EQ(share_gpus({{"a", "b"}, {"a"}}), (Shares{{1}, {0}}));
  EXPECT_EQ(share_gpus({{"a", "b"}, {"b", "a"}, {"a", "b"}, {"a", "b"}}), (Shares{{0}, {0}, {0}, {1}}));
}

TEST(Placement, DividesCoresAmongTheRanksThatMayUseThem) {
  const Cores six{0, 1, 2, 3, 4, 5};
  EXPECT_EQ(fair_threads({six}, 0), 6);
  EXPECT_EQ(fair_threads({six, six, six}, 2), 2);
  EXPECT_EQ(fair_threads({{0}, {1, 2, 3}}, 1), 3);
  EXPECT_EQ(fair_threads({{0}, {0}}, 1), 1);
}

}  // namespace
}  // namespace dynscan
