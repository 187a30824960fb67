#include "backends/cpu/packed_filter.h"

#include <algorithm>
#include <type_traits>

#include "backends/cpu/tasks.h"

namespace assay::cpu {
namespace {

Word WordFor(Target target, const Weights& weights) {
  if (weights.is_float()) return Word::kFloat;
  // With any other zero point, a weight takes nine bits.
  const int32_t middle = weights.dtype == DataType::kUint8 ? 128 : 0;
  return target == Target::kAvx512Vnni && weights.zero_point == middle
             ? Word::kQuad
             : Word::kPair;
}

}  // namespace

PackedFilter::PackedFilter(Target target, const Weights& weights,
                           bool joins_taps, int32_t input_offset)
    : target_(target),
      word_(WordFor(target, weights)),
      filter_width_(weights.width),
      taps_per_run_(joins_taps ? weights.width : 1),
      runs_(weights.taps() / taps_per_run_),
      run_words_(DivideUp(
          taps_per_run_ * weights.channels * ElementBytes(word_), kWordBytes)),
      work_((runs_ * run_words_ + kElementWork) * weights.outputs) {
  const int64_t group_outputs = weights.outputs / weights.groups;
  const int64_t max_columns = MaxPanelColumns(target);
  int64_t bytes = 0;
  for (int64_t group = 0; group < weights.groups; ++group) {
    for (int64_t column = 0; column < group_outputs; column += max_columns) {
      const int64_t columns = std::min(max_columns, group_outputs - column);
      panels_.push_back(
          {.first_column = group * group_outputs + column,
           .columns = columns,
           .input_offset = group * weights.channels * ElementBytes(word_),
           .weights_offset = bytes});
      bytes +=
          (1 + runs_ * run_words_) * PanelWidth(target, columns) * kWordBytes;
    }
  }
  data_ = AlignedBytes(bytes);
  for (const Panel& panel : panels_) {
    const int64_t width = PanelWidth(target, panel.columns);
    switch (word_) {
      case Word::kFloat:
        Pack<float>(weights, panel, width, 0);
        break;
      case Word::kPair:
        Pack<int16_t>(weights, panel, width, 0);
        break;
      case Word::kQuad:
        Pack<int8_t>(weights, panel, width, input_offset);
        break;
    }
  }
}

template <typename Element>
void PackedFilter::Pack(const Weights& weights, const Panel& panel,
                        int64_t width, int32_t input_offset) {
  constexpr bool kIsFloat = std::is_same_v<Element, float>;
  constexpr int64_t kPerWord = kWordBytes / sizeof(Element);
  // Integer sums wrap.
  using Sum = std::conditional_t<kIsFloat, float, uint32_t>;
  std::byte* data = data_.as() + panel.weights_offset;
  for (int64_t column = 0; column < panel.columns; ++column) {
    const int64_t output = panel.first_column + column;
    Sum bias = weights.Bias<Sum>(output);
    for (int64_t tap = 0; tap < weights.taps(); ++tap) {
      Element* run =
          reinterpret_cast<Element*>(data) +
          ((1 + tap / taps_per_run_ * run_words_) * width + column) * kPerWord;
      const int64_t first = tap % taps_per_run_ * weights.channels;
      for (int64_t channel = 0; channel < weights.channels; ++channel) {
        const int64_t from = weights.Index(output, tap, channel);
        const int64_t k = first + channel;
        Element& packed = run[k / kPerWord * width * kPerWord + k % kPerWord];
        if constexpr (kIsFloat) {
          packed = weights.Float(from);
        } else {
          packed = static_cast<Element>(weights.Integer(from));
          bias -= packed * input_offset;
        }
      }
    }
    reinterpret_cast<Sum*>(data)[column] = bias;
  }
}

void PackedFilter::Multiply(std::span<const Panel> panels, const Input& input,
                            std::byte* sums, int64_t stride,
                            reference::FloatRange clamp) const {
  for (const Panel& panel : panels) {
    Gemm(target_, word_,
         {.input = input.data + panel.input_offset,
          .rows = input.rows,
          .runs = input.runs,
          .run_words = run_words_,
          .panel = data_.as() + panel.weights_offset,
          .columns = panel.columns,
          .output = sums + (panel.first_column - panels.front().first_column) *
                               kWordBytes,
          .output_stride = stride,
          .min = clamp.min,
          .max = clamp.max});
  }
}

std::vector<int64_t> PackedFilter::Runs(const Staging& staging) const {
  std::vector<int64_t> runs(runs_);
  for (int64_t run = 0; run < runs_; ++run) {
    const int64_t tap = run * taps_per_run_;
    runs[run] = staging.TapOffset(tap / filter_width_, tap % filter_width_);
  }
  return runs;
}

}  // namespace assay::cpu
