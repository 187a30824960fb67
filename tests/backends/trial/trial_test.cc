#include "backends/trial/trial.h"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <utility>

#include "backends/cpu/cpu_backend.h"
#include "backends/reference/reference_backend.h"
#include "backends/trial/trial_report.h"
#include "tests/support/run_model.h"

namespace assay {
namespace {

using ::testing::HasSubstr;

// Spoils the first result of a kernel that has run.
using Defect = std::function<void(const TensorView& result)>;
using Selector = std::function<bool(const NodeView& node)>;

class WrongBoundKernel final : public BoundKernel {
 public:
  WrongBoundKernel(std::unique_ptr<BoundKernel> right, Defect defect)
      : right_(std::move(right)), defect_(std::move(defect)) {}

  size_t scratch_bytes() const override { return right_->scratch_bytes(); }
  absl::Status Run(KernelContext& context) override {
    RETURN_IF_ERROR(right_->Run(context));
    defect_(context.output());
    return absl::OkStatus();
  }

 private:
  std::unique_ptr<BoundKernel> right_;
  Defect defect_;
};

class WrongKernel final : public Kernel {
 public:
  WrongKernel(std::unique_ptr<Kernel> right, Defect defect)
      : right_(std::move(right)), defect_(std::move(defect)) {}

  absl::StatusOr<std::unique_ptr<BoundKernel>> Bind(
      const Operands& operands) const override {
    ASSIGN_OR_RETURN(auto bound, right_->Bind(operands));
    return std::make_unique<WrongBoundKernel>(std::move(bound), defect_);
  }

 private:
  std::unique_ptr<Kernel> right_;
  Defect defect_;
};

// `right`, but for a defect in the nodes that `selects` picks.
class WrongBackend final : public Backend {
 public:
  WrongBackend(std::shared_ptr<const Backend> right, Selector selects,
               Defect defect)
      : right_(std::move(right)),
        selects_(std::move(selects)),
        defect_(std::move(defect)) {}

  BackendKind kind() const override { return BackendKind::kCpu; }
  absl::Status Supports(const NodeView& node) const override {
    return right_->Supports(node);
  }
  absl::StatusOr<std::unique_ptr<Kernel>> Compile(
      const NodeView& node) const override {
    ASSIGN_OR_RETURN(auto kernel, right_->Compile(node));
    if (!selects_(node)) return kernel;
    return std::make_unique<WrongKernel>(std::move(kernel), defect_);
  }

 private:
  std::shared_ptr<const Backend> right_;
  Selector selects_;
  Defect defect_;
};

Selector Operator(int index) {
  return
      [=](const NodeView& node) { return node.node().origin.index == index; };
}

Defect Scale(float factor) {
  return [=](const TensorView& result) {
    for (float& element : result.elements<float>()) element *= factor;
  };
}

// The report of a trial of the model in `text`, with the wrong backend as
// "cpu".
v1::Report TryWrong(
    const std::string& text, Selector selects, Defect defect,
    std::shared_ptr<const Backend> right = MakeReferenceBackend()) {
  const auto model = test::ModelFromText(text);
  EXPECT_TRUE(model.ok()) << model.status();
  const Request nothing;
  Trial trial = *Trial::Prepare(**model, nothing, 0, {});
  const auto wrong = std::make_shared<WrongBackend>(
      std::move(right), std::move(selects), std::move(defect));
  const DeviceInfo cpu = {.id = "cpu"};
  v1::Report report;
  const auto run = [&](BackendKind kind, const DeviceInfo& /*device*/) {
    BackendChain chain = {MakeReferenceBackend()};
    if (kind == BackendKind::kCpu) chain.insert(chain.begin(), wrong);
    return trial.Run(chain);
  };
  EXPECT_TRUE(AddTrials({&cpu, 1}, run, report).ok());
  return report;
}

void ExpectDivergenceAt(const v1::Report& report, int index) {
  const v1::Trial& trial = report.trials(1);
  ASSERT_EQ(trial.outcome(), v1::Trial::DIVERGES) << trial.DebugString();
  EXPECT_TRUE(trial.first_divergence().has_operator_());
  EXPECT_EQ(trial.first_divergence().operator_(), index) << trial.message();
  EXPECT_EQ(report.findings(0).rule(), "trial/divergence");
  EXPECT_EQ(report.findings(0).location().operator_(), index);
  EXPECT_FALSE(PassesTrials(report));
}

constexpr char kResidual[] = R"(
    input x float32[1,8,8,4]
    const w float32[4,3,3,4] = random
    const b float32[4] = random
    a float32 = CONV_2D(x, w, b) Conv2d{padding: 0, stride_w: 1, stride_h: 1}
    c float32 = ABS(a)
    d float32 = SIN(c)
    e float32 = MUL(d, a) Mul{}
    f float32 = NEG(e)
    g float32 = ADD(f, x) Add{}
    h float32 = COS(g)
    output h)";

TEST(TrialTest, FindsEachOperatorThatIsOffByAThousandth) {
  for (int index = 0; index < 7; ++index) {
    SCOPED_TRACE(index);
    ExpectDivergenceAt(TryWrong(kResidual, Operator(index), Scale(1.001F)),
                       index);
  }
}

TEST(TrialTest, FindsTheFirstOfTwoWrongOperators) {
  const auto both = [](const NodeView& node) {
    return Operator(2)(node) || Operator(5)(node);
  };
  ExpectDivergenceAt(TryWrong(kResidual, both, Scale(2)), 2);
}

TEST(TrialTest, FindsOneWrongElementOfATunedConvolution) {
  const v1::Report report = TryWrong(
      kResidual,
      [](const NodeView& node) { return node.node().origin.type == "CONV_2D"; },
      [](const TensorView& result) { result.elements<float>().back() += 1; },
      MakeCpuBackend());
  ExpectDivergenceAt(report, 0);
  EXPECT_EQ(report.trials(1).first_divergence().operator_type(), "CONV_2D");
  const v1::TrialOutput& output = report.trials(1).outputs(0);
  EXPECT_GT(output.max_difference(), output.tolerance());
}

TEST(TrialTest, FindsAKernelThatIsWrongOnlyAfterItsProducer) {
  const auto fused = [](const NodeView& node) {
    const std::vector<TensorId>& inputs = node.subgraph().inputs;
    return Operator(4)(node) &&
           std::ranges::count(inputs, node.node().inputs[0]) == 0;
  };
  const v1::Report report = TryWrong(kResidual, fused, Scale(2));
  ExpectDivergenceAt(report, 4);
  EXPECT_THAT(report.trials(1).message(), HasSubstr("together with"));
}

TEST(TrialTest, FindsAKernelThatYieldsNan) {
  const v1::Report report = TryWrong(kResidual, Operator(3), Scale(NAN));
  ExpectDivergenceAt(report, 3);
  EXPECT_EQ(report.trials(1).outputs(0).nan_count(), 256);
  EXPECT_EQ(report.findings(1).rule(), "trial/non-finite");
}

TEST(TrialTest, FindsAnIntegerKernelThatIsOneStepOff) {
  const v1::Report report = TryWrong(
      R"(input x int8[64] q(0.5,0)
         a int8 q(1,0) = ADD(x, x) Add{}
         b int8 q(1,0) = SUB(a, x) Sub{}
         output b)",
      Operator(1), [](const TensorView& result) { *result.as<int8_t>() ^= 1; });
  ExpectDivergenceAt(report, 1);
}

TEST(TrialTest, BlamesTheKernelWhoseIndexAnotherRefuses) {
  const v1::Report report = TryWrong(
      R"(input x float32[2,5]
         const axis int32[] = 1
         const table float32[5,3] = random
         best int32 = ARG_MAX(x, axis) ArgMax{type: 2}
         y float32 = GATHER(table, best) Gather{axis: 0}
         output y)",
      Operator(0), [](const TensorView& result) { *result.as<int32_t>() = 9; });
  ExpectDivergenceAt(report, 0);
}

// Rounding in operator 0 moves some elements across a step of FLOOR.
constexpr char kSteps[] = R"(
    input x float32[1000]
    const k float32[] = 3000
    a float32 = MUL(x, k) Mul{}
    b float32 = FLOOR(a)
    c float32 = SIN(b)
    d float32 = NEG(c)
    output d)";

TEST(TrialTest, PassesRoundingThatALaterOperatorAmplifies) {
  const v1::Report report = TryWrong(kSteps, Operator(0), Scale(1.00002F));
  const v1::Trial& trial = report.trials(1);
  EXPECT_EQ(trial.outcome(), v1::Trial::AGREES) << trial.DebugString();
  EXPECT_GT(trial.outputs(0).max_difference(), 0.5);
  EXPECT_THAT(trial.message(), HasSubstr("operator 1 (FLOOR)"));
  EXPECT_TRUE(report.findings().empty());
}

TEST(TrialTest, FindsAWrongOperatorBehindAmplifiedRounding) {
  const auto both = [](const NodeView& node) {
    return Operator(0)(node) || Operator(3)(node);
  };
  const auto defect = [](const TensorView& result) {
    const bool is_last = std::ranges::max(result.elements<float>()) <= 1;
    Scale(is_last ? 1.01F : 1.00002F)(result);
  };
  ExpectDivergenceAt(TryWrong(kSteps, both, defect), 3);
}

TEST(TrialTest, ReportsAFaultThatDoesNotComeAgain) {
  int runs = 0;
  const v1::Report report = TryWrong(
      kResidual,
      [&](const NodeView& node) { return Operator(6)(node) && runs++ == 0; },
      Scale(2));
  EXPECT_EQ(report.trials(1).outcome(), v1::Trial::DIVERGES);
  EXPECT_FALSE(report.trials(1).first_divergence().has_operator_());
}

}  // namespace
}  // namespace assay
