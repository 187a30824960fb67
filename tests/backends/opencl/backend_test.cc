// The backend as the runtime drives it: transfers, fallback and threads.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <numeric>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "backends/opencl/opencl_backend.h"
#include "backends/opencl/queue.h"
#include "backends/reference/reference_backend.h"
#include "backends/runtime/program.h"
#include "tests/backends/opencl/device_test.h"
#include "tests/support/run_model.h"

namespace assay::test {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

struct Transfers {
  int uploads = 0;
  int downloads = 0;
};

// Kernels launch on the queue, so it has to be one of the backend's own.
class CountingQueue final : public opencl::Queue {
 public:
  CountingQueue(Queue&& queue, Transfers& transfers)
      : Queue(std::move(queue)), transfers_(transfers) {}

  absl::Status Upload(ByteSpan from, const DeviceBuffer& to,
                      size_t offset) override {
    ++transfers_.uploads;
    return Queue::Upload(from, to, offset);
  }
  absl::Status Download(const DeviceBuffer& from, size_t offset,
                        std::span<std::byte> to) override {
    ++transfers_.downloads;
    return Queue::Download(from, offset, to);
  }

 private:
  Transfers& transfers_;
};

class CountingBackend final : public Backend {
 public:
  explicit CountingBackend(std::shared_ptr<const Backend> backend)
      : backend_(std::move(backend)) {}

  const Transfers& transfers() const { return transfers_; }

  BackendKind kind() const override { return backend_->kind(); }
  absl::Status Supports(const NodeView& node) const override {
    return backend_->Supports(node);
  }
  absl::StatusOr<std::unique_ptr<Kernel>> Compile(
      const NodeView& node) const override {
    return backend_->Compile(node);
  }
  absl::StatusOr<std::unique_ptr<DeviceQueue>> OpenQueue() const override {
    ASSIGN_OR_RETURN(std::unique_ptr<DeviceQueue> queue, backend_->OpenQueue());
    return std::make_unique<CountingQueue>(
        std::move(static_cast<opencl::Queue&>(*queue)), transfers_);
  }

 private:
  std::shared_ptr<const Backend> backend_;
  mutable Transfers transfers_;
};

// Six operators and a view. The batch is open.
constexpr char kClassifier[] = R"(
  input x int8[-1,4,5,3] q(0.02,-3)
  const w int8[6,3,3,3] q(0.01,0) = random
  const d int8[1,3,3,6] q(0.01,0) = random
  const b int32[6] = random
  const f int8[5,24] q(0.002,0) = random
  const flat int32[2] = -1, 24
  conv int8 q(0.08,0) = CONV_2D(x, w, b) Conv2d{stride_w: 1, stride_h: 1}
  deep int8 q(0.2,4) = DEPTHWISE_CONV_2D(conv, d, b) Depthwise{stride_w: 1, stride_h: 1}
  sum int8 q(0.2,0) = ADD(conv, deep)
  pool int8 q(0.2,0) = MAX_POOL_2D(sum) Pool{padding: 1, stride_w: 2, stride_h: 2, window_w: 2, window_h: 2}
  rows int8 q(0.2,0) = RESHAPE(pool, flat)
  scores int8 q(0.2,0) = FULLY_CONNECTED(rows, f, _) FullyConnected{}
  y int8 q(0.00390625,-128) = SOFTMAX(scores) Softmax{beta: 0.2}
  output y)";

class BackendTest : public DeviceTest {
 protected:
  // Expects the reference's outputs, and gives where the work ran.
  static Outcome RunAndCompare(const std::string& text,
                               std::shared_ptr<const Backend> backend) {
    const auto model = ModelFromText(text).value();
    const std::vector<Array> inputs = RandomInputs(*model);
    Outcome outcome = RunModel(model, inputs, {std::move(backend)}).value();
    EXPECT_EQ(outcome.outputs[0].values,
              RunModel(model, inputs).value().outputs[0].values);
    return outcome;
  }
};

TEST_F(BackendTest, TensorsStayOnTheDeviceBetweenOperators) {
  const auto backend = std::make_shared<CountingBackend>(OpenCl());
  const Outcome outcome = RunAndCompare(kClassifier, backend);
  EXPECT_EQ(outcome.on(BackendKind::kOpenCl).operations, 6);
  EXPECT_EQ(backend->transfers().uploads, 1);
  EXPECT_EQ(backend->transfers().downloads, 1);
}

// The device has no CUMSUM.
TEST_F(BackendTest, OnlyWhatTheHostNeedsCrossesOver) {
  const auto backend = std::make_shared<CountingBackend>(OpenCl());
  const Outcome outcome = RunAndCompare(R"(
    input x int32[30,7]
    const axis int32[] = 1
    a int32 = ADD(x, x)
    b int32 = MUL(a, x)
    c int32 = SUB(b, a)
    d int32 = MAXIMUM(c, b)
    sums int32 = CUMSUM(d, axis) CumSum{}
    e int32 = SUB(d, sums)
    y int32 = MINIMUM(e, a)
    output y)",
                                        backend);
  EXPECT_EQ(outcome.on(BackendKind::kOpenCl).operations, 6);
  EXPECT_EQ(outcome.on(BackendKind::kReference).operations, 1);
  EXPECT_EQ(backend->transfers().uploads, 2);
  EXPECT_EQ(backend->transfers().downloads, 2);
}

TEST_F(BackendTest, CheapOperatorsBetweenHostOperatorsStayThere) {
  const auto model = ModelFromText(R"(
    input x float32[30,7]
    const axis int32[] = 1
    const w float32[7,7] = random
    a float32 = CUMSUM(x, axis) CumSum{}
    cheap float32 = ADD(a, a)
    b float32 = CUMSUM(cheap, axis) CumSum{}
    heavy float32 = FULLY_CONNECTED(b, w, _) FullyConnected{}
    y float32 = CUMSUM(heavy, axis) CumSum{}
    output y)")
                         .value();
  const Partition partition =
      PartitionModel(*model, {OpenCl(), MakeReferenceBackend()}, {});
  ASSERT_EQ(partition.fallbacks.size(), 2);
  EXPECT_EQ(partition.fallbacks[0].operator_type, "ADD");
  EXPECT_THAT(partition.fallbacks[0].reason, HasSubstr("would cost more"));
  EXPECT_NE(partition.assignments[0][1].backend, OpenCl().get());
  EXPECT_EQ(partition.assignments[0][3].backend, OpenCl().get());
}

TEST_F(BackendTest, ASessionOutlivesAnIndexOutOfRange) {
  const auto model = ModelFromText(R"(
    input x int32[3]
    input picks int32[2]
    y int32 = GATHER(x, picks) Gather{}
    output y)")
                         .value();
  Session session(
      Program::Compile(model, {OpenCl(), MakeReferenceBackend()}, {}).value());
  const auto gather = [&](double pick) {
    return RunOn(session, {{DataType::kInt32, {3}, {4, 5, 6}},
                           {DataType::kInt32, {2}, {0, pick}}});
  };
  const absl::Status fault = gather(3).status();
  EXPECT_EQ(fault.code(), absl::StatusCode::kInvalidArgument);
  EXPECT_THAT(std::string(fault.message()),
              HasSubstr("(GATHER): element 1 of the indices is 3"));
  const Outcome outcome = gather(2).value();
  EXPECT_EQ(outcome.on(BackendKind::kOpenCl).operations, 1);
  EXPECT_THAT(outcome.outputs[0].values, testing::ElementsAre(4, 6));
}

TEST_F(BackendTest, TransfersMayBeLargerThanThePinnedMemory) {
  std::vector<uint32_t> sent((17 << 18) + 3);
  std::iota(sent.begin(), sent.end(), 0);
  std::vector<uint32_t> got(sent.size());
  const auto queue = OpenCl()->OpenQueue().value();
  const auto buffer = queue->Allocate(4 * sent.size() + 64).value();
  ASSERT_TRUE(queue->Upload(std::as_bytes(std::span(sent)), *buffer, 64).ok());
  ASSERT_TRUE(
      queue->Download(*buffer, 64, std::as_writable_bytes(std::span(got)))
          .ok());
  EXPECT_TRUE(got == sent);
}

TEST_F(BackendTest, ALayerWithoutAKernelFallsBack) {
  const Outcome outcome = RunAndCompare(R"(
    input x int16[2,3] q(0.001,0)
    input w int8[4,3] q(0.01,0)
    y int16 q(0.01,0) = FULLY_CONNECTED(x, w, _) FullyConnected{}
    output y)",
                                        OpenCl());
  EXPECT_EQ(outcome.on(BackendKind::kOpenCl).operations, 0);
  EXPECT_EQ(outcome.on(BackendKind::kReference).operations, 1);
}

TEST_F(BackendTest, OneConstantServesAsWeightsAndAsAnOperand) {
  const Outcome outcome = RunAndCompare(R"(
    input x int8[5,5] q(0.02,0)
    const w int8[5,5] q(0.01,0) = random
    once int8 q(0.03,0) = FULLY_CONNECTED(x, w, _) FullyConnected{}
    twice int8 q(0.05,0) = FULLY_CONNECTED(once, w, _) FullyConnected{}
    y int8 q(0.05,0) = ADD(twice, w)
    output y)",
                                        OpenCl());
  EXPECT_EQ(outcome.on(BackendKind::kOpenCl).operations, 3);
}

TEST_F(BackendTest, SessionsShareAProgramWhileTheirBatchesChange) {
  constexpr int kThreads = 3;
  const auto model = ModelFromText(kClassifier).value();
  const auto program =
      Program::Compile(model, {OpenCl(), MakeReferenceBackend()}, {}).value();
  std::vector<int> mismatches(kThreads);
  const auto work = [&](int thread) {
    Session session(program);
    uint32_t seed = 100 * thread;
    for (const int64_t batch : {1, 3, 0, 1, 2, 3}) {
      const Array images =
          RandomArray(DataType::kInt8, {batch, 4, 5, 3}, ++seed);
      mismatches[thread] +=
          RunOn(session, {images}).value().outputs[0].values !=
          RunModel(model, {images}).value().outputs[0].values;
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (int i = 0; i < kThreads; ++i) threads.emplace_back(work, i);
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(mismatches, Each(0));
}

TEST_F(BackendTest, RefusesABufferLargerThanTheDeviceAllows) {
  const auto queue = OpenCl()->OpenQueue().value();
  const absl::Status status = queue->Allocate(size_t{1} << 50).status();
  EXPECT_EQ(status.code(), absl::StatusCode::kResourceExhausted);
  EXPECT_THAT(std::string(status.message()),
              HasSubstr("opencl:0 allocates at most"));
}

TEST_F(BackendTest, AnErrorNamesTheCallAndTheCode) {
  const auto queue = OpenCl()->OpenQueue().value();
  const auto buffer = queue->Allocate(4).value();
  const absl::Status status = queue->Upload(AsBytes("too long"), *buffer, 0);
  EXPECT_EQ(status.code(), absl::StatusCode::kInternal);
  EXPECT_THAT(std::string(status.message()),
              HasSubstr("clEnqueueWriteBuffer failed with CL_INVALID_VALUE"));
}

TEST_F(BackendTest, ListsItsDevicesAndOpensNoOther) {
  const std::vector<DeviceInfo> devices = ListOpenClDevices();
  ASSERT_FALSE(devices.empty());
  EXPECT_EQ(devices[0].id, "opencl:0");
  EXPECT_FALSE(devices[0].name.empty());
  EXPECT_GT(devices[0].memory_bytes, 0);
  EXPECT_EQ(MakeOpenClBackend(static_cast<int>(devices.size())).status().code(),
            absl::StatusCode::kFailedPrecondition);
}

}  // namespace
}  // namespace assay::test
