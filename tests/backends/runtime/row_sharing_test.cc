// Batches whose rows go to threads of their own.

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "backends/reference/reference_backend.h"
#include "backends/runtime/program.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/run_model.h"

namespace assay {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Runs on the reference's kernels, and notes the batches that they are bound
// to.
class NotingBackend final : public Backend {
 public:
  BackendKind kind() const override { return BackendKind::kCpu; }
  absl::Status Supports(const NodeView& node) const override {
    return reference_->Supports(node);
  }
  absl::StatusOr<std::unique_ptr<Kernel>> Compile(
      const NodeView& node) const override {
    return std::make_unique<NotingKernel>(*reference_->Compile(node), seen_);
  }
  // Since the last call.
  std::vector<int> Batches() const {
    std::vector<int> batches;
    const uint32_t seen = seen_.exchange(0);
    for (int rows = 0; rows < 32; ++rows) {
      if ((seen >> rows & 1) != 0) batches.push_back(rows);
    }
    return batches;
  }

 private:
  class NotingKernel final : public Kernel {
   public:
    NotingKernel(std::unique_ptr<Kernel> kernel, std::atomic<uint32_t>& seen)
        : kernel_(std::move(kernel)), seen_(seen) {}
    absl::StatusOr<std::unique_ptr<BoundKernel>> Bind(
        const Operands& operands) const override {
      seen_ |= 1U << operands.output().dims[0];
      return kernel_->Bind(operands);
    }

   private:
    std::unique_ptr<Kernel> kernel_;
    std::atomic<uint32_t>& seen_;
  };

  std::shared_ptr<const Backend> reference_ = MakeReferenceBackend();
  mutable std::atomic<uint32_t> seen_ = 0;
};

// 115,200 multiply-adds for each row. `y` takes 3,200 bytes of one.
constexpr char kConvolution[] = R"(input x float32[-1,10,10,16]
    const w float32[8,3,3,16] = random
    const b float32[8] = random
    y float32 = CONV_2D(x, w, b) Conv2d{stride_h: 1, stride_w: 1}
    output y)";

class RowSharingTest : public testing::Test {
 protected:
  void Load(const std::string& text, int threads, const Limits& limits = {}) {
    model_ = test::ModelFromText(text).value();
    session_ = std::make_unique<Session>(
        Program::Compile(model_, {backend_, MakeReferenceBackend()}, limits)
            .value(),
        threads);
  }

  // The batches that were newly planned for, in a run with the right results.
  std::vector<int> Run(const Extents& dims) {
    const std::vector inputs = {test::RandomArray(DataType::kFloat32, dims, 1)};
    const test::Outcome want = test::RunModel(model_, inputs).value();
    const auto got = test::RunOn(*session_, inputs);
    EXPECT_TRUE(got.ok()) << got.status();
    if (!got.ok()) return {};
    EXPECT_EQ(got->outputs[0].dims, want.outputs[0].dims);
    EXPECT_EQ(got->outputs[0].values, want.outputs[0].values);
    EXPECT_EQ(got->on(BackendKind::kCpu).operations, 1);
    EXPECT_EQ(got->on(BackendKind::kCpu).macs,
              want.on(BackendKind::kReference).macs);
    return backend_->Batches();
  }

  std::shared_ptr<NotingBackend> backend_ = std::make_shared<NotingBackend>();
  std::shared_ptr<const ValidatedModel> model_;
  std::unique_ptr<Session> session_;
};

TEST_F(RowSharingTest, SharesRowsThatDivideAboutEvenly) {
  Load(kConvolution, 3);
  EXPECT_THAT(Run({6, 10, 10, 16}), ElementsAre(2));
  EXPECT_THAT(Run({11, 10, 10, 16}), ElementsAre(3, 4));
  EXPECT_THAT(Run({7, 10, 10, 16}), ElementsAre(7));
  EXPECT_THAT(Run({1, 10, 10, 16}), ElementsAre(1));
  session_->SetSerial(true);
  EXPECT_THAT(Run({15, 10, 10, 16}), ElementsAre(15));
}

TEST_F(RowSharingTest, KeepsRowsTogetherThatDependOnEachOther) {
  Load(R"(input x float32[-1,5]
          const axis int32[1] = 0
          y float32 = REVERSE_V2(x, axis)
          output y)",
       2);
  EXPECT_THAT(Run({8, 5}), ElementsAre(8));
}

TEST_F(RowSharingTest, LearnsThatAModelHasTooLittleWork) {
  Load("input x float32[-1,5]\ny float32 = NEG(x)\noutput y", 2);
  EXPECT_THAT(Run({8, 5}), ElementsAre(4));
  EXPECT_THAT(Run({8, 5}), ElementsAre(8));
}

TEST_F(RowSharingTest, SharesHaveOneMemoryLimit) {
  Load(kConvolution, 2, {.max_memory_bytes = 50'000});
  const auto refused = test::RunOn(
      *session_, {test::RandomArray(DataType::kFloat32, {30, 10, 10, 16}, 1)});
  EXPECT_EQ(refused.status().code(), absl::StatusCode::kResourceExhausted);
  backend_->Batches();
  EXPECT_THAT(Run({4, 10, 10, 16}), ElementsAre(2));
  // Too much with a copy of the outputs, and not tried again.
  EXPECT_THAT(Run({10, 10, 10, 16}), ElementsAre(5, 10));
  EXPECT_THAT(Run({10, 10, 10, 16}), ElementsAre());
}

TEST_F(RowSharingTest, FaultInOneShareHasTheMessageOfTheWhole) {
  constexpr char kLookup[] = R"(input ids int32[-1,2]
      const table float32[3,4] = random
      y float32 = GATHER(table, ids)
      output y)";
  const test::Array ids = {DataType::kInt32, {4, 2}, {0, 1, 2, 0, 1, 2, 0, 9}};
  Load(kLookup, 2);
  const absl::Status shared = test::RunOn(*session_, {ids}).status();
  EXPECT_THAT(backend_->Batches(), ElementsAre(2, 4));
  EXPECT_THAT(std::string(shared.message()), HasSubstr("9"));
  Load(kLookup, 1);
  EXPECT_EQ(shared, test::RunOn(*session_, {ids}).status());
}

}  // namespace
}  // namespace assay
