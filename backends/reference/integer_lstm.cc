// The two int8 forms of LSTM. A gate's sum is int16 in steps of 2^-12, and its
// result int16 in steps of 2^-15. Ratios of scales are rounded to float first.

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <cmath>
#include <vector>

#include "backends/reference/inverse_sqrt.h"
#include "backends/reference/quantized_math.h"
#include "backends/reference/quantized_result.h"
#include "backends/reference/recurrent.h"

namespace assay::reference {
namespace {

using Values = std::vector<int16_t>;

constexpr float kSumStep = 0x1p-12F;
constexpr float kGateStep = 0x1p-15F;

template <int IntegerBits>
int16_t FixedTanh(int16_t x) {
  return gemmlowp::tanh(gemmlowp::FixedPoint<int16_t, IntegerBits>::FromRaw(x))
      .raw();
}
// By the input's integer bits.
constexpr int16_t (*kFixedTanh[])(int16_t) = {
    FixedTanh<0>, FixedTanh<1>, FixedTanh<2>, FixedTanh<3>,
    FixedTanh<4>, FixedTanh<5>, FixedTanh<6>};

// Rounds toward 0.
int16_t ToInt16(float steps) {
  return static_cast<int16_t>(
      SaturateToRange(steps, RangeOf(DataType::kInt16)));
}

// A bound below one step is no bound.
template <typename T>
T Clip(T x, float bound, float scale) {
  const T steps = Saturate<T>(ToInt16(bound / scale));
  return steps > 0 ? std::clamp<T>(x, -steps, steps) : x;
}

// What the two forms share.
class IntegerLstm {
 public:
  explicit IntegerLstm(const Direction& operands)
      : operands_(operands),
        cells_(operands[lstm::kBias + lstm::kOutputGate].count()),
        outputs_(
            operands[lstm::kRecurrentWeights + lstm::kOutputGate].dims.back()),
        cell_exponent_(static_cast<int>(
            std::lround(std::log2(operands[lstm::kCellState].scale())))) {}
  virtual ~IntegerLstm() = default;

  absl::Status Run() {
    return operands_.Scan(
        operands_[lstm::kOutputState], outputs_,
        [&](int64_t batch, int64_t row) {
          input_ = Row<const int8_t>(operands_[lstm::kInput], row);
          state_ = Row<int8_t>(operands_[lstm::kOutputState], batch, outputs_);
          cell_ = Row<int16_t>(operands_[lstm::kCellState], batch, cells_);
          UpdateCell();
          UpdateState(Gate(lstm::kOutputGate));
        });
  }

 protected:
  virtual Values Gate(int gate) const = 0;
  virtual void UpdateState(const Values& output_gate) = 0;

  // Of `weights` with the input or the output state, in steps of `scale`.
  std::vector<int64_t> Product(int weights, int data, float scale,
                               const int32_t* bias = nullptr) const {
    const std::span<const int8_t> x = data == lstm::kInput ? input_ : state_;
    const Multiplier multiplier = ToMultiplier(operands_[weights].scale() *
                                               operands_[data].scale() / scale);
    std::vector<int64_t> products(cells_);
    for (int64_t i = 0; i < cells_; ++i) {
      const int32_t sum =
          Dot(Row<const int8_t>(operands_[weights], i), x,
              operands_[data].zero_point(), bias != nullptr ? bias[i] : 0);
      products[i] = Rescale(sum, multiplier);
    }
    return products;
  }

  // Null if it is absent.
  const int32_t* Bias(int slot) const {
    return operands_.has(slot) ? operands_[slot].as<const int32_t>() : nullptr;
  }

  // Sets the output state to the projection of `hidden`.
  void Project(const Values& hidden, float scale, int32_t zero_point,
               int32_t (*rescale)(int32_t, Multiplier)) {
    const TensorView& weights = operands_[lstm::kProjection];
    const TensorView& state = operands_[lstm::kOutputState];
    const Multiplier multiplier =
        ToMultiplier(weights.scale() * scale / state.scale());
    const int32_t* bias = Bias(lstm::kProjectionBias);
    for (int64_t i = 0; i < outputs_; ++i) {
      const int32_t sum = Dot(Row<const int8_t>(weights, i), std::span(hidden),
                              zero_point, bias != nullptr ? bias[i] : 0);
      state_[i] =
          Clip(Saturate<int8_t>(int64_t{rescale(sum, multiplier)} +
                                state.zero_point()),
               operands_.attrs().projection_clip, operands_.output().scale());
    }
  }

  const Direction& operands_;
  const int64_t cells_;
  const int64_t outputs_;
  const int cell_exponent_;
  // Of the current step.
  std::span<const int8_t> input_;
  std::span<int8_t> state_;
  std::span<int16_t> cell_;

 private:
  void UpdateCell() {
    const bool coupled = !operands_.has(lstm::kWeights + lstm::kInputGate);
    const Values forget = Gate(lstm::kForgetGate);
    const Values input = coupled ? Values() : Gate(lstm::kInputGate);
    const Values candidate = Gate(lstm::kCellGate);
    for (int64_t i = 0; i < cells_; ++i) {
      const int32_t admitted = coupled ? INT16_MAX - forget[i] : input[i];
      const int32_t value =
          RoundingShiftRight(forget[i] * cell_[i], 15) +
          RoundingShiftRight(admitted * candidate[i], 30 + cell_exponent_);
      cell_[i] = Clip(Saturate<int16_t>(value), operands_.attrs().cell_clip,
                      operands_[lstm::kCellState].scale());
    }
  }
};

// With 16-bit products, and fixed-point functions.
class WideLstm final : public IntegerLstm {
 public:
  using IntegerLstm::IntegerLstm;

 private:
  Values Gate(int gate) const override {
    const bool normalized = operands_.has(lstm::kNorm + gate);
    const float scale =
        normalized ? operands_.intermediate(gate).scale() : kSumStep;
    const auto from_input =
        Product(lstm::kWeights + gate, lstm::kInput, scale,
                normalized ? nullptr : Bias(lstm::kBias + gate));
    const auto from_state =
        Product(lstm::kRecurrentWeights + gate, lstm::kOutputState, scale);
    Values sums(cells_);
    for (int64_t i = 0; i < cells_; ++i)
      sums[i] =
          Saturate<int16_t>(Saturate<int16_t>(from_input[i]) + from_state[i]);
    if (gate != lstm::kCellGate && operands_.has(lstm::PeepholeSlot(gate)))
      AddPeephole(gate, scale, sums);
    if (normalized) Normalize(gate, sums);
    std::ranges::transform(
        sums, sums.begin(),
        gate == lstm::kCellGate ? FixedTanh<3> : FixedLogistic);
    return sums;
  }

  void AddPeephole(int gate, float scale, Values& sums) const {
    const TensorView& weights = operands_[lstm::PeepholeSlot(gate)];
    const Multiplier multiplier = ToMultiplier(static_cast<float>(
        std::ldexp(double{weights.scale()}, cell_exponent_) / scale));
    for (int64_t i = 0; i < cells_; ++i)
      sums[i] = Saturate<int16_t>(
          int64_t{sums[i]} +
          Rescale(weights.as<const int16_t>()[i] * cell_[i], multiplier));
  }

  // The mean and the standardized values have 10 more fractional bits.
  void Normalize(int gate, Values& sums) const {
    constexpr int64_t kOne = 1 << 10;
    const TensorView& gains = operands_[lstm::kNorm + gate];
    int64_t total = 0;
    int64_t squares = 0;
    for (const int64_t sum : sums) {
      total += sum;
      squares += sum * sum;
    }
    const int64_t mean = total * kOne / cells_;
    int64_t variance =
        (squares * (kOne * kOne / cells_) - mean * mean) / (kOne * kOne);
    if (variance < 1)
      variance = SaturateToRange(10000 * gains.scale(), {1, INT32_MAX});
    const Multiplier over_deviation =
        InverseSqrt(static_cast<int32_t>(variance));
    const Multiplier to_sum = Shifted(ToMultiplier(gains.scale()), 12);
    for (int64_t i = 0; i < cells_; ++i) {
      const int64_t standard =
          Rescale(static_cast<int32_t>(sums[i] * kOne - mean), over_deviation);
      const auto scaled =
          static_cast<int32_t>(standard * gains.as<const int16_t>()[i] +
                               Bias(lstm::kBias + gate)[i]);
      sums[i] =
          Saturate<int16_t>(Rescale(RoundingShiftRight(scaled, 10), to_sum));
    }
  }

  void UpdateState(const Values& output_gate) override {
    const Quantization& format =
        operands_.intermediate(lstm::kHiddenIntermediate);
    const Multiplier multiplier = ToMultiplier(
        static_cast<float>(double{kGateStep} / format.scale() * kGateStep));
    const bool projected = operands_.has(lstm::kProjection);
    // Before a projection, the zero point has the opposite sign.
    const int32_t zero_point =
        projected ? -format.zero_point() : format.zero_point();
    Values hidden(cells_);
    for (int64_t i = 0; i < cells_; ++i) {
      const int32_t product =
          output_gate[i] * kFixedTanh[15 + cell_exponent_](cell_[i]);
      hidden[i] =
          Saturate<int8_t>(int64_t{Rescale(product, multiplier)} + zero_point);
    }
    if (projected) return Project(hidden, format.scale(), zero_point, Rescale);
    std::ranges::copy(hidden, state_.begin());
  }
};

// With 8-bit products, and functions that are computed in float.
class NarrowLstm final : public IntegerLstm {
 public:
  using IntegerLstm::IntegerLstm;

 private:
  Values Gate(int gate) const override {
    std::vector<int64_t> totals(cells_);
    AddProduct(gate, lstm::kWeights, lstm::kInput, totals);
    // LiteRT's multiplier for this one product is as good as 0.
    if (gate != lstm::kOutputGate)
      AddProduct(gate, lstm::kRecurrentWeights, lstm::kOutputState, totals);
    Values sums(cells_);
    std::ranges::transform(totals, sums.begin(), Saturate<int16_t>);
    Normalize(gate, sums);
    for (int16_t& sum : sums) {
      const float real = static_cast<float>(sum) * kSumStep;
      sum =
          ToInt16((gate == lstm::kCellGate ? std::tanh(real) : Logistic(real)) /
                  kGateStep);
    }
    return sums;
  }

  void AddProduct(int gate, int weights, int data,
                  std::vector<int64_t>& totals) const {
    const int first = gate * lstm::kIntermediatesPerGate;
    const Quantization& format =
        operands_.intermediate(first + (data == lstm::kInput ? 1 : 2));
    const Multiplier to_sum =
        ToMultiplier(format.scale() / operands_.intermediate(first).scale());
    const std::vector<int64_t> products =
        Product(weights + gate, data, format.scale());
    const int32_t zero_point = Saturate<int8_t>(format.zero_point());
    for (int64_t i = 0; i < cells_; ++i)
      totals[i] += Rescale(
          Saturate<int8_t>(products[i] + zero_point) - zero_point, to_sum);
  }

  void Normalize(int gate, Values& sums) const {
    const TensorView& gains = operands_[lstm::kNorm + gate];
    const auto count = static_cast<float>(cells_);
    float total = 0;
    float squares = 0;
    for (const float sum : sums) {
      total += sum;
      squares += sum * sum;
    }
    const float mean = total / count;
    const float variance = squares / count - mean * mean;
    const float over_deviation =
        1 / std::sqrt(variance == 0 ? 1e-8F : variance);
    for (int64_t i = 0; i < cells_; ++i) {
      const float standard =
          (static_cast<float>(sums[i]) - mean) * over_deviation;
      const float real =
          standard * gains.as<const int16_t>()[i] * gains.scale() +
          static_cast<float>(Bias(lstm::kBias + gate)[i]) *
              (0x1p-10F * gains.scale());
      sums[i] = ToInt16(std::round(real / kSumStep));
    }
  }

  void UpdateState(const Values& output_gate) override {
    Values hidden(cells_);
    for (int64_t i = 0; i < cells_; ++i) {
      const int16_t squashed = ToInt16(
          std::tanh(static_cast<float>(cell_[i]) * kGateStep) / kGateStep);
      hidden[i] = static_cast<int16_t>(
          RoundingShiftRight(output_gate[i] * squashed, 15));
    }
    Project(hidden, kGateStep, 0, [](int32_t sum, Multiplier multiplier) {
      return RescaleWide(sum, multiplier);
    });
  }
};

}  // namespace

int16_t FixedLogistic(int16_t x) {
  return gemmlowp::logistic(gemmlowp::FixedPoint<int16_t, 3>::FromRaw(x)).raw();
}

int16_t FixedTanhOf(int integer_bits, int16_t x) {
  return kFixedTanh[integer_bits](x);
}

absl::Status RunIntegerLstm(const Direction& operands) {
  return operands.intermediate_count() == lstm::kWideIntermediates
             ? WideLstm(operands).Run()
             : NarrowLstm(operands).Run();
}

}  // namespace assay::reference
