#include "validator/ir/attributes/reduction.h"

#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "backends/cpu/bytes.h"
#include "backends/cpu/families.h"
#include "backends/cpu/reduction_passes.h"
#include "backends/cpu/simd/sums.h"
#include "backends/cpu/simd/unary.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/quantized_mean.h"

namespace assay::cpu {
namespace {

// Ascending, from 0 up, and each once.
std::vector<int64_t> ReducedAxes(const NodeView& node) {
  const std::vector<bool> reduced = ConstantReducedAxes(node);
  std::vector<int64_t> axes;
  for (int64_t axis = 0; axis < std::ssize(reduced); ++axis) {
    if (reduced[axis]) axes.push_back(axis);
  }
  return axes;
}

// Sums and means of 8-bit values, over axes that lie next to each other.
class ByteSumLayer {
 public:
  // The input as [outer, rows, width], whose rows are added up.
  struct Plan {
    int64_t outer;
    int64_t rows;
    int64_t width;
    Requantization requantization;
  };

  ByteSumLayer(const NodeView& node, Target target)
      : target_(target), axes_(ReducedAxes(node)) {}

  Plan MakePlan(const Operands& operands, int /*threads*/) const {
    const TensorView& input = operands.input(0);
    const std::span<const int64_t> dims = input.dims;
    Plan plan = {.outer = Product(dims.first(axes_.front())),
                 .rows = Product(dims.subspan(axes_.front(), axes_.size())),
                 .width = Product(dims.subspan(axes_.back() + 1))};
    const bool is_mean =
        operands.attrs<ReduceAttributes>().reduction == Reduction::kMean;
    const auto multiplier = reference::MeanMultiplier(
        input.scale(), operands.output().scale(), is_mean ? plan.rows : 1);
    plan.requantization = MakeRequantization(
        {&multiplier, 1}, RangeOf(operands.node().output(), Activation::kNone));
    return plan;
  }

  static size_t ScratchBytes(const Operands& operands) {
    return (operands.output().count() + kWraparound) * sizeof(int32_t);
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const TensorView& input = context.input(0);
    const TensorView& output = context.output();
    const ByteEncoding encoding = EncodingOf(context.node().input(0));
    const int64_t size = plan.rows * plan.width;
    RETURN_IF_ERROR(ForEachPart(
        context, plan.outer, kElementWork * size,
        [&](int64_t begin, int64_t count) {
          for (int64_t i = begin; i < begin + count; ++i) {
            SumByteRows(target_, encoding, input.as<const uint8_t>() + i * size,
                        plan.rows, plan.width,
                        context.scratch().as<int32_t>() + i * plan.width);
          }
        }));
    Requantize(target_, plan.requantization,
               {.sums = context.scratch().as<const int32_t>(),
                .rows = plan.outer,
                .width = plan.width,
                .output = output.as<uint8_t>(),
                .output_stride = plan.width});
    return absl::OkStatus();
  }

 private:
  Target target_;
  std::vector<int64_t> axes_;
};

absl::Status SupportsByteSum(const NodeView& node) {
  const Reduction reduction = node.attrs<ReduceAttributes>().reduction;
  const Tensor& input = node.input(0);
  if ((reduction != Reduction::kMean && reduction != Reduction::kSum) ||
      !IsPlainBytes(input) || !IsPlainBytes(node.output())) {
    return Decline("it lacks this reduction of %s", TypeName(input.dtype));
  }
  if (!node.input(1).is_constant() || input.shape.rank() == 0)
    return Decline("its axes are not known ahead");
  const std::vector<int64_t> axes = ReducedAxes(node);
  if (axes.empty() || axes.back() - axes.front() >= std::ssize(axes)) {
    return Decline("it takes only axes that lie next to each other");
  }
  return absl::OkStatus();
}

std::optional<Fold> FoldOf(Reduction reduction) {
  switch (reduction) {
    case Reduction::kSum:
    case Reduction::kMean:
      return Fold::kSum;
    case Reduction::kSumSquare:
    case Reduction::kL2:
      return Fold::kSumOfSquares;
    case Reduction::kMax:
      return Fold::kMax;
    case Reduction::kMin:
      return Fold::kMin;
    default:
      return std::nullopt;
  }
}

class FloatReduceLayer : public ReductionInPasses {
 public:
  FloatReduceLayer(const NodeView& node, Target target)
      : target_(target),
        attributes_(node.attrs<ReduceAttributes>()),
        fold_(*FoldOf(attributes_.reduction)) {}

  absl::Status Run(const Plan& passes, KernelContext& context) const {
    RETURN_IF_ERROR(RunPasses<float>(
        passes, context,
        [&](bool is_first, LineBlock lines, const float* from, float* to) {
          const bool has_squares = !is_first && fold_ == Fold::kSumOfSquares;
          FoldLines(target_, has_squares ? Fold::kSum : fold_, Start(), lines,
                    from, to);
        }));
    const std::span output = context.output().elements<float>();
    if (attributes_.reduction == Reduction::kMean) {
      const int64_t members = context.input(0).count() / std::ssize(output);
      for (float& sum : output) sum /= static_cast<float>(members);
    } else if (attributes_.reduction == Reduction::kL2) {
      MapFloats(target_, {UnaryFunction::kSqrt}, output.data(),
                std::ssize(output), output.data());
    }
    return absl::OkStatus();
  }

 private:
  float Start() const {
    using Limits = std::numeric_limits<float>;
    const float most = attributes_.precise ? Limits::infinity() : Limits::max();
    return fold_ == Fold::kMax ? -most : fold_ == Fold::kMin ? most : 0;
  }

  Target target_;
  ReduceAttributes attributes_;
  Fold fold_;
};

absl::Status SupportsFloatReduce(const NodeView& node) {
  if (node.input(0).dtype != DataType::kFloat32 ||
      !FoldOf(node.attrs<ReduceAttributes>().reduction))
    return Decline("it lacks this reduction of %s",
                   TypeName(node.input(0).dtype));
  return node.input(1).is_constant() ? absl::OkStatus()
                                     : Decline("its axes are not known ahead");
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kReduce, SupportsByteSum, Compile<ByteSumLayer>},
    {OpKind::kReduce, SupportsFloatReduce, Compile<FloatReduceLayer>},
};

}  // namespace

std::span<const KernelEntry> ReductionKernels() { return kKernels; }

}  // namespace assay::cpu
