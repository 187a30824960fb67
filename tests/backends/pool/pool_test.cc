#include "backends/pool/pool.h"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <optional>
#include <thread>

namespace assay {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

ModelSource Model(const std::string& id) {
  return {id, [] { return std::vector<OpenFile>(); }};
}

// The workers are those of fake_worker.cc.
class PoolTest : public testing::Test {
 protected:
  PoolTest() { Start({}); }

  void Start(const Limits& limits) {
    pool_.emplace(std::vector{PlainCpuDevice()}, limits,
                  [this](const WorkerEvent& event) {
                    const std::scoped_lock lock(mutex_);
                    events_.push_back(event.role.model + " " +
                                      WorkerEventName(event.kind));
                    last_pid_ = event.pid;
                  });
  }

  absl::StatusOr<RunOutput> Run(const std::string& model,
                                const std::string& behaviour = "",
                                const Caller& caller = {},
                                const std::string& data = "abc") {
    const TensorData input = {
        "x", DataType::kUint8, {std::ssize(data)}, AsBytes(data)};
    return pool_->Run(Model(model), {.backend = "cpu"},
                      {.signature = behaviour, .inputs = {input}}, caller);
  }

  // Leaves when asked for the second time, which is in mid-run if the model is
  // loaded: the first is on joining the queue.
  static Caller Impatient() {
    return {.has_left = [asked = 0]() mutable { return ++asked > 1; }};
  }

  std::mutex mutex_;
  std::vector<std::string> events_;
  int last_pid_ = 0;
  std::optional<Pool> pool_;
};

TEST_F(PoolTest, CarriesTensorsOfAnySizeThroughOneWorker) {
  for (const size_t size : {0, 1, 5000, 20 << 20, 3, 17 << 20}) {
    std::string data(size, static_cast<char>(size + 1));
    const auto output = Run("a", "", {}, data);
    ASSERT_TRUE(output.ok()) << output.status();
    EXPECT_TRUE(output->data == std::vector{data}) << size;
  }
  EXPECT_THAT(events_, ElementsAre("a started"));
}

TEST_F(PoolTest, KeepsConcurrentRunsApart) {
  {
    std::vector<std::jthread> threads;
    for (char id = 'a'; id < 'g'; ++id) {
      threads.emplace_back([this, id] {
        for (size_t size = 1; size < 40; ++size) {
          const std::string data(size, id);
          EXPECT_THAT(Run("a", "", {}, data).value().data, ElementsAre(data));
        }
      });
    }
  }
  EXPECT_THAT(events_, ElementsAre("a started"));
}

TEST_F(PoolTest, ReplacesAKilledWorkerUnnoticed) {
  ASSERT_TRUE(Run("a").ok());
  kill(last_pid_, SIGKILL);
  EXPECT_TRUE(Run("a").ok());
  EXPECT_THAT(events_, ElementsAre("a started", "a died", "a started"));
}

TEST_F(PoolTest, ReapsAWorkerThatDiedIdle) {
  ASSERT_TRUE(Run("a").ok());
  kill(last_pid_, SIGKILL);
  siginfo_t child = {};
  waitid(P_PID, last_pid_, &child, WEXITED | WNOWAIT);
  pool_->Reap();
  EXPECT_THAT(events_, ElementsAre("a started", "a died"));
}

TEST_F(PoolTest, GivesUpOnARequestThatKillsTwoWorkers) {
  const absl::Status status = Run("a", "crash").status();
  EXPECT_TRUE(absl::IsInternal(status));
  EXPECT_THAT(status.ToString(), HasSubstr("signal 9"));
  EXPECT_THAT(events_,
              ElementsAre("a started", "a died", "a started", "a died"));
  EXPECT_TRUE(Run("a").ok());
}

TEST_F(PoolTest, BelievesNothingThatAWorkerSays) {
  for (const char* lie : {"babble", "wrong shape", "huge", "wrong code"}) {
    EXPECT_TRUE(absl::IsInternal(Run("a", lie).status())) << lie;
    EXPECT_TRUE(Run("a").ok()) << lie;
  }
}

TEST_F(PoolTest, SparesAWorkerThatStopsWhenAsked) {
  ASSERT_TRUE(Run("a").ok());
  EXPECT_TRUE(absl::IsCancelled(Run("a", "loop", Impatient()).status()));
  EXPECT_TRUE(Run("a").ok());
  EXPECT_THAT(events_, ElementsAre("a started"));
}

TEST_F(PoolTest, KillsAWorkerThatDoesNotStop) {
  ASSERT_TRUE(Run("a").ok());
  EXPECT_TRUE(absl::IsCancelled(Run("a", "hang", Impatient()).status()));
  EXPECT_TRUE(Run("a").ok());
  EXPECT_THAT(events_, ElementsAre("a started", "a stuck", "a started"));
}

TEST_F(PoolTest, HoldsValidationToTheTimeLimit) {
  Start({.max_run_seconds = 1});
  const absl::Status status = pool_->Validate(Model("a"), {}, {}).status();
  EXPECT_TRUE(absl::IsDeadlineExceeded(status));
  EXPECT_THAT(status.ToString(), HasSubstr("--max-run-seconds"));
  EXPECT_THAT(events_, ElementsAre("a started", "a stuck"));
}

TEST_F(PoolTest, EvictsTheWorkerThatWasIdleLongest) {
  Start({.max_workers = 2});
  for (const char* model : {"a", "b", "a", "c"}) ASSERT_TRUE(Run(model).ok());
  EXPECT_THAT(events_,
              ElementsAre("a started", "b started", "c started", "b released"));
}

TEST_F(PoolTest, NeitherEvictsNorUnloadsUnderARun) {
  Start({.max_workers = 1});
  std::atomic<bool> done = false;
  std::jthread busy([&] {
    EXPECT_TRUE(absl::IsCancelled(
        Run("a", "loop", {.has_left = [&] { return done.load(); }}).status()));
  });
  while (pool_->stats().workers == 0) std::this_thread::yield();

  EXPECT_THAT(Run("b").status().ToString(), HasSubstr("--max-workers"));
  pool_->Unload("a");
  EXPECT_THAT(events_, ElementsAre("a started"));

  done = true;
  busy.join();
  EXPECT_THAT(events_, ElementsAre("a started", "a released"));
}

TEST_F(PoolTest, KeepsNoWorkerForAModelThatCannotBeOpened) {
  const ModelSource gone = {"a", [] { return absl::NotFoundError("gone"); }};
  EXPECT_TRUE(absl::IsNotFound(pool_->Run(gone, "cpu", {}, {}).status()));
  EXPECT_THAT(events_, ElementsAre("a started", "a released"));
}

}  // namespace
}  // namespace assay
