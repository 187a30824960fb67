#include "validator/ir/attributes/attention.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "backends/reference/families.h"
#include "backends/reference/lines.h"
#include "backends/reference/softmax.h"
#include "backends/reference/strided_walk.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "validator/ops/value_range.h"

namespace assay::reference {
namespace {

using enum AttentionAttributes::Input;
using enum AttentionAttributes::Output;
using enum AttentionAttributes::Masking;
using Rotary = RotaryEmbeddingAttributes;

constexpr double kMinusInfinity = -std::numeric_limits<double>::infinity();

// One head's vector for one token.
struct Place {
  int64_t sample;
  int64_t head;
  int64_t token;
};

// A tensor of heads, as rows of `size` elements.
struct Heads {
  Heads(const TensorView& tensor, int32_t stated)
      : tensor(tensor),
        count(tensor.rank() == 4 ? tensor.dims[1] : stated),
        length(tensor.dims[tensor.rank() - 2]),
        size(tensor.dims.back() / (tensor.rank() == 4 ? 1 : stated)) {}

  int64_t rows() const { return tensor.dims[0] * count * length; }
  // The `index`-th in the order of rank 4.
  Place At(int64_t index) const {
    return {index / length / count, index / length % count, index % length};
  }
  int64_t Row(const Place& at) const {
    return tensor.rank() == 4
               ? (at.sample * count + at.head) * length + at.token
               : (at.sample * length + at.token) * count + at.head;
  }
  void Read(const Place& at, std::span<double> values) const {
    Lines{size, 1}.Read(tensor, Row(at), values);
  }
  void Write(std::span<const double> values, const Place& at) const {
    Lines{size, 1}.Write(values, tensor, Row(at));
  }

  const TensorView& tensor;
  int64_t count;
  int64_t length;
  int64_t size;
};

// Keys or values: the past ones, if any, then the new ones.
class History {
 public:
  History(const Operands& operands, int input, int past_input)
      : new_(operands.input(input),
             operands.attrs<AttentionAttributes>().key_heads) {
    if (operands.has_input(past_input))
      past_.emplace(operands.input(past_input), 0);
  }

  int64_t heads() const { return new_.count; }
  int64_t size() const { return new_.size; }
  int64_t past_length() const { return past_ ? past_->length : 0; }
  int64_t length() const { return past_length() + new_.length; }

  void Read(Place at, std::span<double> values) const {
    if (at.token < past_length()) return past_->Read(at, values);
    at.token -= past_length();
    new_.Read(at, values);
  }

  void CopyTo(const TensorView& output) const {
    if (output.count() == 0) return;
    const Heads present(output, 0);
    std::vector<double> values(size());
    for (int64_t i = 0; i < present.rows(); ++i) {
      Read(present.At(i), values);
      present.Write(values, present.At(i));
    }
  }

 private:
  Heads new_;
  std::optional<Heads> past_;
};

// Answers the queries one by one, in the order of the scores' rows.
class Attention {
 public:
  explicit Attention(KernelContext& context)
      : context_(context),
        attributes_(context.attrs<AttentionAttributes>()),
        queries_(context.input(kQuery), attributes_.query_heads),
        keys_(context, kKey, kPastKey),
        values_(context, kValue, kPastValue) {}

  absl::Status Run() {
    if (context_.has_input(kKeyCounts)) {
      const TensorView& counts = context_.input(kKeyCounts);
      RETURN_IF_ERROR(CheckValues(context_.node(), kKeyCounts, counts.data,
                                  counts.count(),
                                  {"count of keys", keys_.length()}));
    }
    RETURN_IF_ERROR(ChargeTemporary(
        context_, (keys_.length() + 2 * (keys_.size() + values_.size())) *
                      sizeof(double)));
    if (context_.output_count() > kPresentKey)
      keys_.CopyTo(context_.output(kPresentKey));
    if (context_.output_count() > kPresentValue)
      values_.CopyTo(context_.output(kPresentValue));
    if (context_.has_input(kMask)) StartMask();
    scores_.resize(keys_.length());
    for (row_ = 0; row_ < queries_.rows(); ++row_) {
      RETURN_IF_ERROR(context_.CheckRunning());
      Answer(queries_.At(row_));
    }
    return absl::OkStatus();
  }

 private:
  void StartMask() {
    const Extents& dims = context_.input(kMask).dims;
    mask_length_ =
        attributes_.short_mask && !dims.empty() ? dims.back() : keys_.length();
    mask_ = StridedWalk::Broadcasting(
        dims, {queries_.tensor.dims[0], queries_.count, queries_.length,
               mask_length_});
  }

  void Answer(const Place& query) {
    const bool caps_first = attributes_.masking == kExclude;
    Score(query);
    Show(0);
    caps_first ? Cap() : Mask(query);
    Show(1);
    caps_first ? Mask(query) : Cap();
    Show(2);
    if (std::ranges::count(scores_, kMinusInfinity) == keys_.length()) {
      std::ranges::fill(
          scores_, caps_first ? 0 : 1 / static_cast<double>(keys_.length()));
    } else {
      ApplySoftmax(scores_);
    }
    Show(3);
    MixValues(query);
  }

  // Of the key or the value at `token` that serves `query`.
  Place Serving(const Place& query, int64_t token) const {
    return {query.sample, query.head / (queries_.count / keys_.heads()), token};
  }

  void Score(const Place& at) {
    const double scale = attributes_.scale
                             ? *attributes_.scale
                             : 1 / std::sqrt(static_cast<double>(keys_.size()));
    std::vector<double> query(keys_.size());
    std::vector<double> key(keys_.size());
    queries_.Read(at, query);
    for (int64_t token = 0; token < keys_.length(); ++token) {
      keys_.Read(Serving(at, token), key);
      scores_[token] = scale * std::inner_product(query.begin(), query.end(),
                                                  key.begin(), 0.0);
    }
  }

  void Cap() {
    if (attributes_.cap <= 0) return;
    for (double& score : scores_)
      score = attributes_.cap * std::tanh(score / attributes_.cap);
  }

  void Mask(const Place& query) {
    const auto [first, end] = VisibleKeys(query);
    for (int64_t token = 0; token < keys_.length(); ++token) {
      const bool unmasked = ApplyMask(token);
      if (!unmasked || token < first || token >= end)
        scores_[token] = kMinusInfinity;
    }
  }

  // Takes the mask's next element, and returns whether the key stays visible.
  bool ApplyMask(int64_t token) {
    if (!context_.has_input(kMask)) return true;
    if (token >= mask_length_) return false;
    const TensorView& mask = context_.input(kMask);
    const auto value = Load<double>(mask, mask_.Next());
    if (mask.dtype == DataType::kBool) return value != 0;
    scores_[token] += value;
    return true;
  }

  // The first and one past the last, as far as positions decide.
  std::pair<int64_t, int64_t> VisibleKeys(const Place& query) const {
    int64_t end = keys_.length();
    int64_t position = keys_.past_length() + query.token;
    if (context_.has_input(kKeyCounts)) {
      end = Load<int64_t>(context_.input(kKeyCounts), query.sample);
      if (!context_.has_input(kPastKey)) position += end - queries_.length;
    }
    if (attributes_.keys_after)
      end = std::min(end, position + *attributes_.keys_after + 1);
    return {attributes_.keys_before ? position - *attributes_.keys_before : 0,
            end};
  }

  void Show(int step) const {
    if (step == attributes_.shown_step && context_.output_count() > kScores)
      Lines{keys_.length(), 1}.Write(scores_, context_.output(kScores), row_);
  }

  void MixValues(const Place& query) const {
    std::vector<double> value(values_.size());
    std::vector<double> sum(values_.size());
    for (int64_t token = 0; token < values_.length(); ++token) {
      // The unused part of a cache may hold anything.
      if (scores_[token] == 0) continue;
      values_.Read(Serving(query, token), value);
      for (size_t i = 0; i < sum.size(); ++i)
        sum[i] += scores_[token] * value[i];
    }
    Heads(context_.output(kResult), attributes_.query_heads).Write(sum, query);
  }

  KernelContext& context_;
  const AttentionAttributes& attributes_;
  Heads queries_;
  History keys_;
  History values_;
  StridedWalk mask_;
  int64_t mask_length_ = 0;
  int64_t row_ = 0;
  // Those of the current row.
  std::vector<double> scores_;
};

absl::Status RunAttention(KernelContext& context) {
  return Attention(context).Run();
}

absl::Status RunRotaryEmbedding(KernelContext& context) {
  const auto& [stated_heads, turned, interleaved] = context.attrs<Rotary>();
  const Heads input(context.input(Rotary::kInput), stated_heads);
  const Heads output(context.output(), stated_heads);
  const TensorView& cosines = context.input(Rotary::kCosines);
  const bool has_positions = context.has_input(Rotary::kPositions);
  if (has_positions) {
    const TensorView& positions = context.input(Rotary::kPositions);
    RETURN_IF_ERROR(CheckValues(context.node(), Rotary::kPositions,
                                positions.data, positions.count(),
                                {"position", cosines.dims[0] - 1}));
  }
  const int64_t pairs = cosines.dims.back();
  RETURN_IF_ERROR(ChargeTemporary(context, input.size * sizeof(double)));
  std::vector<double> head(input.size);
  for (int64_t i = 0; i < input.rows(); ++i) {
    const Place at = input.At(i);
    int64_t row = at.sample * input.length + at.token;
    if (has_positions)
      row = Load<int64_t>(context.input(Rotary::kPositions), row);
    input.Read(at, head);
    for (int64_t pair = 0; pair < pairs; ++pair) {
      const auto cosine = Load<double>(cosines, row * pairs + pair);
      const auto sine =
          Load<double>(context.input(Rotary::kSines), row * pairs + pair);
      double& x = head[interleaved ? 2 * pair : pair];
      double& y = head[interleaved ? 2 * pair + 1 : pairs + pair];
      const double turned_x = cosine * x - sine * y;
      y = sine * x + cosine * y;
      x = turned_x;
    }
    output.Write(head, at);
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kAttention, HalvesWidened<RunAttention>},
    {OpKind::kRotaryEmbedding, RunRotaryEmbedding},
};

}  // namespace

std::span<const KernelEntry> AttentionKernels() { return kKernels; }

}  // namespace assay::reference
