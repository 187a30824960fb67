// The basic LSTM kernel: one matrix for all gates, and no optional parts.

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <cmath>
#include <numeric>

#include "backends/reference/copy.h"
#include "backends/reference/quantized_math.h"
#include "backends/reference/recurrent.h"

namespace assay::reference {
namespace {

using enum basic_lstm::Input;
using enum basic_lstm::Output;

enum Gate { kInputGate, kCellGate, kForgetGate, kOutputGate };

void FloatStep(const KernelContext& context, int64_t batch) {
  const auto sums = Row<float>(context.output(kSums), batch);
  std::ranges::copy(context.input(kBias).elements<const float>(), sums.begin());
  AddProduct(context.input(kWeights),
             Row<const float>(context.output(kJoined), batch),
             /*asymmetric=*/false, sums);

  const auto cell = Row<const float>(context.input(kCellState), batch);
  const auto new_cell = Row<float>(context.output(kNewCellState), batch);
  const auto output = Row<float>(context.output(kOutput), batch);
  for (size_t i = 0; i < cell.size(); ++i) {
    const auto sum = [&](Gate gate) { return sums[gate * cell.size() + i]; };
    new_cell[i] = Logistic(sum(kInputGate)) * std::tanh(sum(kCellGate)) +
                  Logistic(sum(kForgetGate)) * cell[i];
    output[i] = Logistic(sum(kOutputGate)) * std::tanh(new_cell[i]);
  }
}

void QuantizedStep(const KernelContext& context, int64_t batch) {
  using Sum = gemmlowp::FixedPoint<int16_t, 3>;
  using Cell = gemmlowp::FixedPoint<int16_t, 4>;
  constexpr int32_t kZeroPoint = 128;

  const TensorView& weights = context.input(kWeights);
  const TensorView& bias = context.input(kBias);
  const auto joined = Row<const uint8_t>(context.output(kJoined), batch);
  const int64_t offset =
      weights.zero_point() * std::accumulate(joined.begin(), joined.end(),
                                             -kZeroPoint * std::ssize(joined));
  const Multiplier to_sum =
      ToMultiplier(std::ldexp(double{bias.scale()}, Sum::kFractionalBits));
  const auto sums = Row<int16_t>(context.output(kSums), batch);
  for (size_t i = 0; i < sums.size(); ++i) {
    const int32_t product =
        Dot(Row<const uint8_t>(weights, i), joined, kZeroPoint,
            bias.as<const int32_t>()[i] - offset);
    sums[i] = Saturate<int16_t>(Rescale(product, to_sum));
  }

  const auto cell = Row<const int16_t>(context.input(kCellState), batch);
  const auto new_cell = Row<int16_t>(context.output(kNewCellState), batch);
  const auto output = Row<uint8_t>(context.output(kOutput), batch);
  for (size_t i = 0; i < cell.size(); ++i) {
    const auto sum = [&](Gate gate) {
      return Sum::FromRaw(sums[gate * cell.size() + i]);
    };
    const Cell value =
        SaturatingAdd(gemmlowp::Rescale<Cell::kIntegerBits>(
                          logistic(sum(kInputGate)) * tanh(sum(kCellGate))),
                      logistic(sum(kForgetGate)) * Cell::FromRaw(cell[i]));
    const auto result = logistic(sum(kOutputGate)) *
                        tanh(gemmlowp::Rescale<Sum::kIntegerBits>(value));
    new_cell[i] = value.raw();
    output[i] =
        Saturate<uint8_t>(RoundingShiftRight(result.raw(), 8) + kZeroPoint);
  }
}

void UpdateVariable(const KernelContext& context, int input, int output) {
  if (!context.node().input(input).is_variable()) return;
  CopyRun(context.output(output), 0, context.input(input), 0,
          context.input(input).count());
}

}  // namespace

absl::Status RunBasicLstm(KernelContext& context) {
  const TensorView& input = context.input(kInput);
  const int64_t features = input.dims[1];
  const int64_t cells = context.input(kOutputState).dims[1];
  const auto step = input.dtype == DataType::kUint8 ? QuantizedStep : FloatStep;
  for (int64_t batch = 0; batch < input.dims[0]; ++batch) {
    RETURN_IF_ERROR(context.CheckRunning());
    const int64_t start = batch * (features + cells);
    CopyRun(input, batch * features, context.output(kJoined), start, features);
    CopyRun(context.input(kOutputState), batch * cells, context.output(kJoined),
            start + features, cells);
    step(context, batch);
  }
  UpdateVariable(context, kOutputState, kOutput);
  UpdateVariable(context, kCellState, kNewCellState);
  return absl::OkStatus();
}

}  // namespace assay::reference
