#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_LOOKUP_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_LOOKUP_H_

#include <cstdint>

#include "validator/ir/data_type.h"

namespace assay {

// kEmbeddingLookup: (ids [n], table [rows,...]) -> output [n,...]. A float
// output of an integer table is dequantized; 8-bit values are then signed,
// whichever type they are declared with.
namespace embedding {
enum Input { kIds, kTable };
}  // namespace embedding

// kSparseEmbeddingLookup: (ids [n], positions [n,r], dense shape [r], weights
// [n], table [rows,...]) -> output [dense shape but its last extent,...]. Ids
// whose positions differ only in the last place form a bag, and follow each
// other.
struct SparseEmbeddingAttributes {
  // What a bag's weighted sum is divided by.
  enum Divisor : uint8_t { kOne, kSumOfWeights, kNormOfWeights } divisor = kOne;
};

namespace sparse_embedding {
enum Input { kIds, kPositions, kDenseShape, kWeights, kTable };
}  // namespace sparse_embedding

// kSortedLookup: (queries [n], ascending keys [rows], values [rows,...]) ->
// (output [n,...], hits [n]). A miss gives zeros.
namespace sorted_lookup {
enum Input { kQueries, kKeys, kValues };
}  // namespace sorted_lookup

// kLshProjection: (seeds [functions,bits], input [items,...], weights [items]?)
// -> int32 [functions * bits], each the sign of a weighted sum of item hashes.
struct LshProjectionAttributes {
  // The output is [functions] instead: the function's number, then its bits.
  bool packed = false;
};

namespace lsh {
enum Input { kSeeds, kItems, kWeights };
}  // namespace lsh

// kSkipGram: (sentence) -> the runs of words in it, as a list of strings.
struct SkipGramAttributes {
  int32_t words = 1;
  // The most words left out between two of a run.
  int32_t max_skip = 0;
  bool shorter_too = false;
};

// kTableHandle: () -> resource [1].
// kTableImport: (handle, keys, values) -> (). Only the first import counts.
// kTableFind: (handle, keys, value of a miss) -> values.
// kTableSize: (handle) -> int64 [1].
// A table maps int64 to string, or string to int64.
struct TableAttributes {
  int32_t id = 0;
  DataType key_type = DataType::kUnknown;
  DataType value_type = DataType::kUnknown;
};

namespace table {
enum Input { kHandle, kKeys, kValues };
}  // namespace table

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_LOOKUP_H_
