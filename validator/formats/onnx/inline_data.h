#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_INLINE_DATA_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_INLINE_DATA_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "base/bytes.h"
#include "validator/formats/onnx/messages.h"
#include "validator/ir/data_type.h"

namespace assay::onnx {

// The elements that a tensor of sound extents holds itself, laid out as
// DataType says: where they lie in the file if that will do, and otherwise in
// `storage`. A fault calls the tensor "it".
absl::StatusOr<ByteSpan> InlineData(
    const TensorMessage& tensor, DataType type,
    std::vector<std::shared_ptr<const void>>& storage);

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_INLINE_DATA_H_
