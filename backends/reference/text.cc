#include "validator/ir/attributes/text.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/types/span.h"
#include "backends/reference/families.h"
#include "backends/reference/strided_walk.h"
#include "backends/reference/wide_values.h"

namespace assay::reference {
namespace {

using Text = std::string_view;

class NgramCounter {
 public:
  explicit NgramCounter(KernelContext& context)
      : context_(context),
        options_(context.attrs<NgramAttributes>()),
        length_(context.input(0).dims.back()),
        width_(context.output().dims.back()) {
    for (const std::span<const int64_t> ngram : options_.Ngrams())
      numbers_.emplace(absl::MakeConstSpan(ngram), numbers_.size());
  }

  absl::Status Run() {
    std::ranges::fill(context_.output().elements<float>(), 0);
    for (int64_t row = 0; row < context_.output().count() / width_; ++row) {
      for (int64_t start = 0; start < length_; ++start)
        RETURN_IF_ERROR(CountFrom(row, start));
    }
    return absl::OkStatus();
  }

 private:
  // A string that the pool lacks is -1, which stands for no word of it.
  int64_t Token(int64_t index) const {
    const TensorView& input = context_.input(0);
    if (input.dtype != DataType::kString) return Load<int64_t>(input, index);
    const auto word = options_.words.find(input.as<const Text>()[index]);
    return word == options_.words.end() ? -1 : word->second;
  }

  absl::Status CountFrom(int64_t row, int64_t start) {
    const int64_t most_skip = std::min(options_.max_skip, length_ - start);
    for (int64_t skip = 0; skip <= most_skip; ++skip) {
      RETURN_IF_ERROR(context_.CheckRunning());
      // One token is the same n-gram whatever is skipped after it.
      const int64_t shortest =
          std::max<int64_t>(options_.shortest, skip == 0 ? 1 : 2);
      ngram_.clear();
      for (int64_t at = start;
           at < length_ && std::ssize(ngram_) < options_.longest;
           at += skip + 1) {
        ngram_.push_back(Token(row * length_ + at));
        if (std::ssize(ngram_) >= shortest) Count(row);
      }
    }
    return absl::OkStatus();
  }

  void Count(int64_t row) {
    const auto found = numbers_.find(absl::MakeConstSpan(ngram_));
    if (found == numbers_.end()) return;
    const int64_t counter = options_.counters[found->second];
    float& count = context_.output().as<float>()[row * width_ + counter];
    const float weight = Weight(found->second, counter);
    count = options_.weighting == NgramAttributes::kWeightIfFound
                ? weight
                : count + weight;
  }

  // ONNX Runtime takes weights in the result's order, and the specification in
  // the pool's. Only the latter serves a result that is longer than they are.
  float Weight(size_t ngram, int64_t counter) const {
    const std::vector<float>& weights = options_.weights;
    if (weights.empty() || options_.weighting == NgramAttributes::kCount)
      return 1;
    return weights[width_ <= std::ssize(weights) ? counter : ngram];
  }

  KernelContext& context_;
  const NgramAttributes& options_;
  int64_t length_;
  int64_t width_;
  // Each n-gram's position among those of the pool.
  absl::flat_hash_map<absl::Span<const int64_t>, size_t> numbers_;
  std::vector<int64_t> ngram_;
};

absl::Status RunNgramCount(KernelContext& context) {
  return NgramCounter(context).Run();
}

absl::Status Concatenate(KernelContext& context) {
  const Extents& dims = context.output().dims;
  StridedWalk first = StridedWalk::Broadcasting(context.input(0).dims, dims);
  StridedWalk second = StridedWalk::Broadcasting(context.input(1).dims, dims);
  for (Text& joined : context.output().elements<Text>()) {
    std::string text(context.input(0).as<const Text>()[first.Next()]);
    text += context.input(1).as<const Text>()[second.Next()];
    ASSIGN_OR_RETURN(joined, context.KeepString(std::move(text)));
  }
  return absl::OkStatus();
}

// Calls `take(position, piece)` for each piece, and returns their number.
template <typename Take>
int64_t ForEachPiece(const TextAttributes& options, Text text,
                     const Take& take) {
  const bool at_spaces = options.delimiter.empty();
  const Text delimiter = at_spaces ? " " : options.delimiter;
  while (at_spaces && text.ends_with(' ')) text.remove_suffix(1);
  if (text.empty()) return 0;
  for (int64_t count = 0;; ++count) {
    while (at_spaces && text.starts_with(' ')) text.remove_prefix(1);
    const size_t end =
        count == options.max_splits ? Text::npos : text.find(delimiter);
    take(count, text.substr(0, end));
    if (end == Text::npos) return count + 1;
    text.remove_prefix(end + delimiter.size());
  }
}

absl::Status Split(KernelContext& context) {
  const auto& options = context.attrs<TextAttributes>();
  const auto strings = context.input(0).elements<const Text>();
  int64_t most = 0;
  for (const Text text : strings)
    most = std::max(most, ForEachPiece(options, text, [](int64_t, Text) {}));
  Extents dims = context.input(0).dims;
  RETURN_IF_ERROR(context.AllocateOutput(1, dims));
  dims.push_back(most);
  RETURN_IF_ERROR(context.AllocateOutput(0, dims));
  const auto pieces = context.output(0).elements<Text>();
  std::ranges::fill(pieces, "");
  for (size_t i = 0; i < strings.size(); ++i) {
    context.output(1).as<int64_t>()[i] = ForEachPiece(
        options, strings[i],
        [&](int64_t at, Text piece) { pieces[i * most + at] = piece; });
  }
  return absl::OkStatus();
}

absl::Status DropStopWords(KernelContext& context) {
  const auto& listed = context.attrs<TextAttributes>().stop_words;
  const absl::flat_hash_set<Text> stop_words(listed.begin(), listed.end());
  const auto words = context.input(0).elements<const Text>();
  const auto kept = [&](Text word) { return !stop_words.contains(word); };
  Extents dims = context.input(0).dims;
  dims.back() = std::max<int64_t>(std::ranges::count_if(words, kept), 1);
  RETURN_IF_ERROR(context.AllocateOutput(0, dims));
  *context.output().as<Text>() = "";
  std::ranges::copy_if(words, context.output().as<Text>(), kept);
  return absl::OkStatus();
}

absl::Status RunText(KernelContext& context) {
  const auto function = context.attrs<TextAttributes>().function;
  if (function == TextAttributes::kConcat) return Concatenate(context);
  return function == TextAttributes::kSplit ? Split(context)
                                            : DropStopWords(context);
}

absl::Status SupportsText(const NodeView& node) {
  const auto& options = node.attrs<TextAttributes>();
  if (options.function == TextAttributes::kMatch)
    return Decline("it does not match regular expressions");
  if (options.depends_on_case)
    return Decline("it does not know the case of letters in any locale");
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kNgramCount, RunNgramCount},
    {OpKind::kText, RunText, SupportsText},
};

}  // namespace

std::span<const KernelEntry> TextKernels() { return kKernels; }

}  // namespace assay::reference
