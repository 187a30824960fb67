#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_OPERATORS_ATTRIBUTE_OPERANDS_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_OPERATORS_ATTRIBUTE_OPERANDS_H_

#include <string_view>

#include "validator/formats/onnx/node_reader.h"

namespace assay::onnx {

// Makes a list of integers that old opsets have as an attribute the node's next
// input, if the file has it.
inline void AppendIntsOperand(NodeReader& reader, std::string_view name,
                              Node& node) {
  if (reader.Has(name)) {
    node.inputs.push_back(reader.IntsAsOperand(name, reader.WideInts(name)));
  }
}

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_OPERATORS_ATTRIBUTE_OPERANDS_H_
