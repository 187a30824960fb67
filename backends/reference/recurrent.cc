#include "backends/reference/recurrent.h"

#include <cmath>
#include <numeric>
#include <vector>

#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "backends/reference/hybrid.h"
#include "backends/reference/quantized_math.h"

namespace assay::reference {
namespace {

absl::Status RunRnnDirection(const Direction& operands) {
  const RecurrentAttributes& options = operands.attrs();
  std::vector<float> sums(operands[rnn::kBias].count());
  return operands.Scan(
      operands[rnn::kState], std::ssize(sums), [&](int64_t batch, int64_t row) {
        const auto state = Row<float>(operands[rnn::kState], batch);
        std::ranges::copy(operands[rnn::kBias].elements<const float>(),
                          sums.begin());
        AddProduct(operands[rnn::kWeights],
                   Row<const float>(operands[rnn::kInput], row),
                   options.asymmetric_inputs, sums);
        if (operands.has(rnn::kAuxInput)) {
          AddProduct(operands[rnn::kAuxWeights],
                     Row<const float>(operands[rnn::kAuxInput], row),
                     options.asymmetric_inputs, sums);
        }
        AddProduct(operands[rnn::kRecurrentWeights], state,
                   options.asymmetric_inputs, sums);
        for (size_t i = 0; i < sums.size(); ++i)
          state[i] = Activate(options.activation, sums[i]);
      });
}

absl::Status RunRnn(KernelContext& context) {
  for (int first = 0; first < context.input_count(); first += rnn::kSlotCount)
    RETURN_IF_ERROR(RunRnnDirection(Direction(context, first)));
  return absl::OkStatus();
}

// Drops the oldest of a filter's responses for `latest`, and gives them all.
template <typename T>
std::span<T> Remember(const KernelContext& context, int64_t batch,
                      int64_t filter, T latest) {
  const Extents& dims = context.input(svdf::kTimeWeights).dims;
  const auto memory =
      Row<T>(context.input(svdf::kState), batch * dims[0] + filter, dims[1]);
  *std::shift_left(memory.begin(), memory.end(), 1) = latest;
  return memory;
}

void FloatSvdfStep(const KernelContext& context, int64_t batch) {
  const auto& options = context.attrs<SvdfAttributes>();
  const TensorView& time_weights = context.input(svdf::kTimeWeights);
  std::vector<float> responses(time_weights.dims[0]);
  AddProduct(context.input(svdf::kFeatureWeights),
             Row<const float>(context.input(svdf::kInput), batch),
             options.asymmetric_inputs, responses);
  const auto output = Row<float>(context.output(), batch);
  for (int64_t unit = 0; unit < std::ssize(output); ++unit) {
    float sum = context.has_input(svdf::kBias)
                    ? context.input(svdf::kBias).as<const float>()[unit]
                    : 0;
    for (int64_t filter = unit * options.rank;
         filter < (unit + 1) * options.rank; ++filter) {
      const auto memory = Remember(context, batch, filter, responses[filter]);
      for (size_t i = 0; i < memory.size(); ++i)
        sum += RealWeight(time_weights, filter * memory.size() + i) * memory[i];
    }
    output[unit] = Activate(options.activation, sum);
  }
}

void IntegerSvdfStep(const KernelContext& context, int64_t batch) {
  const int64_t rank = context.attrs<SvdfAttributes>().rank;
  const TensorView& input = context.input(svdf::kInput);
  const TensorView& feature_weights = context.input(svdf::kFeatureWeights);
  const TensorView& time_weights = context.input(svdf::kTimeWeights);
  const double state_scale = context.input(svdf::kState).scale();
  const Multiplier to_state = ToMultiplier(
      double{input.scale()} * feature_weights.scale() / state_scale);
  const Multiplier to_output = ToMultiplier(state_scale * time_weights.scale() /
                                            context.output().scale());
  const auto output = Row<int8_t>(context.output(), batch);
  for (int64_t unit = 0; unit < std::ssize(output); ++unit) {
    int32_t sum = context.has_input(svdf::kBias)
                      ? context.input(svdf::kBias).as<const int32_t>()[unit]
                      : 0;
    for (int64_t filter = unit * rank; filter < (unit + 1) * rank; ++filter) {
      const int32_t response =
          Dot(Row<const int8_t>(feature_weights, filter),
              Row<const int8_t>(input, batch), input.zero_point());
      const auto memory =
          Remember(context, batch, filter,
                   Saturate<int16_t>(Rescale(response, to_state)));
      sum = Dot(Row<const int16_t>(time_weights, filter), memory, 0, sum);
    }
    output[unit] = Saturate<int8_t>(int64_t{Rescale(sum, to_output)} +
                                    context.output().zero_point());
  }
}

absl::Status RunSvdf(KernelContext& context) {
  const auto step = context.output().dtype == DataType::kInt8 ? IntegerSvdfStep
                                                              : FloatSvdfStep;
  for (int64_t batch = 0; batch < context.output().dims[0]; ++batch) {
    RETURN_IF_ERROR(context.CheckRunning());
    step(context, batch);
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kLstm, RunLstm},
    {OpKind::kBidirectionalLstm, RunLstm},
    {OpKind::kBasicLstm, RunBasicLstm},
    {OpKind::kRnn, RunRnn},
    {OpKind::kBidirectionalRnn, RunRnn},
    {OpKind::kSvdf, RunSvdf},
};

}  // namespace

absl::Status Direction::Scan(
    const TensorView& state, int64_t width,
    absl::FunctionRef<void(int64_t batch, int64_t row)> step) const {
  const Extents& dims = (*this)[0].dims;
  const bool time_major = attrs().layout == SequenceLayout::kTimeMajor;
  const int64_t batches = dims[time_major ? 1 : 0];
  const int64_t steps = dims.size() == 2 ? 1 : dims[time_major ? 0 : 1];
  const bool backward = first_ > 0;
  const TensorView& output = this->output();
  const int64_t column = backward ? output.dims.back() - width : 0;
  for (int64_t i = 0; i < steps; ++i) {
    const int64_t time = backward ? steps - 1 - i : i;
    for (int64_t batch = 0; batch < batches; ++batch) {
      RETURN_IF_ERROR(context_.CheckRunning());
      const int64_t row =
          time_major ? time * batches + batch : batch * steps + time;
      step(batch, row);
      CopyRun(state, batch * width, output, row * output.dims.back() + column,
              width);
    }
  }
  return absl::OkStatus();
}

void AddProduct(const TensorView& weights, std::span<const float> x,
                bool asymmetric, std::span<float> sums) {
  if (weights.dtype == DataType::kFloat32) {
    for (size_t i = 0; i < sums.size(); ++i)
      sums[i] += std::inner_product(x.begin(), x.end(),
                                    Row<const float>(weights, i).begin(), 0.0F);
    return;
  }
  std::vector<int8_t> stored(x.size());
  const RowQuantization row = QuantizeRow(x, asymmetric, stored);
  const float scale = weights.scale() * row.scale;
  for (size_t i = 0; i < sums.size(); ++i)
    sums[i] += static_cast<float>(Dot(Row<const int8_t>(weights, i),
                                      std::span(stored), row.zero_point)) *
               scale;
}

float RealWeight(const TensorView& weights, int64_t index) {
  if (weights.dtype == DataType::kFloat32)
    return weights.as<const float>()[index];
  return weights.scale() *
         static_cast<float>(weights.as<const int8_t>()[index]);
}

float Activate(Activation activation, float x) {
  if (activation == Activation::kTanh) return std::tanh(x);
  if (activation == Activation::kSignBit) return std::signbit(x) ? 1 : 0;
  const FloatRange range = ActivationRange(activation);
  return std::clamp(x, range.min, range.max);
}

std::span<const KernelEntry> RecurrentKernels() { return kKernels; }

}  // namespace assay::reference
