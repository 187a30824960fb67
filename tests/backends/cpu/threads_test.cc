#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "backends/container_limits.h"
#include "backends/thread_pool.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace assay {
namespace {

TEST(ThreadPoolTest, RunsEachIndexOnceAndEachThreadAlone) {
  for (const int size : {1, 2, 5}) {
    ThreadPool pool(size);
    std::vector<std::atomic<bool>> busy(size);
    for (int round = 0; round < 300; ++round) {
      std::vector<int> calls(round % 23);
      pool.ParallelFor(calls.size(), [&](int64_t index, int thread) {
        EXPECT_FALSE(busy.at(thread).exchange(true));
        ++calls[index];
        busy[thread] = false;
      });
      ASSERT_THAT(calls, testing::Each(1));
    }
  }
}

TEST(ThreadPoolTest, WakesThreadsThatHaveGoneToSleep) {
  ThreadPool pool(3);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  // No task ends until all three have started.
  std::atomic<int> started = 0;
  pool.ParallelFor(3, [&](int64_t /*index*/, int /*thread*/) {
    for (++started; started < 3;) std::this_thread::yield();
  });
  EXPECT_EQ(started, 3);
}

class CpuQuotaTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(root_.data()), nullptr);
    root_ += "/";
  }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void Write(const std::string& name, const std::string& text) {
    std::filesystem::create_directories(
        std::filesystem::path(root_ + name).parent_path());
    std::ofstream(root_ + name) << text;
  }
  std::optional<int> Quota() const { return CpuQuota(root_); }

 private:
  std::string root_ = testing::TempDir() + "quota_XXXXXX";
};

TEST_F(CpuQuotaTest, IsAbsentWithoutControlGroups) {
  EXPECT_EQ(Quota(), std::nullopt);
}

TEST_F(CpuQuotaTest, TakesTheTightestAncestorInVersion2) {
  Write("proc/self/cgroup", "0::/pod/container\n");
  Write("sys/fs/cgroup/pod/container/cpu.max", "max 100000\n");
  EXPECT_EQ(Quota(), std::nullopt);
  Write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  Write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  EXPECT_EQ(Quota(), 3);
}

TEST_F(CpuQuotaTest, ReadsTheMountedRootInVersion1) {
  Write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n");
  Write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  Write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(Quota(), std::nullopt);
  Write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(Quota(), 1);
}

}  // namespace
}  // namespace assay
