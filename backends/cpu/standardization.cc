#include "validator/ir/attributes/standardization.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "backends/cpu/families.h"
#include "backends/cpu/lines.h"
#include "backends/cpu/memory.h"
#include "backends/cpu/operand_values.h"
#include "backends/cpu/simd/elements.h"
#include "backends/cpu/simd/unary.h"
#include "backends/cpu/tasks.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/temporary_memory.h"
#include "backends/thread_pool.h"
#include "validator/ir/attributes/normalization.h"
#include "validator/ir/elements.h"

namespace assay::cpu {
namespace {

enum Input : uint8_t { kInput, kScale, kBias, kMean, kVariance };

// Null if it is absent.
const float* FloatsOf(const Operands& operands, int input) {
  return operands.has_input(input) ? operands.input(input).as<const float>()
                                   : nullptr;
}

absl::Status SupportsFloats(const NodeView& node) {
  if (node.output_count() > 1) return Decline("it gives no statistics");
  bool floats = node.output().dtype == DataType::kFloat32;
  for (int i = 0; i < node.input_count(); ++i)
    floats &= !node.has_input(i) || node.input(i).dtype == DataType::kFloat32;
  return floats ? absl::OkStatus() : Decline("it takes only float32");
}

// Whether an operand has one element for each of a group, and no other axes.
bool SpansGroup(const Shape& operand, const Shape& input, int axis) {
  if (!operand.is_static()) return false;
  const Dim count = operand.ElementCount();
  if (axis == -1 && operand.rank() > 0 && !count.is(1))
    return count == operand.dims().back();
  if (!input.has_rank()) return false;
  const auto group =
      std::span(input.dims()).subspan(AxisFromFront(axis, input.rank()));
  return operand.rank() <= std::ssize(group) && count == Product(group);
}

absl::Status SupportsLayerNorm(const NodeView& node) {
  for (const int input : {kScale, kBias}) {
    if (node.has_input(input) &&
        !SpansGroup(node.input(input).shape, node.input(kInput).shape,
                    node.attrs<LayerNormAttributes>().axis)) {
      return Decline("it takes no scale or bias that broadcasts");
    }
  }
  return SupportsFloats(node);
}

std::unique_ptr<Kernel> CompileLayerNorm(const NodeView& node, Target target) {
  return MakePlainKernel([=, attributes = node.attrs<LayerNormAttributes>()](
                             KernelContext& context) {
    const LineBlock rows =
        LinesAlong(context.output().dims, attributes.axis, /*to_last=*/true);
    const RowNorm norm = {attributes.epsilon, attributes.centered,
                          FloatsOf(context, kScale), FloatsOf(context, kBias)};
    return ForEachPart(
        context, rows.outer, 2 * kElementWork * rows.length,
        [&](int64_t first, int64_t count) {
          NormalizeRows(target, norm, count, rows.length,
                        FloatsOf(context, kInput) + first * rows.length,
                        context.output().as<float>() + first * rows.length);
        });
  });
}

// `group` counts through all samples.
void NormalizeGroup(Target target, const Operands& operands, LineBlock channels,
                    int64_t groups, int64_t group) {
  const int64_t members = channels.length / groups;
  const int64_t start = group * members * channels.inner;
  const float* input = FloatsOf(operands, kInput) + start;
  const auto [mean, variance] =
      MomentsOf(target, /*centered=*/true, input, members * channels.inner);
  const float gain =
      1 / std::sqrt(variance + operands.attrs<GroupNormAttributes>().epsilon);
  for (int64_t member = 0; member < members; ++member) {
    const auto parameter = [&](int operand) {
      const int64_t channel = group % groups * members + member;
      return FloatsOf(
          operands,
          operand)[channel * operands.input(operand).count() / channels.length];
    };
    const int64_t offset = member * channels.inner;
    Standardize(target, mean, gain * parameter(kScale), parameter(kBias),
                input + offset, channels.inner,
                operands.output().as<float>() + start + offset);
  }
}

std::unique_ptr<Kernel> CompileGroupNorm(const NodeView& node, Target target) {
  return MakePlainKernel([=, stated = node.attrs<GroupNormAttributes>().groups](
                             KernelContext& context) {
    const LineBlock channels = LinesAlong(context.output().dims, 1);
    const int64_t groups = stated == 0 ? channels.length : stated;
    return ForEachPart(
        context, channels.outer * groups,
        2 * kElementWork * channels.length / groups * channels.inner,
        [&](int64_t first, int64_t count) {
          for (int64_t group = first; group < first + count; ++group)
            NormalizeGroup(target, context, channels, groups, group);
        });
  });
}

class BatchNormLayer {
 public:
  using Plan = LineBlock;

  BatchNormLayer(const NodeView& node, Target target)
      : target_(target),
        gains_(node.input(kScale).shape.ElementCount().value()) {
    const float epsilon = node.attrs<BatchNormAttributes>().epsilon;
    for (size_t c = 0; c < gains_.size(); ++c) {
      const auto at = [&](int input) {
        return LoadUnaligned<float>(node.input(input).data.data(), c);
      };
      gains_[c] = static_cast<float>(
          at(kScale) / std::sqrt(double{at(kVariance)} + epsilon));
    }
  }

  Plan MakePlan(const Operands& operands, int /*threads*/) const {
    const TensorView& output = operands.output();
    return {output.dims[0], std::ssize(gains_),
            output.count() / output.dims[0] / std::ssize(gains_)};
  }

  absl::Status Run(const Plan& channels, KernelContext& context) const {
    const float* input = FloatsOf(context, kInput);
    const float* means = FloatsOf(context, kMean);
    const float* biases = FloatsOf(context, kBias);
    float* output = context.output().as<float>();
    if (channels.inner == 1) {
      return ForEachPart(
          context, channels.outer, kElementWork * channels.length,
          [&](int64_t first, int64_t count) {
            StandardizeColumns(target_, means, gains_.data(), biases, count,
                               channels.length, input + first * channels.length,
                               output + first * channels.length);
          });
    }
    return ForEachPart(
        context, channels.outer * channels.length,
        kElementWork * channels.inner, [&](int64_t first, int64_t count) {
          for (int64_t plane = first; plane < first + count; ++plane) {
            const int64_t c = plane % channels.length;
            Standardize(target_, means[c], gains_[c], biases[c],
                        input + plane * channels.inner, channels.inner,
                        output + plane * channels.inner);
          }
        });
  }

 private:
  Target target_;
  std::vector<float> gains_;
};

absl::Status SupportsBatchNorm(const NodeView& node) {
  if (node.attrs<BatchNormAttributes>().training ||
      !node.input(kScale).is_constant() || !node.input(kVariance).is_constant())
    return Decline("it takes only a constant scale and variance");
  return SupportsFloats(node);
}

// Pads the squares of each block with zeros, so that every sum has all terms.
class LocalResponseLayer {
 public:
  struct Plan {
    OperandValues values;
    LineBlock lines;
    int64_t tile_bytes;
  };

  LocalResponseLayer(const NodeView& node, Target target)
      : target_(target),
        attributes_(node.attrs<LocalResponseNormAttributes>()),
        terms_(2 * attributes_.radius + (attributes_.even ? 2 : 1)),
        add_(BinaryLoop(target, BinaryFunction::kAdd, DataType::kFloat32)),
        multiply_(
            BinaryLoop(target, BinaryFunction::kMul, DataType::kFloat32)) {}

  absl::StatusOr<Plan> MakePlan(KernelContext& context) const {
    const LineBlock lines = LinesAlong(context.output().dims, attributes_.axis);
    const int64_t bytes =
        ByteSize(DataType::kFloat32, (lines.length + terms_) * lines.inner);
    RETURN_IF_ERROR(
        reference::ChargeTemporary(context, bytes * context.threads().size()));
    return Plan{.lines = lines, .tile_bytes = bytes};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const int64_t size = plan.lines.length * plan.lines.inner;
    return ForEachPart(
        context, plan.lines.outer, 8 * kElementWork * size,
        [&](int64_t first, int64_t count) {
          auto* squares = reinterpret_cast<float*>(TileMemory(plan.tile_bytes));
          std::fill_n(squares, size + terms_ * plan.lines.inner, 0);
          for (int64_t block = first; block < first + count; ++block)
            Normalize(FloatsOf(context, kInput) + block * size, size,
                      plan.lines.inner, squares,
                      context.output().as<float>() + block * size);
        });
  }

 private:
  void Normalize(const float* input, int64_t size, int64_t stride,
                 float* squares, float* output) const {
    const auto combine = [&](ElementLoop loop, const float* a, const float* b) {
      const std::byte* inputs[] = {reinterpret_cast<const std::byte*>(a),
                                   reinterpret_cast<const std::byte*>(b)};
      loop(inputs, size, reinterpret_cast<std::byte*>(output));
    };
    MapFloats(target_, {UnaryFunction::kSquare}, input, size,
              squares + attributes_.radius * stride);
    for (int64_t term = 1; term < terms_; ++term)
      combine(add_, term == 1 ? squares : output, squares + term * stride);
    float* bases = squares + attributes_.radius * stride;
    Standardize(target_, 0, attributes_.alpha, attributes_.bias, output, size,
                bases);
    RaiseFloats(target_, -attributes_.beta, bases, size, bases);
    combine(multiply_, input, bases);
  }

  Target target_;
  LocalResponseNormAttributes attributes_;
  int64_t terms_;
  ElementLoop add_;
  ElementLoop multiply_;
};

absl::Status SupportsLocalResponse(const NodeView& node) {
  constexpr int64_t kMostRadius = 16;
  const int64_t radius = node.attrs<LocalResponseNormAttributes>().radius;
  if (radius < 1 || radius > kMostRadius)
    return Decline("it takes only a radius from 1 to %d", kMostRadius);
  return SupportsFloats(node);
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kLocalResponseNorm, SupportsLocalResponse,
     Compile<Replanned<LocalResponseLayer>>},
    {OpKind::kLayerNorm, SupportsLayerNorm, CompileLayerNorm},
    {OpKind::kGroupNorm, SupportsFloats, CompileGroupNorm},
    {OpKind::kBatchNorm, SupportsBatchNorm, Compile<BatchNormLayer>},
};

}  // namespace

std::span<const KernelEntry> StandardizationKernels() { return kKernels; }

}  // namespace assay::cpu
