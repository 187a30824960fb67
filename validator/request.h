#ifndef ASSAY_VALIDATOR_REQUEST_H_
#define ASSAY_VALIDATOR_REQUEST_H_

#include <string>
#include <vector>

#include "base/bytes.h"
#include "validator/ir/data_type.h"
#include "validator/ir/shape.h"

namespace assay {

// A tensor on its way in or out. The bytes are row-major, little-endian and
// need not be aligned; strings are as EncodeStrings() writes them.
struct TensorData {
  std::string name;
  DataType dtype = DataType::kUnknown;
  Extents dims;
  ByteSpan bytes;
};

// Nothing in it is trusted: the runtime checks all of it against the model.
struct Request {
  // Empty for the main graph.
  std::string signature;
  // Those without a name fill, in order, the inputs that no name took.
  std::vector<TensorData> inputs;
  // Empty for all.
  std::vector<std::string> outputs;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REQUEST_H_
