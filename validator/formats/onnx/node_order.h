#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_NODE_ORDER_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_NODE_ORDER_H_

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "validator/formats/onnx/messages.h"

namespace assay::onnx {

// Orders nodes so that each comes after those whose results it reads, itself or
// in its nested graphs. Works out each list once.
class NodeOrder {
 public:
  // Positions in `nodes`: ascending if the file's order will do. A cycle is cut
  // at some node, which then comes before one that it reads.
  const std::vector<int32_t>& Of(const std::vector<NodeMessage>& nodes);

 private:
  std::vector<int32_t> Sort(const std::vector<NodeMessage>& nodes);
  std::vector<std::string_view> Reads(const NodeMessage& node);
  // What the graph reads and does not define.
  const std::vector<std::string_view>& FreeNames(const GraphMessage& graph);

  // Addresses stay put.
  std::unordered_map<const void*, std::vector<int32_t>> orders_;
  std::unordered_map<const GraphMessage*, std::vector<std::string_view>>
      free_names_;
};

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_NODE_ORDER_H_
