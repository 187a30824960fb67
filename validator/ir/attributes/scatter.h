#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_SCATTER_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_SCATTER_H_

#include <cstdint>
#include <optional>

namespace assay {

// Here an axis or an index may be negative, to count from the back.

// How updates are combined with the element that they address.
enum class ScatterReduction : uint8_t {
  // The last update replaces it.
  kNone,
  kAdd,
  kMultiply,
  kMaximum,
  kMinimum,
  // Of the element and all of its updates. Integers round down.
  kMean,
};

// kGatherElements: (data, indices) -> output, shaped as `indices`. Each element
//   comes from its own position, but for the index that it has on `axis`.
// kScatterElements: (data, indices, updates) -> `data`, with each update
// applied
//   where kGatherElements would read it from.
// kUpdateNd: (data, indices [..., k], updates [..., data's axes from k on]) ->
//   `data`, with the updates applied. Has no axis.
struct ScatterAttributes {
  int axis = 0;
  ScatterReduction reduction = ScatterReduction::kNone;
};

// kUpdateCache: (cache [batch, ...], update, starts [batch]?) -> `cache`, with
// each batch entry's update written along `axis` from its start on, or from 0.
struct CacheAttributes {
  int axis = -2;
  // Positions wrap around. Otherwise the update must fit.
  bool circular = false;
};

// kCompress: (input, condition [n]) -> the slices along `axis` for which the
// condition has an element that is true.
struct CompressAttributes {
  // If absent, the input is taken as a vector.
  std::optional<int> axis;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_SCATTER_H_
