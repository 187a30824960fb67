#include "backends/cpu/simd/binary.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "backends/cpu/bytes.h"
#include "backends/cpu/families.h"
#include "backends/cpu/loops.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/quantized_binary.h"
#include "validator/ops/scaled_forms.h"

namespace assay::cpu {
namespace {

// Hands the two innermost loops of a broadcast to `combine`.
class BroadcastLayer {
 public:
  using Plan = LoopNest;

  BroadcastLayer(std::function<void(const BinaryRows&)> combine,
                 double element_work)
      : combine_(std::move(combine)), element_work_(element_work) {}

  static Plan MakePlan(const Operands& operands, int /*threads*/) {
    const Extents& dims = operands.output().dims;
    return {dims, StridesOf(operands.input(0).dims, dims.size()),
            StridesOf(operands.input(1).dims, dims.size()),
            /*kernel_loops=*/2};
  }

  absl::Status Run(const Plan& loops, KernelContext& context) const {
    const int64_t width = loops[0].count;
    const int64_t rows = loops[1].count;
    if (rows == 1) {
      return ForEachPart(context, width, element_work_,
                         [&](int64_t begin, int64_t size) {
                           Combine(loops, context, 0, 1, begin, size);
                         });
    }
    return ForEachPart(context, loops.outer_count() * rows,
                       element_work_ * width, [&](int64_t row, int64_t size) {
                         for (const int64_t end = row + size; row < end;
                              row += size) {
                           size = std::min(end - row, rows - row % rows);
                           Combine(loops, context, row, size, 0, width);
                         }
                       });
  }

 private:
  // `first_row` counts through all outer loops.
  void Combine(const LoopNest& loops, const Operands& operands,
               int64_t first_row, int64_t rows, int64_t column,
               int64_t width) const {
    const int64_t size = ByteSize(operands.output().dtype, 1);
    const LoopNest::Offsets start = loops.Start(first_row / loops[1].count);
    const int64_t row = first_row % loops[1].count;
    const auto input = [&](int i, int64_t offset, int64_t row_stride,
                           int64_t stride) {
      return BinaryRows::Input{
          .data = operands.input(i).data +
                  (offset + row * row_stride + column * stride) * size,
          .row_stride = row_stride,
          .repeats = stride == 0};
    };
    combine_({.a = input(0, start.a, loops[1].a_stride, loops[0].a_stride),
              .b = input(1, start.b, loops[1].b_stride, loops[0].b_stride),
              .output = operands.output().data +
                        (first_row * loops[0].count + column) * size,
              .rows = rows,
              .width = width});
  }

  std::function<void(const BinaryRows&)> combine_;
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

const KernelEntry kBinaryKernel = {OpKind::kBinary, SupportsBinary,
                                   CompileBinary};

}  // namespace assay::cpu
