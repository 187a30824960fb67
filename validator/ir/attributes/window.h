#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_WINDOW_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_WINDOW_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "validator/ir/node_view.h"

namespace assay {

// These kinds follow StableHLO's specification.

// kWindowGather: (operand, indices) -> windows. A window that sticks out of the
// operand is moved inside.
// kWindowScatter: (operand, indices, windows) -> the operand with the windows
// combined into it by the node's subgraph. What sticks out is dropped.
// The axes of the windows' tensor run either within a window or over the index
// vectors, each of which gives a window's first corner.
struct WindowIndexing {
  // The axes of the windows' tensor that run within a window, ascending.
  std::vector<int64_t> window_axes;
  // The operand's axes that have none of those, ascending.
  std::vector<int64_t> dropped_axes;
  // The operand's axis for each element of an index vector.
  std::vector<int64_t> index_map;
  // The axis of the indices that runs along a vector, or their rank for vectors
  // of one element.
  int64_t index_vector_axis = 0;
  // Of a gather: a window's extent on each axis of the operand.
  std::vector<int64_t> slice_sizes;
};

// The axes below `rank` that are not in `axes`.
std::vector<int64_t> OtherAxes(const std::vector<int64_t>& axes, int rank);

// kInteriorPad: (input, value) -> output. Negative edges crop.
struct InteriorPadAttributes {
  std::vector<int64_t> low;
  std::vector<int64_t> high;
  // Between neighbours.
  std::vector<int64_t> interior;
};

enum class Combiner : uint8_t {
  kReplace,
  kAdd,
  kMul,
  kMinimum,
  kMaximum,
  kAll,
  kAny
};

// kReduceWindow: (input, initial value) -> output, combined by the node's
// subgraph; or (input, initial value, window, strides, window dilations) ->
// output, combined by `combiner`. Padding and holes hold the initial value.
struct ReduceWindowAttributes {
  // A list has an element for each axis, or is empty for the default.
  std::vector<int64_t> window;
  std::vector<int64_t> strides;
  std::vector<int64_t> window_dilations;
  std::vector<int64_t> input_dilations;
  // Before and after each axis in turn.
  std::vector<int64_t> padding;
  Combiner combiner = Combiner::kAdd;

  struct Axis {
    int64_t window, stride, window_dilation, input_dilation, before, after;
  };
  Axis axis(int index) const;
};

// What a kWindowScatter or kReduceWindow node combines elements with. Nothing
// if its subgraph is more than one of these.
std::optional<Combiner> CombinerOf(const NodeView& node);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_WINDOW_H_
