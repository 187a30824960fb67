#include "backends/cpu/packed_filter.h"

#include <algorithm>
#include <type_traits>

#include "backends/cpu/byte_words.h"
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
      sizes_(weights.sizes()),
      taps_per_run_(joins_taps ? weights.width : 1),
      runs_(weights.taps() / taps_per_run_),
      run_words_(
          DivideUp(taps_per_run_ * weights.channels, ElementsInWord(word_))),
      has_whole_words_(weights.channels % ElementsInWord(word_) == 0),
      has_dense_columns_(word_ == Word::kFloat &&
                         SuitsDotProducts(target,
                                          weights.outputs / weights.groups,
                                          runs_, run_words_)),
      full_columns_(MaxPanelColumns(target)),
      work_((runs_ * run_words_ + kElementWork) * weights.outputs) {
  const int64_t group_outputs = weights.outputs / weights.groups;
  const int64_t group_bytes = weights.channels * ElementBytes(word_);
  int64_t bytes = 0;
  for (int64_t group = 0; group < weights.groups; ++group) {
    for (int64_t column = 0; column < group_outputs; column += full_columns_) {
      const int64_t columns = std::min(full_columns_, group_outputs - column);
      panels_.push_back(
          {.first_column = group * group_outputs + column,
           .columns = columns,
           .width = has_dense_columns_ ? columns : PanelWidth(target, columns),
           .input_offset =
               group % (weights.groups / weights.passes) * group_bytes,
           .weights_offset = bytes});
      bytes += (1 + runs_ * run_words_) * panels_.back().width * kWordBytes;
    }
  }
  data_ =
      weights.is_constant ? AlignedBytes::Lasting(bytes) : AlignedBytes(bytes);
  std::vector<Spill> spills;
  for (Panel& panel : panels_) {
    switch (word_) {
      case Word::kFloat:
        Pack<float>(weights, panel, 0);
        break;
      case Word::kPair:
        Pack<int16_t>(weights, panel, 0);
        break;
      case Word::kQuad:
        if (target == Target::kAvx512Vnni) {
          Pack<int8_t>(weights, panel, traits.input_offset);
          break;
        }
        panel.spills[0] = spills.size();
        for (const int vector : {0, 1}) {
          PackWithSpills(weights, panel, vector * kSpillColumns,
                         traits.input_offset, spills);
          panel.spills[vector + 1] = spills.size();
        }
        break;
    }
  }
  if (spills.empty()) return;
  spills_ = AlignedBytes::Lasting(std::ssize(spills) * int64_t{sizeof(Spill)});
  std::ranges::copy(spills, spills_.as<Spill>());
}

template <typename Put>
void PackedFilter::ForEachWeight(const Weights& weights, int64_t output,
                                 const Put& put) const {
  for (int64_t tap = 0; tap < weights.taps(); ++tap) {
    const int64_t run = tap / taps_per_run_;
    const int64_t first = tap % taps_per_run_ * weights.channels;
    for (int64_t channel = 0; channel < weights.channels; ++channel)
      put(run, first + channel, weights.Index(output, tap, channel));
  }
}

void PackedFilter::PackWithSpills(const Weights& weights, const Panel& panel,
                                  int64_t first, int32_t input_offset,
                                  std::vector<Spill>& spills) {
  if (first >= panel.columns) return;
  auto* data =
      reinterpret_cast<int32_t*>(data_.as() + panel.weights_offset) + first;
  const int64_t run_size = run_words_ * kWordBytes;
  std::vector<WeightLanes> lanes(runs_ * run_size);
  for (int64_t i = 0; i < std::min(kSpillColumns, panel.columns - first); ++i) {
    const int64_t output = panel.first_column + first + i;
    const int32_t zero_point = weights.ZeroPoint(output);
    auto bias = weights.Bias<uint32_t>(output);
    ForEachWeight(weights, output, [&](int64_t run, int64_t k, int64_t from) {
      const int32_t weight = weights.Stored(from) - zero_point;
      lanes[run * run_size + k][i] = static_cast<int16_t>(weight);
      bias -= weight * input_offset;
    });
    data[i] = static_cast<int32_t>(bias);
  }
  for (int32_t run = 0; run < runs_; ++run)
    TakeOutSpills({&lanes[run * run_size], static_cast<size_t>(run_size)}, run,
                  spills);
  for (int64_t word = 0; word < runs_ * run_words_; ++word) {
    std::ranges::copy(AsQuads(&lanes[word * kWordBytes]),
                      data + (1 + word) * panel.width);
  }
}

template <typename Element>
void PackedFilter::Pack(const Weights& weights, const Panel& panel,
                        int32_t input_offset) {
  constexpr bool kIsFloat = std::is_same_v<Element, float>;
  constexpr int64_t kPerWord = kWordBytes / sizeof(Element);
  // Integer sums wrap.
  using Sum = std::conditional_t<kIsFloat, float, uint32_t>;
  const int64_t word_stride = has_dense_columns_ ? 1 : panel.width;
  const int64_t column_stride = has_dense_columns_ ? 1 + runs_ * run_words_ : 1;
  std::byte* data = data_.as() + panel.weights_offset;
  for (int64_t column = 0; column < panel.columns; ++column) {
    const int64_t output = panel.first_column + column;
    const int32_t zero_point = weights.ZeroPoint(output);
    Sum bias = weights.Bias<Sum>(output);
    ForEachWeight(weights, output, [&](int64_t run, int64_t k, int64_t from) {
      const int64_t word = (1 + run * run_words_ + k / kPerWord) * word_stride +
                           column * column_stride;
      Element& packed =
          reinterpret_cast<Element*>(data)[word * kPerWord + k % kPerWord];
      if constexpr (kIsFloat) {
        packed = weights.Float(from);
      } else {
        packed = static_cast<Element>(weights.Stored(from) - zero_point);
        bias -= packed * input_offset;
      }
    });
    reinterpret_cast<Sum*>(data)[column * column_stride] = bias;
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
  const int64_t run_bytes = run_words_ * next.width * kWordBytes;
  return InHalves(
      {data_.as() + next.weights_offset + input.first_run * run_bytes,
       input.runs.size() * run_bytes});
}

void PackedFilter::Multiply(std::span<const Panel> panels, const Input& input,
                            const SumStore& store) const {
  const auto task_of = [&](const Panel& panel, Upcoming upcoming) {
    const std::byte* data = data_.as() + panel.weights_offset;
    const auto spills_of = [&](int vector) {
      return std::span(spills_.as<const Spill>() + panel.spills[vector],
                       spills_.as<const Spill>() + panel.spills[vector + 1]);
    };
    return GemmTask{
        .input = input.data + panel.input_offset,
        .rows = input.rows,
        .runs = input.runs,
        .run_words = run_words_,
        .columns = panel.columns,
        .biases = input.adds_biases ? data : nullptr,
        .weights = data + (1 + input.first_run * run_words_) *
                              (has_dense_columns_ ? 1 : panel.width) *
                              kWordBytes,
        .weights_stride =
            has_dense_columns_ ? 1 + runs_ * run_words_ : panel.width,
        .spills = {spills_of(0), spills_of(1)},
        .upcoming = upcoming,
        .store =
            store.From(0, panel.first_column - panels.front().first_column)};
  };
  std::span<const Panel> rest = panels;
  constexpr size_t kTogether = std::tuple_size_v<RowTasks>;
  while (input.rows.size() == 1 && rest.size() >= kTogether &&
         std::ranges::count(rest.first(kTogether), full_columns_,
                            &Panel::columns) == kTogether) {
    GemmsOfOneRow(target_, word_,
                  {task_of(rest[0], {}), task_of(rest[1], {}),
                   task_of(rest[2], {}), task_of(rest[3], {})});
    rest = rest.subspan(kTogether);
  }
  for (const Panel& panel : rest) {
    const GemmTask task = task_of(panel, UpcomingFor(panel, panels, input));
    has_dense_columns_ ? DotProducts(target_, task)
                       : Gemm(target_, word_, task);
  }
}

std::vector<int64_t> PackedFilter::Runs(const Staging& staging) const {
  std::vector<int64_t> runs(runs_);
  for (int64_t run = 0; run < runs_; ++run) {
    const int64_t tap = run * taps_per_run_;
    const int64_t row = tap / sizes_[kX];
    runs[run] =
        staging.TapOffset(row / sizes_[kY], row % sizes_[kY], tap % sizes_[kX]);
  }
  return runs;
}

}  // namespace assay::cpu
