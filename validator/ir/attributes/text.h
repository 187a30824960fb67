#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_TEXT_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_TEXT_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace assay {

// kNgramCount: (tokens [length] or [rows,length]) -> float32 [counters] or
// [rows,counters]: how often each n-gram of a pool occurs in a row.
struct NgramAttributes {
  enum Weighting : uint8_t { kCount, kWeightIfFound, kWeightedCount };
  Weighting weighting = kCount;
  // Only n-grams of these lengths are counted.
  int64_t shortest = 1;
  int64_t longest = 1;
  // An n-gram's tokens are evenly spaced, with at most this many between two.
  int64_t max_skip = 0;
  // The tokens of all 1-grams, then of all 2-grams, and so on.
  std::vector<int64_t> pool;
  // Where in the pool the n-grams of each length start.
  std::vector<int64_t> starts;
  // The token that stands for each string. Empty if the input holds integers.
  absl::flat_hash_map<std::string_view, int64_t> words;
  // For each n-gram, its position in the result.
  std::vector<int64_t> counters;
  // As many as `counters`, or none if all are 1.
  std::vector<float> weights;

  // Where the n-grams of `length` tokens end in the pool.
  int64_t End(int64_t length) const {
    return length < std::ssize(starts) ? starts[length] : std::ssize(pool);
  }

  // The n-grams in the pool's order, once `starts` has been checked.
  std::vector<std::span<const int64_t>> Ngrams() const {
    std::vector<std::span<const int64_t>> ngrams;
    for (int64_t length = 1; length <= std::ssize(starts); ++length) {
      for (int64_t at = starts[length - 1]; at < End(length); at += length)
        ngrams.push_back(std::span(pool).subspan(at, length));
    }
    return ngrams;
  }
};

// kText: a function of strings.
struct TextAttributes {
  enum Function : uint8_t {
    // (a, b) -> each a followed by its b. They broadcast.
    kConcat,
    // (strings) -> (pieces, padded with "" along a new last axis; int64 counts)
    kSplit,
    // (words [n] or [1,n]) -> those that are no stop words, or else one "".
    kNormalize,
    // (strings) -> whether each matches a regular expression.
    kMatch,
  };
  Function function = kConcat;

  // For kSplit. Without a delimiter, runs of spaces divide the pieces.
  std::string_view delimiter;
  int64_t max_splits = INT64_MAX;

  // For kNormalize.
  std::vector<std::string_view> stop_words;
  // It changes the words' case, or ignores it in the search for stop words.
  bool depends_on_case = false;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_TEXT_H_
