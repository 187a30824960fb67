#include "validator/ir/attributes/text.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "validator/ops/common.h"
#include "validator/ops/expect.h"
#include "validator/ops/families.h"

namespace assay {
namespace {

absl::Status CheckNgramLengths(const OpContext& op,
                               const NgramAttributes& options) {
  if (options.shortest < 1 || options.shortest > options.longest ||
      options.longest > std::ssize(options.starts)) {
    return op.Fail(
        "min_gram_length is %d and max_gram_length is %d, but they must be in "
        "order and within [1, %d], the lengths that ngram_counts lists",
        options.shortest, options.longest, options.starts.size());
  }
  if (options.max_skip >= 0) return absl::OkStatus();
  return op.Fail("max_skip_count is %d but must be at least 0",
                 options.max_skip);
}

absl::Status CheckPool(const OpContext& op, const NgramAttributes& options) {
  const bool strings = op.type(0) == DataType::kString;
  if (options.pool.empty() || strings == options.words.empty()) {
    return op.Fail("%s is %s, so the n-grams must be in %s alone", op.Name(0),
                   TypeName(op.type(0)),
                   strings ? "pool_strings" : "pool_int64s");
  }
  for (int64_t length = 1; length <= std::ssize(options.starts); ++length) {
    const int64_t start = options.starts[length - 1];
    const int64_t end = options.End(length);
    if (start >= 0 && start <= end && (end - start) % length == 0) continue;
    return op.Fail(
        "ngram_counts puts the %d-grams at [%d, %d) of a pool of %d tokens, "
        "which is no whole number of them",
        length, start, end, options.pool.size());
  }
  return absl::OkStatus();
}

absl::Status CheckNgrams(const OpContext& op, const NgramAttributes& options) {
  std::vector<std::span<const int64_t>> ngrams = options.Ngrams();
  if (options.counters.size() < std::max<size_t>(ngrams.size(), 1)) {
    return op.Fail("ngram_indexes has %d elements, but the pool has %d n-grams",
                   options.counters.size(), ngrams.size());
  }
  if (const int64_t least = std::ranges::min(options.counters); least < 0)
    return op.Fail("ngram_indexes holds %d, but none may be negative", least);
  if (!options.weights.empty() &&
      options.weights.size() != options.counters.size()) {
    return op.Fail("weights has %d elements, but ngram_indexes has %d",
                   options.weights.size(), options.counters.size());
  }
  std::ranges::sort(ngrams, std::ranges::lexicographical_compare);
  const auto twice = std::ranges::adjacent_find(ngrams, std::ranges::equal);
  if (twice == ngrams.end()) return absl::OkStatus();
  return op.Fail("the pool holds the %d-gram at position %d twice",
                 twice->size(), twice->data() - options.pool.data());
}

absl::Status InferNgramCount(OpContext& op) {
  const auto& options = op.attrs<NgramAttributes>();
  RETURN_IF_ERROR(CheckNgramLengths(op, options));
  RETURN_IF_ERROR(CheckPool(op, options));
  RETURN_IF_ERROR(CheckNgrams(op, options));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(0, 1, 2));
  dims.back() = Dim(std::ranges::max(options.counters)) + 1;
  return op.SetOutput(0, DataType::kFloat32, dims);
}

absl::Status InferConcat(OpContext& op) {
  ASSIGN_OR_RETURN(const Shape shape, BroadcastInputs(op, std::array{0, 1}));
  return op.SetOutput(0, DataType::kString, shape);
}

absl::Status InferSplit(OpContext& op) {
  ASSIGN_OR_RETURN(Dims dims, op.RankedShape(0));
  RETURN_IF_ERROR(op.SetDataDependentOutput(1, DataType::kInt64, dims));
  dims.emplace_back();
  return op.SetDataDependentOutput(0, DataType::kString, dims);
}

absl::Status InferNormalize(OpContext& op) {
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(0, 1, 2));
  if (dims.size() == 2) {
    dims[0] = 1;
    RETURN_IF_ERROR(ExpectShape(op, 0, dims, "one row of words"));
  }
  dims.back() = Dim();
  return op.SetDataDependentOutput(0, DataType::kString, dims);
}

absl::Status InferText(OpContext& op) {
  switch (op.attrs<TextAttributes>().function) {
    case TextAttributes::kConcat:
      return InferConcat(op);
    case TextAttributes::kSplit:
      return InferSplit(op);
    case TextAttributes::kNormalize:
      return InferNormalize(op);
    case TextAttributes::kMatch:
      return op.SetOutput(0, DataType::kBool, op.shape(0));
  }
}

constexpr OpDefinition kOps[] = {
    {OpKind::kNgramCount, InferNgramCount},
    {OpKind::kText, InferText},
};

}  // namespace

std::span<const OpDefinition> TextOps() { return kOps; }

}  // namespace assay
