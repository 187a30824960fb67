// Sums and means over axes that lie next to each other.

#include "validator/ir/attributes/reduction.h"

#include <span>
#include <vector>

#include "backends/cpu/bytes.h"
#include "backends/cpu/families.h"
#include "backends/cpu/simd/sums.h"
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

class SumLayer {
 public:
  // The input as [outer, rows, width], whose rows are added up.
  struct Plan {
    int64_t outer;
    int64_t rows;
    int64_t width;
    int64_t divisor;
    Requantization requantization;
  };

  SumLayer(const NodeView& node, Target target)
      : target_(target), axes_(ReducedAxes(node)) {}

  Plan MakePlan(const Operands& operands, int /*threads*/) const {
    const TensorView& input = operands.input(0);
    const std::span<const int64_t> dims = input.dims;
    Plan plan = {.outer = Product(dims.first(axes_.front())),
                 .rows = Product(dims.subspan(axes_.front(), axes_.size())),
                 .width = Product(dims.subspan(axes_.back() + 1))};
    plan.divisor =
        operands.attrs<ReduceAttributes>().reduction == Reduction::kMean
            ? plan.rows
            : 1;
    if (input.dtype != DataType::kFloat32) {
      const auto multiplier = reference::MeanMultiplier(
          input.scale(), operands.output().scale(), plan.divisor);
      plan.requantization = MakeRequantization(
          {&multiplier, 1},
          RangeOf(operands.node().output(), Activation::kNone));
    }
    return plan;
  }

  static size_t ScratchBytes(const Operands& operands) {
    const TensorView& output = operands.output();
    return output.dtype == DataType::kFloat32
               ? 0
               : (output.count() + kWraparound) * sizeof(int32_t);
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const TensorView& input = context.input(0);
    const TensorView& output = context.output();
    const bool is_float = input.dtype == DataType::kFloat32;
    const ByteEncoding encoding = EncodingOf(context.node().input(0));
    const int64_t size = plan.rows * plan.width;
    RETURN_IF_ERROR(ForEachPart(
        context, plan.outer, kElementWork * size,
        [&](int64_t begin, int64_t count) {
          for (int64_t i = begin; i < begin + count; ++i) {
            if (is_float) {
              SumFloatRows(target_, input.as<const float>() + i * size,
                           plan.rows, plan.width, plan.divisor,
                           output.as<float>() + i * plan.width);
            } else {
              SumByteRows(target_, encoding,
                          input.as<const uint8_t>() + i * size, plan.rows,
                          plan.width,
                          context.scratch().as<int32_t>() + i * plan.width);
            }
          }
        }));
    if (!is_float) {
      Requantize(target_, plan.requantization,
                 {.sums = context.scratch().as<const int32_t>(),
                  .rows = plan.outer,
                  .width = plan.width,
                  .output = output.as<uint8_t>(),
                  .output_stride = plan.width});
    }
    return absl::OkStatus();
  }

 private:
  Target target_;
  std::vector<int64_t> axes_;
};

absl::Status SupportsReduce(const NodeView& node) {
  const Reduction reduction = node.attrs<ReduceAttributes>().reduction;
  if (reduction != Reduction::kMean && reduction != Reduction::kSum)
    return Decline("it takes only sums and means");
  const Tensor& input = node.input(0);
  if (input.dtype != DataType::kFloat32 &&
      !(IsPlainBytes(input) && IsPlainBytes(node.output()))) {
    return Decline("it takes only float32 and 8 bits");
  }
  if (!node.input(1).is_constant() || input.shape.rank() == 0)
    return Decline("its axes are not known ahead");
  const std::vector<int64_t> axes = ReducedAxes(node);
  if (axes.empty() || axes.back() - axes.front() >= std::ssize(axes)) {
    return Decline("it takes only axes that lie next to each other");
  }
  return absl::OkStatus();
}

}  // namespace

const KernelEntry kReduceKernel = {OpKind::kReduce, SupportsReduce,
                                   Compile<SumLayer>};

}  // namespace assay::cpu
