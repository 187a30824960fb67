#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATORS_LAYER_OPTIONS_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATORS_LAYER_OPTIONS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "validator/ir/attributes/sliding_window.h"
#include "validator/ir/data_type.h"

namespace assay::tflite {

// From the `padding` option, and one stride and dilation for each spatial axis.
absl::StatusOr<SlidingWindow> ReadWindow(int padding,
                                         std::vector<WindowAxis> axes);

// From the `bias_type` option. kUnknown where it is not set.
absl::StatusOr<DataType> ReadSumType(int bias_type);

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATORS_LAYER_OPTIONS_H_
