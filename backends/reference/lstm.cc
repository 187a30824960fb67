// An LSTM on float data, with float or 8-bit weights.

#include <cmath>
#include <numeric>
#include <vector>

#include "backends/reference/recurrent.h"

namespace assay::reference {
namespace {

float Clip(float x, float bound) {
  return bound > 0 ? std::clamp(x, -bound, bound) : x;
}

// To mean 0 and variance 1.
void Standardize(std::span<float> values) {
  const auto count = static_cast<float>(values.size());
  const float mean =
      std::accumulate(values.begin(), values.end(), 0.0F) / count;
  float squares = 0;
  for (const float value : values) squares += (value - mean) * (value - mean);
  const float factor = 1 / std::sqrt(squares / count + 1e-8F);
  for (float& value : values) value = (value - mean) * factor;
}

class FloatLstm {
 public:
  explicit FloatLstm(const Direction& operands)
      : operands_(operands),
        options_(operands.attrs()),
        cells_(operands[lstm::kBias + lstm::kOutputGate].count()),
        outputs_(
            operands[lstm::kRecurrentWeights + lstm::kOutputGate].dims.back()) {
  }

  absl::Status Run() {
    return operands_.Scan(
        operands_[lstm::kOutputState], outputs_,
        [&](int64_t batch, int64_t row) {
          row_ = row;
          state_ = Row<float>(operands_[lstm::kOutputState], batch, outputs_);
          cell_ = Row<float>(operands_[lstm::kCellState], batch, cells_);
          UpdateCell();
          UpdateState();
        });
  }

 private:
  void Add(int weights, std::span<const float> x, std::span<float> sums) const {
    const TensorView& matrix = operands_[weights];
    if (matrix.rank() == 2)
      return AddProduct(matrix, x, options_.asymmetric_inputs, sums);
    for (int64_t i = 0; i < cells_; ++i)
      sums[i] += RealWeight(matrix, i) * x[i];
  }

  std::vector<float> Gate(int gate) const {
    const auto bias = operands_[lstm::kBias + gate].elements<const float>();
    const bool normalized = operands_.has(lstm::kNorm + gate);
    std::vector<float> sums(cells_);
    if (!normalized) std::ranges::copy(bias, sums.begin());
    Add(lstm::kWeights + gate, Row<const float>(operands_[lstm::kInput], row_),
        sums);
    if (operands_.has(lstm::kAuxInput))
      Add(lstm::kAuxWeights + gate,
          Row<const float>(operands_[lstm::kAuxInput], row_), sums);
    Add(lstm::kRecurrentWeights + gate, state_, sums);
    if (gate != lstm::kCellGate && operands_.has(lstm::PeepholeSlot(gate)))
      Add(lstm::PeepholeSlot(gate), cell_, sums);
    if (normalized) {
      Standardize(sums);
      const auto* gains = operands_[lstm::kNorm + gate].as<const float>();
      for (int64_t i = 0; i < cells_; ++i)
        sums[i] = sums[i] * gains[i] + bias[i];
    }
    for (float& sum : sums)
      sum = gate == lstm::kCellGate ? Activate(options_.activation, sum)
                                    : Logistic(sum);
    return sums;
  }

  void UpdateCell() {
    const bool coupled = !operands_.has(lstm::kWeights + lstm::kInputGate);
    const std::vector<float> forget = Gate(lstm::kForgetGate);
    const std::vector<float> input =
        coupled ? std::vector<float>() : Gate(lstm::kInputGate);
    const std::vector<float> candidate = Gate(lstm::kCellGate);
    for (int64_t i = 0; i < cells_; ++i) {
      const float admitted = coupled ? 1 - forget[i] : input[i];
      cell_[i] = Clip(forget[i] * cell_[i] + admitted * candidate[i],
                      options_.cell_clip);
    }
  }

  void UpdateState() {
    std::vector<float> hidden = Gate(lstm::kOutputGate);
    for (int64_t i = 0; i < cells_; ++i)
      hidden[i] *= Activate(options_.activation, cell_[i]);
    if (!operands_.has(lstm::kProjection)) {
      std::ranges::copy(hidden, state_.begin());
      return;
    }
    const bool biased = operands_.has(lstm::kProjectionBias);
    for (int64_t i = 0; i < outputs_; ++i)
      state_[i] =
          biased ? operands_[lstm::kProjectionBias].as<const float>()[i] : 0;
    Add(lstm::kProjection, hidden, state_);
    for (float& value : state_) value = Clip(value, options_.projection_clip);
  }

  const Direction& operands_;
  const RecurrentAttributes& options_;
  int64_t cells_;
  int64_t outputs_;
  // Of the current step.
  int64_t row_ = 0;
  std::span<float> state_;
  std::span<float> cell_;
};

}  // namespace

absl::Status RunLstm(KernelContext& context) {
  if (context.input(lstm::kInput).dtype == DataType::kInt8)
    return RunIntegerLstm(Direction(context, 0));
  for (int first = 0; first < context.input_count(); first += lstm::kSlotCount)
    RETURN_IF_ERROR(FloatLstm(Direction(context, first)).Run());
  return absl::OkStatus();
}

}  // namespace assay::reference
