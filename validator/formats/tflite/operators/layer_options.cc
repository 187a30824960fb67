#include "validator/formats/tflite/operators/layer_options.h"

#include <utility>

#include "validator/formats/tflite/operator_reader.h"

namespace assay::tflite {

absl::StatusOr<SlidingWindow> ReadWindow(int padding,
                                         std::vector<WindowAxis> axes) {
  RETURN_IF_ERROR(OperatorReader::Enum("padding", padding, 2).status());
  return SlidingWindow{.same_padding = padding == 0, .axes = std::move(axes)};
}

absl::StatusOr<DataType> ReadSumType(int bias_type) {
  if (bias_type == 0) return DataType::kUnknown;
  return OperatorReader::Type(bias_type);
}

}  // namespace assay::tflite
