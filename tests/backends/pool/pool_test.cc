#include "backends/pool/pool.h"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/pool/row_batch.h"
#include "base/bytes.h"
#include "base/status_macros.h"

namespace assay {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr int64_t kModelBytes = int64_t{1} << 28;

ModelSource Model(const std::string& id) {
  return {id, [] { return std::vector<OpenFile>(); }, kModelBytes};
}

// The workers are those of fake_worker.cc.
class PoolTest : public testing::Test {
 protected:
  PoolTest() { Start({}); }

  void Start(const Limits& limits) {
    pool_.emplace(std::vector{PlainCpuDevice()},
                  Launcher{limits, {}, [this](const WorkerEvent& event) {
                             const std::scoped_lock lock(mutex_);
                             events_.push_back(event.role.model + " " +
                                               WorkerEventName(event.kind));
                             last_pid_ = event.pid;
                           }});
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

  // Which step of its sequence the worker took it for.
  absl::StatusOr<int> Step(const SequenceStep& step,
                           const std::string& identity = "") {
    ASSIGN_OR_RETURN(const RunOutput output,
                     pool_->Run(Model("a"), {"cpu", step},
                                {.inputs = {{"x", DataType::kUint8, {0}}}},
                                {.identity = identity}));
    return output.summary.placement(0).operations();
  }

  // Has all of `data` wait behind endless runs, of which it then ends one.
  std::vector<absl::StatusOr<RunOutput>> RunAtOnce(
      const std::vector<std::string>& data) {
    const auto await = [&](int running, int waiting) {
      while (pool_->stats().queues[0].running != running ||
             pool_->stats().queues[0].waiting != waiting)
        std::this_thread::yield();
    };
    std::atomic<int> ended = 0;
    std::vector<std::jthread> endless;
    for (int i = 0; i < CpuSlots(); ++i) {
      endless.emplace_back([&, i] {
        Run("a", "loop", {.has_left = [&] { return ended > i; }}).IgnoreError();
      });
    }
    await(CpuSlots(), 0);
    std::vector<absl::StatusOr<RunOutput>> outputs(data.size());
    std::vector<std::jthread> callers;
    for (int i = 0; i < std::ssize(data); ++i) {
      callers.emplace_back([&, i] { outputs[i] = Run("a", "", {}, data[i]); });
      await(CpuSlots(), i + 1);
    }
    ended = 1;
    callers.clear();
    ended = CpuSlots();
    return outputs;
  }

  // Leaves when asked for the second time, which is in mid-run if the model is
  // loaded.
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
  pool_->Tend();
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
  while (pool_->stats().cache.workers == 0) std::this_thread::yield();

  EXPECT_THAT(Run("b").status().ToString(), HasSubstr("--max-workers"));
  pool_->Unload("a");
  EXPECT_THAT(events_, ElementsAre("a started"));

  done = true;
  busy.join();
  EXPECT_THAT(events_, ElementsAre("a started", "a released"));
}

TEST_F(PoolTest, EvictsToStayWithinTheMemoryBudget) {
  Start({.max_loaded_bytes = 2 * kModelBytes});
  for (const char* model : {"a", "b", "a", "c"}) ASSERT_TRUE(Run(model).ok());
  EXPECT_THAT(events_,
              ElementsAre("a started", "b started", "c started", "b released"));
  EXPECT_EQ(pool_->stats().cache.evictions, 1);

  Start({.max_loaded_bytes = kModelBytes - 1});
  EXPECT_THAT(Run("a").status().ToString(), HasSubstr("--max-loaded-bytes"));
}

TEST_F(PoolTest, JoinsWaitingRequestsUpToTheLimit) {
  Start({.max_batch_rows = 6});
  const std::vector<std::string> data = {"a", "bb", "ccc", "d"};
  std::vector<int64_t> batch_rows;
  for (size_t i = 0; const auto& output : RunAtOnce(data)) {
    EXPECT_THAT(output.value().data, ElementsAre(data[i++]));
    batch_rows.push_back(output->batch_rows);
  }
  EXPECT_THAT(batch_rows, ElementsAre(6, 0, 0, 1));
}

TEST_F(PoolTest, FailsOneBadRequestOfABatchAlone) {
  const auto outputs = RunAtOnce({"a", "b!", "c"});
  EXPECT_THAT(outputs[0].value().data, ElementsAre("a"));
  EXPECT_TRUE(absl::IsInvalidArgument(outputs[1].status()));
  EXPECT_THAT(outputs[2].value().data, ElementsAre("c"));
}

TEST(RowBatchTest, TakesNoRequestThatWouldShiftAnothersRows) {
  const auto request = [](const Extents& dims, std::string_view bytes) {
    return Request{.inputs = {{"x", DataType::kUint8, dims, AsBytes(bytes)}}};
  };
  const Limits limits;
  const Request first = request({1, 2}, "ab");
  RowBatch batch(limits);
  EXPECT_TRUE(batch.Add(first));
  EXPECT_FALSE(batch.Add(request({1, 2}, "abc")));
  EXPECT_FALSE(batch.Add(request({2, 1}, "ab")));
  EXPECT_FALSE(batch.Add(request({-1, -2}, "ab")));
  EXPECT_FALSE(batch.Add(request({}, "a")));
}

TEST(JoiningAdvisorTest, JoinsOnlyWhereItIsFaster) {
  for (const int joined_nanos : {50, 95}) {
    JoiningAdvisor advisor;
    int joins = 0;
    for (int i = 0; i < 1000; ++i) {
      const bool is_joined = advisor.ShouldJoin();
      // That the machine becomes busy changes nothing.
      const int slowdown = i < 100 ? 1 : 2;
      const std::chrono::nanoseconds time(is_joined ? joined_nanos : 100);
      advisor.Record(is_joined, slowdown * time, 1);
      joins += is_joined ? 1 : 0;
    }
    EXPECT_EQ(joins, joined_nanos == 50 ? 994 : 6);
  }
}

TEST_F(PoolTest, QuarantinesAModelThatKeepsKillingWorkers) {
  Run("a", "crash").IgnoreError();
  EXPECT_TRUE(pool_->CheckQuarantine("a").ok());
  Run("a", "crash").IgnoreError();
  EXPECT_THAT(Run("a").status().ToString(),
              testing::AllOf(HasSubstr("quarantine"), HasSubstr("signal 9")));
  EXPECT_EQ(pool_->stats().quarantined_models, 1);
  EXPECT_TRUE(Run("b").ok());
  pool_->Unload("a");
  EXPECT_TRUE(Run("a").ok());
}

TEST_F(PoolTest, KeepsSequencesApartByIdAndByCaller) {
  EXPECT_EQ(*Step({"s", /*starts=*/true}), 1);
  EXPECT_EQ(*Step({"t", /*starts=*/true}), 1);
  EXPECT_EQ(*Step({"s"}), 2);
  EXPECT_TRUE(absl::IsInvalidArgument(Step({"s"}, "stranger").status()));
  EXPECT_EQ(*Step({.id = "s", .ends = true}), 3);
  EXPECT_TRUE(absl::IsInvalidArgument(Step({"s"}).status()));
  EXPECT_EQ(*Step({"t"}), 2);
}

TEST_F(PoolTest, DoesNotRetryASequenceOnFreshState) {
  EXPECT_EQ(*Step({"s", /*starts=*/true}), 1);
  kill(last_pid_, SIGKILL);
  EXPECT_TRUE(absl::IsAborted(Step({"s"}).status()));
  EXPECT_EQ(pool_->stats().sequences, 0);
}

TEST_F(PoolTest, KeepsNoWorkerForAModelThatCannotBeOpened) {
  const ModelSource gone = {"a", [] { return absl::NotFoundError("gone"); }};
  EXPECT_TRUE(absl::IsNotFound(pool_->Run(gone, {"cpu"}, {}, {}).status()));
  EXPECT_THAT(events_, ElementsAre("a started", "a released"));
}

}  // namespace
}  // namespace assay
