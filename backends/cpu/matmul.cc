// Matrix products whose second operand is not one constant matrix.

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/bytes.h"
#include "backends/cpu/families.h"
#include "backends/cpu/stack_product.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/layer_parameters.h"
#include "base/saturating.h"
#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ir/attributes/matrix.h"

namespace assay::cpu {
namespace {

using enum IntegerLayerOperands::Operand;

class FloatMatMul {
 public:
  using Plan = StackProduct;

  FloatMatMul(const NodeView& /*node*/, Target target) : target_(target) {}

  Plan MakePlan(const Operands& operands, int threads) const {
    const auto& attrs = operands.attrs<MatMulAttributes>();
    return {target_,
            Word::kFloat,
            {operands.input(0).dims, attrs.transpose_a},
            {operands.input(1).dims, attrs.transpose_b},
            threads};
  }

  static absl::Status Run(const Plan& product, KernelContext& context) {
    return product.Run(context, context.input(0).data, context.input(1).data,
                       {context.output().data, product.columns()});
  }

 private:
  Target target_;
};

// Unset if the output is the sums.
std::optional<Requantization> RequantizationOf(const NodeView& node) {
  if (HasParameterOperands(node)) {
    if (!node.has_input(kOutputScale)) return std::nullopt;
    return RequantizationByOperands(node, /*channels=*/1);
  }
  return MakeRequantization(
      reference::RequantizationOf(node, /*channels=*/1).multipliers,
      RangeOf(node.output(), Activation::kNone));
}

ByteEncoding EncodingOfInput(const Operands& operands, int input) {
  return HasParameterOperands(operands.node())
             ? EncodingByOperands(operands, input)
             : EncodingOf(operands.node().input(input));
}

// An operand as pairs of int16 along the depth, which is its last axis or the
// one before.
class PairedOperand {
 public:
  PairedOperand(const Operands& operands, int input, bool ends_in_depth)
      : input_(input),
        ends_in_depth_(ends_in_depth),
        dims_(operands.input(input).dims) {
    int64_t& depth = dims_.end()[ends_in_depth ? -1 : -2];
    depth_ = std::exchange(depth, DivideUp(depth, 2));
  }

  const Extents& dims() const { return dims_; }
  // With room for what StackRows() writes past the end.
  int64_t bytes() const {
    return ByteSize(DataType::kInt32, Product(dims_)) + 4 * kMaxVectorBytes;
  }

  void Fill(Target target, const Operands& operands, std::byte* to) const {
    const TensorView& from = operands.input(input_);
    const ByteEncoding encoding = EncodingOfInput(operands, input_);
    const int64_t width = dims_.back();
    const int64_t rows = Product(dims_) / width;
    if (ends_in_depth_) {
      if (depth_ % 2 == 1) std::fill_n(to, bytes(), std::byte{0});
      return CopyRows(target, Word::kPair, encoding,
                      {.from = from.data,
                       .to = to,
                       .inner = {rows, depth_, width * kWordBytes},
                       .width = depth_});
    }
    const int64_t pairs = dims_.end()[-2];
    for (int64_t row = 0; row < rows; ++row) {
      const int64_t k = row % pairs * 2;
      const std::byte* first = from.data + (row / pairs * depth_ + k) * width;
      StackRows(target, Word::kPair, encoding,
                {.rows = {first, k + 1 < depth_ ? first + width : nullptr},
                 .count = 1,
                 .width = width},
                to + row * width * kWordBytes);
    }
  }

 private:
  int input_;
  bool ends_in_depth_;
  Extents dims_;
  int64_t depth_;
};

// As in the attention of a quantized transformer.
class ByteMatMul {
 public:
  struct Plan {
    PairedOperand a;
    PairedOperand b;
    StackProduct product;
  };

  ByteMatMul(const NodeView& node, Target target)
      : target_(target),
        attrs_(node.attrs<MatMulAttributes>()),
        requantization_(RequantizationOf(node)) {}

  size_t ScratchBytes(const Operands& operands) const {
    return SaturatingAdd(
        PairedOperand(operands, 0, !attrs_.transpose_a).bytes(),
        PairedOperand(operands, 1, attrs_.transpose_b).bytes());
  }

  Plan MakePlan(const Operands& operands, int threads) const {
    const PairedOperand a(operands, 0, !attrs_.transpose_a);
    const PairedOperand b(operands, 1, attrs_.transpose_b);
    return {a,
            b,
            {target_,
             Word::kPair,
             {a.dims(), attrs_.transpose_a},
             {b.dims(), attrs_.transpose_b},
             threads}};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const TensorView& output = context.output();
    if (context.input(0).count() == 0) {
      const ByteEncoding encoding =
          requantization_ ? requantization_->range.encoding : ByteEncoding();
      std::fill_n(output.data, output.byte_size(),
                  static_cast<std::byte>(encoding.zero_point ^ encoding.flip));
      return absl::OkStatus();
    }
    std::byte* a = context.scratch().data;
    std::byte* b = a + plan.a.bytes();
    plan.a.Fill(target_, context, a);
    plan.b.Fill(target_, context, b);
    return plan.product.Run(
        context, a, b,
        {.output = output.data,
         .stride = plan.product.columns(),
         .requantization = requantization_ ? &*requantization_ : nullptr});
  }

 private:
  Target target_;
  MatMulAttributes attrs_;
  std::optional<Requantization> requantization_;
};

absl::Status SupportsMatMul(const NodeView& node) {
  if (node.input(0).dtype == DataType::kFloat32 &&
      node.input(1).dtype == DataType::kFloat32)
    return absl::OkStatus();
  if (!IsPlainBytes(node.input(0)) || !IsPlainBytes(node.input(1)) ||
      !IsPlainBytes(node.output()) || node.attrs<MatMulAttributes>().any_rank)
    return Decline("it takes only float32, and 8 bits with scales");
  if (RequantizationOf(node)->method == Rescaling::kGeneral)
    return Decline("it takes only scales that shrink the sums");
  return absl::OkStatus();
}

absl::Status SupportsIntegerMatMul(const NodeView& node) {
  for (const int matrix : {kInput, kWeights}) {
    if (!kEightBitTypes.contains(node.input(matrix).dtype) ||
        node.input(matrix).shape.rank() < 2)
      return Decline("it takes only matrices of 8-bit integers");
  }
  const bool has_scales = node.has_input(kOutputScale);
  if (node.has_input(kBias) ||
      (has_scales && !kEightBitTypes.contains(node.output().dtype)))
    return Decline("it gives only sums or bytes, without a bias");
  for (int operand = kInputZeroPoint; operand <= kOutputZeroPoint; ++operand) {
    if (!node.has_input(operand)) continue;
    const Tensor& parameter = node.input(operand);
    if (!parameter.shape.ElementCount().is(1) ||
        BitWidth(parameter.dtype) == 16)
      return Decline(
          "it takes one float32 scale and one zero point for each matrix");
    if (operand >= kInputScale && !parameter.is_constant())
      return Decline("its scales are not constant");
  }
  return absl::OkStatus();
}

std::unique_ptr<Kernel> CompileMatMul(const NodeView& node, Target target) {
  return node.output().dtype == DataType::kFloat32
             ? Compile<FloatMatMul>(node, target)
             : Compile<ByteMatMul>(node, target);
}

}  // namespace

const KernelEntry kMatMulKernel = {OpKind::kMatMul, SupportsMatMul,
                                   CompileMatMul};
const KernelEntry kComputedIntegerMatMulKernel = {
    OpKind::kIntegerMatMul, SupportsIntegerMatMul, Compile<ByteMatMul>};

}  // namespace assay::cpu
