#include "backends/runtime/band_schedule.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace assay {
namespace {

std::vector<BandedNode> RandomChain(std::mt19937& random) {
  const auto below = [&](int bound) {
    return static_cast<int>(random() % bound);
  };
  std::vector<BandedNode> chain = {{.rows = 600 + below(300)}};
  for (int node = 1; node < 6; ++node) {
    const int source = node - 1 - below(std::min(node, 2));
    RowWindow window = {.input_rows = chain[source].rows,
                        .stride = 1 + below(2),
                        .span = 1 + below(5)};
    window.pad = below(static_cast<int>(window.span));
    chain.push_back(
        {.rows =
             (window.input_rows + window.pad - window.span) / window.stride + 1,
         .sources = {{source, window}}});
    chain[source].stays_inside = below(4) > 0;
  }
  for (BandedNode& node : chain) node.band_rows = 1 + below(12);
  return chain;
}

TEST(BandScheduleTest, ComputesEachRowOnceAndHoldsItUntilItIsRead) {
  std::mt19937 random(3);
  for (int turn = 0; turn < 200; ++turn) {
    const std::vector<BandedNode> chain = RandomChain(random);
    const BandSchedule schedule = ScheduleBands(chain);
    std::vector<Rows> held(chain.size());
    for (const Band& band : schedule.bands) {
      for (const auto& [source, window] : chain[band.node].sources) {
        ASSERT_LE(held[source].begin, window.ReadBy(band.rows).begin);
        ASSERT_GE(held[source].end, window.ReadBy(band.rows).end);
      }
      Rows& own = held[band.node];
      ASSERT_EQ(band.rows.begin, own.end);
      const int64_t dropped = band.kept.begin - own.begin;
      ASSERT_TRUE(dropped == 0 || dropped >= band.kept.size());
      own = {band.kept.begin, band.rows.end};
      ASSERT_LE(own.size(), schedule.held_rows[band.node]);
    }
    for (size_t node = 0; node < chain.size(); ++node) {
      EXPECT_EQ(held[node].end, chain[node].rows);
      EXPECT_EQ(schedule.held_rows[node] < chain[node].rows,
                chain[node].stays_inside);
    }
  }
}

}  // namespace
}  // namespace assay
