#include "backends/cpu/packed_filter.h"

#include <algorithm>
#include <type_traits>

#include "backends/cpu/tasks.h"

namespace assay::cpu {

ByteSpan PartsOf(const TensorView& tensor, int64_t first, int64_t count,
                 int64_t total) {
  const auto size = static_cast<int64_t>(tensor.byte_size());
  const double part_bytes =
      static_cast<double>(size) / static_cast<double>(total);
  const auto offset = [&](int64_t part) {
    return std::min(size, static_cast<int64_t>(part * part_bytes));
  };
  const int64_t begin = offset(first);
  return {tensor.data + begin,
          static_cast<size_t>(offset(first + count) - begin)};
}

PackedFilter::PackedFilter(Target target, const Weights& weights,
                           const Arithmetic::Traits& traits, bool joins_taps)
    : target_(target),
      word_(traits.word),
      filter_width_(weights.width),
      taps_per_run_(joins_taps ? weights.width : 1),
      runs_(weights.taps() / taps_per_run_),
      run_words_(
          DivideUp(taps_per_run_ * weights.channels, ElementsInWord(word_))),
      has_whole_words_(weights.channels % ElementsInWord(word_) == 0),
      has_dense_columns_(word_ == Word::kFloat &&
                         SuitsDotProducts(target,
                                          weights.outputs / weights.groups,
                                          runs_, run_words_)),
      work_((runs_ * run_words_ + kElementWork) * weights.outputs) {
  const int64_t group_outputs = weights.outputs / weights.groups;
  const int64_t max_columns = has_dense_columns_ ? 1 : MaxPanelColumns(target);
  const int64_t group_bytes = weights.channels * ElementBytes(word_);
  int64_t bytes = 0;
  for (int64_t group = 0; group < weights.groups; ++group) {
    for (int64_t column = 0; column < group_outputs; column += max_columns) {
      const int64_t columns = std::min(max_columns, group_outputs - column);
      panels_.push_back(
          {.first_column = group * group_outputs + column,
           .columns = columns,
           .width = has_dense_columns_ ? 1 : PanelWidth(target, columns),
           .input_offset =
               group % (weights.groups / weights.passes) * group_bytes,
           .weights_offset = bytes});
      bytes += (1 + runs_ * run_words_) * panels_.back().width * kWordBytes;
    }
  }
  data_ = AlignedBytes::Lasting(bytes);
  for (const Panel& panel : panels_) {
    switch (word_) {
      case Word::kFloat:
        Pack<float>(weights, panel, 0);
        break;
      case Word::kPair:
        Pack<int16_t>(weights, panel, 0);
        break;
      case Word::kQuad:
        Pack<int8_t>(weights, panel, traits.input_offset);
        break;
    }
  }
}

template <typename Element>
void PackedFilter::Pack(const Weights& weights, const Panel& panel,
                        int32_t input_offset) {
  constexpr bool kIsFloat = std::is_same_v<Element, float>;
  constexpr int64_t kPerWord = kWordBytes / sizeof(Element);
  // Integer sums wrap.
  using Sum = std::conditional_t<kIsFloat, float, uint32_t>;
  const int64_t width = panel.width;
  std::byte* data = data_.as() + panel.weights_offset;
  for (int64_t column = 0; column < panel.columns; ++column) {
    const int64_t output = panel.first_column + column;
    const int32_t zero_point = weights.ZeroPoint(output);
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
          packed = static_cast<Element>(weights.Stored(from) - zero_point);
          bias -= packed * input_offset;
        }
      }
    }
    reinterpret_cast<Sum*>(data)[column] = bias;
  }
}

Upcoming PackedFilter::UpcomingFor(const Panel& panel,
                                   std::span<const Panel> panels,
                                   const Input& input) const {
  if (!input.upcoming[0].empty()) {
    const auto share_of = [&](ByteSpan all) {
      const size_t size = all.size() / panels.size();
      return all.subspan((&panel - panels.data()) * size, size);
    };
    return {share_of(input.upcoming[0]), share_of(input.upcoming[1])};
  }
  if (&panel == &panels_.back()) return {};
  const Panel& next = (&panel)[1];
  return InHalves(
      {data_.as() + next.weights_offset,
       static_cast<size_t>(runs_ * run_words_ * next.width * kWordBytes)});
}

void PackedFilter::Multiply(std::span<const Panel> panels, const Input& input,
                            const SumStore& store) const {
  for (const Panel& panel : panels) {
    const std::byte* data = data_.as() + panel.weights_offset;
    const GemmTask task = {
        .input = input.data + panel.input_offset,
        .rows = input.rows,
        .runs = input.runs,
        .run_words = run_words_,
        .columns = panel.columns,
        .biases = data,
        .weights = data + panel.width * kWordBytes,
        .weights_stride = panel.width,
        .upcoming = UpcomingFor(panel, panels, input),
        .store =
            store.From(0, panel.first_column - panels.front().first_column)};
    has_dense_columns_ ? DotProducts(target_, task)
                       : Gemm(target_, word_, task);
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
