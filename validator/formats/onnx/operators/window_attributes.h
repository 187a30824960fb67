#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_OPERATORS_WINDOW_ATTRIBUTES_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_OPERATORS_WINDOW_ATTRIBUTES_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "validator/formats/onnx/node_reader.h"
#include "validator/ir/attributes/convolution.h"

namespace assay::onnx {

// From auto_pad, kernel_shape, strides, dilations, pads and output_padding,
// which must agree on the number of axes. An auto_pad overrides the pads.
absl::StatusOr<SlidingWindow> ReadWindow(NodeReader& reader);

// The kernel_shape of an operator that has no filter to take it from.
absl::StatusOr<std::vector<int64_t>> ReadWindowExtents(NodeReader& reader);

// An attribute that counts groups of channels, under the node's rule.
absl::StatusOr<int64_t> ReadGroups(NodeReader& reader, const Node& node,
                                   const char* name);

// The attributes that Conv shares with the other convolutions.
absl::StatusOr<ConvAttributes> ReadConvAttributes(NodeReader& reader,
                                                  const Node& node);

// The rule that a convolution's faults go under. `filter` is of unknown rank
// unless it is a constant.
Rule ConvRule(const ConvAttributes& attributes, const Shape& filter);

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_OPERATORS_WINDOW_ATTRIBUTES_H_
