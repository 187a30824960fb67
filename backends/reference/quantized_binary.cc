#include "backends/reference/quantized_binary.h"

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "validator/ir/attributes/elementwise.h"
#include "validator/ops/scaled_forms.h"

namespace assay::reference {
namespace {

QuantizedResult ResultOf(const NodeView& node) {
  return QuantizedResult(node.output(),
                         node.attrs<BinaryAttributes>().activation);
}

bool Is(const NodeView& node, BinaryFunction function) {
  return node.attrs<BinaryAttributes>().function == function;
}

// Exact but for the one rounding of the shift.
AlignedInput ShiftedInput(int right_shift) {
  return {.zero_point = 0,
          .left_shift = 1,
          .multiplier = Shifted(ToMultiplier(0.5), -right_shift)};
}

}  // namespace

AlignedInput ComparedInput(const Quantization& quantization) {
  return {.zero_point = quantization.zero_point(),
          .left_shift = 8,
          .multiplier = ToMultiplier(quantization.scale())};
}

QuantizedSum::QuantizedSum(const NodeView& node)
    : subtracts(!Is(node, BinaryFunction::kAdd)),
      squares(Is(node, BinaryFunction::kSquaredDifference)),
      result(ResultOf(node)) {
  if (const auto shifts = PowerOfTwoShifts(node)) {
    a = ShiftedInput((*shifts)[0]);
    b = ShiftedInput((*shifts)[1]);
    multiplier = ToMultiplier(1);
    return;
  }
  // As many fraction bits as leave room for the result in 32.
  const int sum_bits = node.input(0).dtype == DataType::kInt16 ? 15 : 20;
  const int bits = squares ? 7 : sum_bits;
  const Quantization& first = node.input(0).quantization;
  const Quantization& second = node.input(1).quantization;
  const double common = 2.0 * std::max(first.scale(), second.scale());
  a = {first.zero_point(), bits, ToMultiplier(first.scale() / common)};
  b = {second.zero_point(), bits, ToMultiplier(second.scale() / common)};
  const double step = std::ldexp(common, -bits);
  multiplier = ToMultiplier((squares ? step * step : step) /
                            node.output().quantization.scale());
}

QuantizedProduct::QuantizedProduct(const NodeView& node)
    : a_zero_point(node.input(0).quantization.zero_point()),
      b_zero_point(node.input(1).quantization.zero_point()),
      result(ResultOf(node)) {
  // In float, as in TFLite 2.19.
  const float a = node.input(0).quantization.scale();
  const float b = node.input(1).quantization.scale();
  const float output = node.output().quantization.scale();
  a_alone = ToMultiplier(a / output);
  multiplier = ToMultiplier(Is(node, BinaryFunction::kDiv) ? a / (b * output)
                                                           : a * b / output);
  // A product of int16 fractions is rounded to 15 bits, and then to 7.
  if (node.output().dtype != node.input(0).dtype) multiplier = {1 << 16, -8};
}

int32_t QuantizedProduct::Divide(int32_t a, int32_t b) const {
  const int32_t dividend =
      b > b_zero_point ? a - a_zero_point : a_zero_point - a;
  const uint32_t divisor = std::abs(b - b_zero_point);
  // divisor = (1 + fraction) * 2^exponent
  const int exponent = std::bit_width(divisor) - 1;
  const auto fraction = gemmlowp::FixedPoint<int32_t, 0>::FromRaw(
      (divisor << (31 - exponent)) & INT32_MAX);
  const int32_t reciprocal =
      gemmlowp::one_over_one_plus_x_for_x_in_0_1(fraction).raw();
  const int headroom = __builtin_clrsb(dividend);
  const int32_t quotient = DoublingHighMul(dividend << headroom, reciprocal);
  const int shift = -exponent - headroom;
  // A quotient that would have to grow is past any 16-bit result already.
  return result(Rescale(
      quotient, Shifted(multiplier, std::min(shift, -multiplier.shift))));
}

}  // namespace assay::reference
