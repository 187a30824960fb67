// What the environment sets for a device: the cache on disk, the tiling that it
// holds, and float16.

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "backends/opencl/device.h"
#include "backends/opencl/disk_cache.h"
#include "backends/opencl/tuning.h"
#include "tests/backends/opencl/product_test.h"

namespace assay::test {
namespace {

namespace fs = std::filesystem;
using ::assay::opencl::Tiling;
using ::testing::SizeIs;

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  ~ScopedVariable() {
    before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_);
  }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

class SettingsTest : public ProductTest {
 protected:
  ~SettingsTest() override { fs::remove_all(folder_); }

  static opencl::DeviceDescription Description() {
    return opencl::DiscoverDevices()[0];
  }
  ScopedVariable OwnCache() const { return {"ASSAY_CACHE_DIR", folder_}; }
  std::vector<fs::path> Entries() const {
    return {fs::directory_iterator(folder_), {}};
  }

  // Builds it in a context of its own, as a new process would.
  static void Build(const char* source) {
    const auto device = opencl::Device::Open(Description()).value();
    const auto program = device->Program(source, "-DT=float -DQUANTIZED=0");
    ASSERT_TRUE(program.ok()) << program.status();
    EXPECT_TRUE(device->NewKernel(*program, "fill", 1).ok());
  }

 private:
  const fs::path folder_ = fs::path(testing::TempDir()) /
                           ("assay-cache-" + std::to_string(getpid()));
};

constexpr char kSource[] = "KERNEL fill(global int* x) { *x = 1; }";

TEST_F(SettingsTest, AProgramIsBuiltOnceUnlessItsEntryIsDamaged) {
  const ScopedVariable cache = OwnCache();
  Build(kSource);
  ASSERT_THAT(Entries(), SizeIs(1));
  const fs::path entry = Entries()[0];
  const auto long_ago = fs::last_write_time(entry) - std::chrono::hours(1);
  fs::last_write_time(entry, long_ago);
  Build(kSource);
  EXPECT_EQ(fs::last_write_time(entry), long_ago);

  fs::resize_file(entry, fs::file_size(entry) / 2);
  fs::last_write_time(entry, long_ago);
  Build(kSource);
  EXPECT_GT(fs::last_write_time(entry), long_ago);

  Build("KERNEL fill(global int* x) { *x = 2; }");
  EXPECT_THAT(Entries(), SizeIs(2));
}

TEST_F(SettingsTest, ACacheThatCannotBeWrittenIsNoError) {
  const ScopedVariable cache = OwnCache();
  const std::string file = StoreTiling(Description(), {}).value();
  const ScopedVariable under_a_file("ASSAY_CACHE_DIR", file + "/cache");
  Build(kSource);
}

TEST_F(SettingsTest, AnEntryBelongsToOneDeviceAndDriver) {
  const ScopedVariable cache = OwnCache();
  using opencl::DiskCache;
  const DeviceInfo device = {.name = "a", .details = "driver 1"};
  ASSERT_TRUE(DiskCache(device).Write("key", "contents").ok());
  EXPECT_EQ(DiskCache(device).Read("key"), "contents");
  EXPECT_FALSE(DiskCache({.name = "b", .details = "driver 1"}).Read("key"));
  EXPECT_FALSE(DiskCache({.name = "a", .details = "driver 2"}).Read("key"));
}

TEST_F(SettingsTest, DefaultTilesFitAnyDevice) {
  for (const int64_t largest_group : {1, 3, 16, 64, 128, 1024}) {
    const opencl::DeviceDescription gpu = {
        .info = {.kind = "gpu"},
        .capabilities = {.largest_group = largest_group, .local_memory = 8192}};
    for (const opencl::Tile& tile : DefaultTiling(gpu).tiles) {
      EXPECT_TRUE(tile.Fits(gpu.capabilities)) << tile.ToString();
    }
  }
}

TEST_F(SettingsTest, TheTilesOfAGpuServeOnceTheyAreStored) {
  opencl::DeviceDescription as_gpu = Description();
  as_gpu.info.kind = "gpu";
  Tiling tiling = DefaultTiling(as_gpu);
  tiling.busy_groups = 2;
  const auto backend = MakeOpenClBackend(0).value();
  {
    const ScopedVariable cache = OwnCache();
    ASSERT_TRUE(StoreTiling(Description(), tiling).ok());
    EXPECT_EQ(opencl::Device::Open(Description()).value()->tiling(), tiling);
    ASSERT_TRUE(backend->OpenQueue().ok());
  }
  // Large tiles, small ones, narrow ones, and one tile in two slices.
  for (const auto& [width, channels, depth] :
       {std::tuple(50, 125, 5), {13, 50, 6}, {25, 19, 7}, {7, 37, 21}}) {
    OnnxNode("Conv")
        .Floats({1, depth, 5, width})
        .Floats({channels, depth, 3, 2}, true)
        .Floats({channels}, true)
        .Ints("pads", {1, 0, 1, 1})
        .ExpectMatchesReference(backend, kFloatTolerance);
  }
  OnnxNode("MatMulInteger")
      .Add(DataType::kUint8, {35, 133})
      .Add(DataType::kInt8, {133, 37}, true)
      .ExpectMatchesReference(backend, 0);
}

TEST_F(SettingsTest, TuningChoosesTheFastestOfWhatFits) {
  constexpr opencl::Tile kTooLarge = {4096, 4096, 16, 4, 4};
  const opencl::Tile tiles[] = {{64, 64, 16, 4, 4}, kTooLarge};
  const auto tuning = opencl::Tune(Description(), tiles);
  ASSERT_TRUE(tuning.ok()) << tuning.status();
  int chosen = 0;
  for (const opencl::Attempt& attempt : tuning->attempts) {
    EXPECT_TRUE(attempt.gflops.ok()) << attempt.gflops.status();
    EXPECT_NE(attempt.value, kTooLarge.ToString());
    if (attempt.chosen && chosen < Tiling::kUseCount) {
      EXPECT_EQ(attempt.value, tuning->best.tiles[chosen].ToString());
    }
    chosen += attempt.chosen;
  }
  EXPECT_EQ(chosen, Tiling::kUseCount + 1);
}

TEST_F(SettingsTest, Float16RoundsWeightsThatItCanHold) {
  constexpr double kHalfTolerance = 4e-3;
  const ScopedVariable allowed(kFloat16Variable, "1");
  for (const int64_t rows : {2, 19}) {
    OnnxNode("MatMul")
        .Floats({rows, 37})
        .Floats({37, 21}, true)
        .ExpectMatchesReference(OpenCl(), kHalfTolerance);
  }
  const auto product = [](const std::string& weights) {
    const auto model = ModelFromText(R"(
      input x float32[1,2]
      const w float32[1,2] = )" + weights +
                                     R"(
      y float32 = FULLY_CONNECTED(x, w, _) FullyConnected{}
      output y)");
    const Array ones = {DataType::kFloat32, {1, 2}, {1, 1}};
    return RunModel(*model, {ones}, {OpenCl()}).value().outputs[0].values[0];
  };
  EXPECT_EQ(product("2049, 0"), 2048);
  EXPECT_EQ(product("2049, 100000"), 102049);
}

}  // namespace
}  // namespace assay::test
