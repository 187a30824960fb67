#include "backends/runtime/arena_planner.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace assay {
namespace {

TEST(ArenaPlannerTest, AChainTakesRoomForTwoTensors) {
  ArenaPlanner planner;
  int64_t previous = planner.Allocate(640);
  for (int i = 0; i < 100; ++i)
    planner.Free(std::exchange(previous, planner.Allocate(640)), 640);
  EXPECT_EQ(planner.size(), 2 * 640);
}

TEST(ArenaPlannerTest, LiveBlocksAreAlignedAndApartAndAllSpaceComesBack) {
  std::mt19937 random(7);
  ArenaPlanner planner;
  std::map<int64_t, int64_t> live;
  for (int turn = 0; turn < 2000; ++turn) {
    if (!live.empty() && random() % 2 == 0) {
      const auto block =
          live.extract(std::next(live.begin(), random() % live.size()));
      planner.Free(block.key(), block.mapped());
      continue;
    }
    const int64_t bytes = random() % 1000;
    ASSERT_TRUE(live.emplace(planner.Allocate(bytes), bytes).second);
    int64_t end = 0;
    for (const auto& [offset, size] : live) {
      ASSERT_GE(offset, end);
      ASSERT_EQ(offset % kTensorAlignment, 0);
      end = offset + size;
    }
    ASSERT_LE(end, planner.size());
  }
  for (const auto& [offset, size] : live) planner.Free(offset, size);
  EXPECT_EQ(planner.Allocate(planner.size()), 0);
}

}  // namespace
}  // namespace assay
