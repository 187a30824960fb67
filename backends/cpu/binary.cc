#include "backends/cpu/simd/binary.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "backends/cpu/broadcast.h"
#include "backends/cpu/bytes.h"
#include "backends/cpu/families.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/quantized_binary.h"
#include "validator/ops/scaled_forms.h"

namespace assay::cpu {
namespace {

// Hands the two innermost loops of a broadcast to `combine`.
class BroadcastLayer {
 public:
  using Plan = Broadcast;

  BroadcastLayer(std::function<void(const ElementRows&)> combine,
                 double element_work)
      : combine_(std::move(combine)), element_work_(element_work) {}

  static Plan MakePlan(const Operands& operands, int /*threads*/) {
    return {operands.inputs(), operands.output()};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    return plan.Run(context, {context.input(0).data, context.input(1).data},
                    context.output().data, element_work_, combine_);
  }

 private:
  std::function<void(const ElementRows&)> combine_;
  double element_work_;
};

ByteArithmetic ByteArithmeticOf(const NodeView& node) {
  const auto& attrs = node.attrs<BinaryAttributes>();
  ByteArithmetic how = {.function = attrs.function,
                        .a = {EncodingOf(node.input(0))},
                        .b = {EncodingOf(node.input(1))},
                        .range = RangeOf(node.output(), attrs.activation)};
  if (attrs.function == BinaryFunction::kMul) {
    how.multiplier = reference::QuantizedProduct(node).multiplier;
    return how;
  }
  const reference::QuantizedSum sum(node);
  how.a = {how.a.encoding, sum.a.left_shift, sum.a.multiplier};
  how.b = {how.b.encoding, sum.b.left_shift, sum.b.multiplier};
  how.multiplier = sum.multiplier;
  return how;
}

absl::Status SupportsBinary(const NodeView& node) {
  if (node.input(0).dtype != DataType::kFloat32)
    return SupportsByteArithmetic(node);
  if (CanCombineFloats(node.attrs<BinaryAttributes>().function))
    return absl::OkStatus();
  return Decline("it lacks this function of float32");
}

std::unique_ptr<Kernel> CompileBinary(const NodeView& node, Target target) {
  if (node.input(0).dtype != DataType::kFloat32) {
    return MakeKernel(BroadcastLayer(
        std::bind_front(CombineBytes, target, ByteArithmeticOf(node)),
        2 * kElementWork));
  }
  const auto& attrs = node.attrs<BinaryAttributes>();
  return MakeKernel(BroadcastLayer(
      std::bind_front(CombineFloats, target, attrs.function,
                      reference::ActivationRange(attrs.activation)),
      kElementWork));
}

absl::Status SupportsScaled(const NodeView& node) {
  const BinaryFunction function = node.attrs<BinaryAttributes>().function;
  const DataType type = node.input(0).dtype;
  if (UsesScales(node) && function != BinaryFunction::kDiv &&
      !IsComparison(function) && node.input(1).dtype == type &&
      node.output().dtype == type)
    return absl::OkStatus();
  return Decline("it lacks this function of %s", TypeName(type));
}

std::unique_ptr<Kernel> CompileScaled(const NodeView& node, Target target) {
  const BinaryFunction function = node.attrs<BinaryAttributes>().function;
  const DataType type = node.output().dtype;
  const auto kernel = [&](auto... how) {
    return MakeKernel(BroadcastLayer(
        [=](const ElementRows& rows) {
          CombineScaled(target, type, how..., rows);
        },
        4 * kElementWork));
  };
  if (function == BinaryFunction::kMul || function == BinaryFunction::kPrelu)
    return kernel(reference::QuantizedProduct(node),
                  function == BinaryFunction::kPrelu);
  return kernel(reference::QuantizedSum(node));
}

}  // namespace

absl::Status SupportsByteArithmetic(const NodeView& node) {
  using enum BinaryFunction;
  const BinaryFunction function = node.attrs<BinaryAttributes>().function;
  if ((function == kAdd || function == kSub || function == kMul) &&
      UsesScales(node) && IsPlainBytes(node.input(0)) &&
      IsPlainBytes(node.input(1)) && IsPlainBytes(node.output())) {
    return absl::OkStatus();
  }
  return Decline("it lacks this function of %s", TypeName(node.input(0).dtype));
}

std::span<const KernelEntry> BinaryKernels() {
  static constexpr KernelEntry kKernels[] = {
      {OpKind::kBinary, SupportsBinary, CompileBinary},
      {OpKind::kBinary, SupportsScaled, CompileScaled}};
  return kKernels;
}

}  // namespace assay::cpu
