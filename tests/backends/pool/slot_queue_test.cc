#include "backends/pool/slot_queue.h"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>
#include <vector>

namespace assay {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

void AwaitWaiting(const SlotQueue& queue, int count) {
  while (queue.stats().waiting != count) std::this_thread::yield();
}

TEST(SlotQueueTest, GrantsSlotsInOrderOfArrival) {
  SlotQueue queue("cpu", 1, {});
  auto held = queue.Acquire({});
  std::vector<int> order;
  {
    std::vector<std::jthread> waiters;
    for (int i = 0; i < 4; ++i) {
      waiters.emplace_back([&, i] {
        const auto slot = queue.Acquire({});
        order.push_back(i);
      });
      AwaitWaiting(queue, i + 1);
    }
    held->reset();
  }
  EXPECT_THAT(order, ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(queue.stats().running, 0);
}

TEST(SlotQueueTest, RefusesWhenFullAndNamesTheFlag) {
  SlotQueue queue("cpu", 1, {.max_queued_requests = 1});
  auto held = queue.Acquire({});
  const std::jthread waiter([&] { EXPECT_TRUE(queue.Acquire({}).ok()); });
  AwaitWaiting(queue, 1);

  const absl::Status refused = queue.Acquire({}).status();
  held->reset();

  EXPECT_TRUE(absl::IsResourceExhausted(refused));
  EXPECT_THAT(refused.ToString(), HasSubstr("--max-queued-requests"));
}

TEST(SlotQueueTest, AWaiterWhoLeavesTakesNoSlot) {
  SlotQueue queue("cpu", 1, {});
  auto held = queue.Acquire({});
  int checks = 0;

  EXPECT_TRUE(absl::IsDeadlineExceeded(
      queue.Acquire({.deadline = Clock::now() + std::chrono::milliseconds(5)})
          .status()));
  EXPECT_TRUE(absl::IsCancelled(
      queue.Acquire({.has_left = [&] { return ++checks > 1; }}).status()));

  EXPECT_EQ(queue.stats().waiting, 0);
  held->reset();
  EXPECT_EQ(queue.stats().running, 0);
}

TEST(SlotQueueTest, NeverLendsMoreSlotsThanItHas) {
  SlotQueue queue("cpu", 3, {});
  std::atomic<int> holders = 0;
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 100; ++i) {
        const auto slot = queue.Acquire({});
        EXPECT_LE(++holders, 3);
        std::this_thread::yield();
        --holders;
      }
    });
  }
}

}  // namespace
}  // namespace assay
