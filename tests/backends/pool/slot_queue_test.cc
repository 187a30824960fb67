#include "backends/pool/slot_queue.h"

#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"

namespace assay {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

void AwaitWaiting(const SlotQueue& queue, int count) {
  while (queue.stats().waiting != count) std::this_thread::yield();
}

TEST(SlotQueueTest, GrantsSlotsInOrderOfArrival) {
  SlotQueue queue("cpu", 1, {});
  auto held = queue.Acquire("a", {});
  std::vector<int> order;
  {
    std::vector<std::jthread> waiters;
    for (int i = 0; i < 4; ++i) {
      waiters.emplace_back([&, i] {
        const auto slot = queue.Acquire("a", {});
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
  auto held = queue.Acquire("a", {});
  const std::jthread waiter([&] { EXPECT_TRUE(queue.Acquire("a", {}).ok()); });
  AwaitWaiting(queue, 1);

  const absl::Status refused = queue.Acquire("a", {}).status();
  held->reset();

  EXPECT_TRUE(absl::IsResourceExhausted(refused));
  EXPECT_THAT(refused.ToString(), HasSubstr("--max-queued-requests"));
}

TEST(SlotQueueTest, AWaiterWhoLeavesTakesNoSlot) {
  SlotQueue queue("cpu", 1, {});
  auto held = queue.Acquire("a", {});
  int checks = 0;

  EXPECT_TRUE(absl::IsDeadlineExceeded(
      queue
          .Acquire("a",
                   {.deadline = Clock::now() + std::chrono::milliseconds(5)})
          .status()));
  EXPECT_TRUE(absl::IsCancelled(
      queue.Acquire("a", {.has_left = [&] { return ++checks > 1; }}).status()));

  EXPECT_EQ(queue.stats().waiting, 0);
  held->reset();
  EXPECT_EQ(queue.stats().running, 0);
}

TEST(SlotQueueTest, LetsNoOwnerFillTheQueueOrJumpAhead) {
  SlotQueue queue("cpu", 1, {.max_queued_requests = 3});
  auto held = queue.Acquire("flood", {});
  // It has waited longer than kStall, and keeps others from borrowing.
  const auto borrowed = queue.Acquire("endless", {});
  std::mutex mutex;
  std::vector<std::string> order;
  const auto wait = [&](const std::string& owner) {
    const auto slot = queue.Acquire(owner, {});
    const std::scoped_lock lock(mutex);
    order.push_back(slot.ok() ? owner : "refused");
  };
  std::vector<std::jthread> waiters;
  for (int i = 1; i <= 3; ++i) {
    waiters.emplace_back(wait, "flood");
    AwaitWaiting(queue, i);
  }
  waiters.emplace_back(wait, "modest");
  waiters[2].join();
  held->reset();
  waiters[3].join();
  waiters.clear();
  EXPECT_THAT(order, ElementsAre("refused", "modest", "flood", "flood"));
}

TEST(SlotQueueTest, NeverLendsMoreSlotsThanItHas) {
  SlotQueue queue("cpu", 3, {});
  std::atomic<int> holders = 0;
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 100; ++i) {
        const auto slot = queue.Acquire("a", {});
        EXPECT_LE(++holders, 3);
        std::this_thread::yield();
        --holders;
      }
    });
  }
}

}  // namespace
}  // namespace assay
