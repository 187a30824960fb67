#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_ATTENTION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_ATTENTION_H_

// A tensor of heads is [batch,heads,length,size], or [batch,length,heads*size]
// with the number of heads in an attribute.

#include <cstdint>
#include <optional>

namespace assay {

// kAttention: softmax(scale * query x key' + mask) x value, for each head.
//
// Query, key and value are tensors of heads of one rank, which the result has
// too. Key and value have the same heads, each of which serves a run of the
// query's. Only these three inputs and the first output are required.
struct AttentionAttributes {
  enum Input : uint8_t {
    kQuery,
    kKey,
    kValue,
    // Broadcasts to the scores. Numbers are added to them; false hides a key.
    kMask,
    // Of rank 4, both or neither. They go before the key and the value.
    kPastKey,
    kPastValue,
    // int64 [batch]: how many keys each sample has. The others are hidden.
    kKeyCounts,
  };
  enum Output : uint8_t {
    kResult,
    // Of rank 4: the past, then the new keys or values.
    kPresentKey,
    kPresentValue,
    // [batch,query heads,queries,all keys]. See `shown_step`.
    kScores,
  };
  // A hidden key has a score of minus infinity.
  enum class Masking : uint8_t {
    // Scores are capped, then masked. A query that sees no key yields zeros.
    kExclude,
    // Scores are masked, then capped, which lifts those of hidden keys too. A
    // query that sees no key weighs all alike.
    kLowestScore,
  };

  // 0 where rank 4 tells.
  int32_t query_heads = 0;
  int32_t key_heads = 0;
  // By default 1 / sqrt(size of a query's head).
  std::optional<float> scale;
  // If above 0, a score s becomes cap * tanh(s / cap).
  float cap = 0;
  // How far before and after its own position a query sees, if that is limited.
  // Causal attention has 0 after. The first query's position is the length of
  // the past, or else such that the last is at the last counted key, or else 0.
  std::optional<int32_t> keys_before;
  std::optional<int32_t> keys_after;
  Masking masking = Masking::kExclude;
  // The mask's last axis does not broadcast: keys past its end are hidden.
  bool short_mask = false;
  // kScores holds the scaled product (0), what the first (1) or the second (2)
  // step of `masking` makes of it, or the softmax (3).
  int32_t shown_step = 0;
};

// kRotaryEmbedding: (tensor of heads, cosines, sines, optional positions) ->
// the heads with pairs of their elements turned by an angle that depends on the
// token.
//
// Cosines and sines are [batch,length,pairs], or tables [rows,pairs] into which
// the int64 positions [batch,length] point.
struct RotaryEmbeddingAttributes {
  enum Input : uint8_t { kInput, kCosines, kSines, kPositions };

  // Read at rank 3 only.
  int32_t heads = 0;
  // How many leading elements of a head turn. 0 means all.
  int32_t turned = 0;
  // A pair is two neighbours, and not one element from each half.
  bool interleaved = false;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_ATTENTION_H_
