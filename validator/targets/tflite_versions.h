#ifndef ASSAY_VALIDATOR_TARGETS_TFLITE_VERSIONS_H_
#define ASSAY_VALIDATOR_TARGETS_TFLITE_VERSIONS_H_

#include "validator/ir/node_view.h"
#include "validator/targets/features.h"

namespace assay {

// A form of an operator, and the version that brought it.
struct TfliteForm {
  const char* operators;
  int version;
  Feature feature;
};

// The form that sets the operator's version. Null if nothing about it is newer
// than version 1, or if it is opaque.
const TfliteForm* FindTfliteForm(const NodeView& op);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_TFLITE_VERSIONS_H_
