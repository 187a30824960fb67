#include "backends/runtime/session.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <memory>
#include <numeric>
#include <span>
#include <string>

#include "backends/reference/reference_backend.h"
#include "backends/runtime/program.h"
#include "base/bytes.h"
#include "tests/support/run_model.h"
#include "validator/ir/elements.h"

namespace assay {
namespace {

using test::Array;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Array Floats(const Extents& dims, const std::vector<double>& values) {
  return {DataType::kFloat32, dims, values};
}
Array Integers(const std::vector<double>& values) {
  return {DataType::kInt32, {std::ssize(values)}, values};
}

// Takes one kind of operator, on the reference's kernels, and counts how often
// they are bound.
class OneKindBackend final : public Backend {
 public:
  explicit OneKindBackend(OpKind taken) : taken_(taken) {}

  BackendKind kind() const override { return BackendKind::kCpu; }
  absl::Status Supports(const NodeView& node) const override {
    return node.kind() == taken_ ? absl::OkStatus() : Decline("another kind");
  }
  absl::StatusOr<std::unique_ptr<Kernel>> Compile(
      const NodeView& node) const override {
    return std::make_unique<CountingKernel>(*reference_->Compile(node), binds_);
  }
  int binds() const { return binds_; }

 private:
  class CountingKernel final : public Kernel {
   public:
    CountingKernel(std::unique_ptr<Kernel> kernel, int& binds)
        : kernel_(std::move(kernel)), binds_(binds) {}
    absl::StatusOr<std::unique_ptr<BoundKernel>> Bind(
        const Operands& operands) const override {
      ++binds_;
      return kernel_->Bind(operands);
    }

   private:
    std::unique_ptr<Kernel> kernel_;
    int& binds_;
  };

  OpKind taken_;
  std::shared_ptr<const Backend> reference_ = MakeReferenceBackend();
  mutable int binds_ = 0;
};

Session Open(const std::string& text, BackendChain backends = {},
             const Limits& limits = {}) {
  backends.push_back(MakeReferenceBackend());
  return Session(Program::Compile(test::ModelFromText(text).value(),
                                  std::move(backends), limits)
                     .value());
}

constexpr char kNegateReshaped[] = R"(
    input x float32[-1]
    input shape int32[2]
    matrix float32 = RESHAPE(x, shape)
    y float32 = NEG(matrix)
    output y)";

TEST(SessionTest, PlansAgainOnlyForNewShapesOrShapeValues) {
  const auto backend = std::make_shared<OneKindBackend>(OpKind::kUnary);
  Session session = Open(kNegateReshaped, {backend});
  const auto run = [&](const std::vector<double>& values,
                       const std::vector<double>& shape) {
    return test::RunOn(session,
                       {Floats({std::ssize(values)}, values), Integers(shape)})
        .value()
        .outputs[0];
  };
  EXPECT_THAT(run({1, 2}, {1, 2}).dims, ElementsAre(1, 2));
  EXPECT_THAT(run({3, 4}, {1, 2}).values, ElementsAre(-3, -4));
  EXPECT_EQ(backend->binds(), 1);
  EXPECT_THAT(run({1, 2}, {2, 1}).dims, ElementsAre(2, 1));
  EXPECT_THAT(run({1, 2, 3}, {-1, 1}).dims, ElementsAre(3, 1));
  EXPECT_THAT(run({5, 6}, {1, 2}).dims, ElementsAre(1, 2));
  EXPECT_EQ(backend->binds(), 3);
}

TEST(SessionTest, GoesOnAfterARefusal) {
  Session session = Open(kNegateReshaped);
  const absl::Status refusal =
      test::RunOn(session, {Floats({2}, {1, 2}), Integers({3, 1})}).status();
  EXPECT_TRUE(absl::IsInvalidArgument(refusal));
  EXPECT_THAT(refusal.ToString(),
              HasSubstr("op/reshape: subgraph 0, operator 0 (RESHAPE)"));
  EXPECT_TRUE(
      test::RunOn(session, {Floats({2}, {1, 2}), Integers({2, 1})}).ok());
}

TEST(SessionTest, ResolvesShapesThatDependOnDataInMidRun) {
  Session session = Open(R"(
      input x float32[4]
      const zero float32[] = 0
      positive bool = GREATER(x, zero)
      where int64 = WHERE(positive)
      picked float32 = GATHER_ND(x, where)
      y float32 = MUL(picked, picked)
      output y)");
  const auto run = [&](const std::vector<double>& values) {
    return test::RunOn(session, {Floats({4}, values)})
        .value()
        .outputs[0]
        .values;
  };
  EXPECT_THAT(run({1, -2, 3, 4}), ElementsAre(1, 9, 16));
  EXPECT_THAT(run({-1, -2, -3, -4}), ElementsAre());
  EXPECT_THAT(run({-1, 2, 5, 6}), ElementsAre(4, 25, 36));
}

TEST(SessionTest, ReportsWhatRanWhereWithoutFoldsViewsAndShapeArithmetic) {
  Session session =
      Open(R"(
      input x float32[2,3]
      const half float16[4,3] = random
      weights float32 = DEQUANTIZE(half)
      dense float32 = FULLY_CONNECTED(x, weights, _)
      shape int32 = SHAPE(dense) Shape{type: 2}
      same float32 = RESHAPE(dense, shape)
      y float32 = NEG(same)
      output y)",
           {std::make_shared<OneKindBackend>(OpKind::kFullyConnected)});
  const test::Outcome outcome =
      test::RunOn(session, {Floats({2, 3}, {1, 2, 3, 4, 5, 6})}).value();
  EXPECT_EQ(outcome.on(BackendKind::kCpu).operations, 1);
  EXPECT_EQ(outcome.on(BackendKind::kCpu).macs, 2 * 3 * 4);
  EXPECT_EQ(outcome.on(BackendKind::kReference).operations, 1);
}

TEST(SessionTest, EarlierRequestsDoNotCountAgainstTheMemoryLimit) {
  Session session = Open(R"(
      input a float32[-1]
      input b float32[-1]
      output a, b)",
                         {}, {.max_memory_bytes = 6000});
  const Array large = test::RandomArray(DataType::kFloat32, {1000}, 1);
  const Array small = Floats({1}, {1});
  EXPECT_TRUE(test::RunOn(session, {large, small}).ok());
  EXPECT_TRUE(test::RunOn(session, {small, large}).ok());
  EXPECT_TRUE(
      absl::IsResourceExhausted(test::RunOn(session, {large, large}).status()));
}

TEST(SessionTest, MemoryLimitIsTheSameWhereverAnInputLies) {
  constexpr size_t kBytes = 4096;
  const std::string values =
      test::Encode(test::RandomArray(DataType::kFloat32, {kBytes / 4}, 1));
  alignas(kTensorAlignment) std::array<char, kBytes + kTensorAlignment> room;
  for (const size_t offset : {0, 1, 16}) {
    SCOPED_TRACE(offset);
    values.copy(&room[offset], kBytes);
    const Request request = {
        .inputs = {{.dtype = DataType::kFloat32,
                    .dims = {kBytes / 4},
                    .bytes = AsBytes({&room[offset], kBytes})}}};
    constexpr char kNegate[] =
        "input x float32[-1]\ny float32 = NEG(x)\noutput y";
    Session roomy = Open(kNegate, {}, {.max_memory_bytes = kBytes * 3 / 2});
    EXPECT_EQ(roomy.Run(request).status(), absl::OkStatus());
    Session tight = Open(kNegate, {}, {.max_memory_bytes = kBytes / 2});
    EXPECT_TRUE(absl::IsResourceExhausted(tight.Run(request).status()));
  }
}

TEST(SessionTest, ReadsEachInputWhereverItLies) {
  Session session = Open(R"(
      input a int32[1]
      input unused int32[1]
      input b int32[1]
      input c int32[1]
      d int32 = SUB(a, b)
      e int32 = MUL(d, c)
      output e, b)");
  // Every 16th is aligned, and each holds its own index.
  alignas(kTensorAlignment) std::array<int32_t, 64> numbers;
  std::iota(numbers.begin(), numbers.end(), 0);
  for (int shifts = 0; shifts < 16; ++shifts) {
    Request request;
    std::array<int32_t, 4> at;
    for (int i = 0; i < 4; ++i) {
      at[i] = 16 * i + (shifts >> i & 1);
      request.inputs.push_back(
          {.dtype = DataType::kInt32,
           .dims = {1},
           .bytes = std::as_bytes(std::span(&numbers[at[i]], 1))});
    }
    const RunResult result = session.Run(request).value();
    EXPECT_EQ(LoadNumber(DataType::kInt32, result.outputs[0].bytes.data(), 0),
              (at[0] - at[2]) * at[3]);
    EXPECT_EQ(LoadNumber(DataType::kInt32, result.outputs[1].bytes.data(), 0),
              at[2]);
  }
}

TEST(SessionTest, PacksOnlySoManyCopiesOfSharedWeights) {
  constexpr int64_t kWeightBytes = 32 * 32 * sizeof(float);
  Session session =
      Open(R"(
      input x float32[1,32]
      const w float32[32,32] = random
      a float32 = FULLY_CONNECTED(x, w, _)
      b float32 = FULLY_CONNECTED(a, w, _)
      c float32 = FULLY_CONNECTED(b, w, _)
      output c)",
           {std::make_shared<OneKindBackend>(OpKind::kFullyConnected)},
           {.max_memory_bytes = 8 * kWeightBytes});
  const test::Outcome outcome =
      test::RunOn(session, {test::RandomArray(DataType::kFloat32, {1, 32}, 1)})
          .value();
  EXPECT_EQ(outcome.on(BackendKind::kCpu).operations, 2);
  EXPECT_EQ(outcome.on(BackendKind::kReference).operations, 1);
}

TEST(SessionTest, StopsWhenCancelledOrLate) {
  Session session =
      Open("const x float32[1] = 1\ny float32 = NEG(x)\noutput y");
  const std::atomic<bool> cancelled = true;
  EXPECT_TRUE(
      absl::IsCancelled(session.Run({}, {.cancelled = &cancelled}).status()));
  EXPECT_TRUE(absl::IsDeadlineExceeded(
      session.Run({}, {.deadline = std::chrono::steady_clock::now()})
          .status()));
  EXPECT_TRUE(session.Run({}).ok());
}

}  // namespace
}  // namespace assay
