#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATORS_DEFAULT_ATTRIBUTES_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATORS_DEFAULT_ATTRIBUTES_H_

#include "absl/status/status.h"
#include "validator/formats/tflite/operator_row.h"

namespace assay::tflite {

// The import function of an operator that has no options, and means what its
// kind does by default.
template <typename Attributes>
absl::Status WithDefault(OperatorReader& /*reader*/, Node& node) {
  node.attributes = Attributes();
  return absl::OkStatus();
}

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATORS_DEFAULT_ATTRIBUTES_H_
