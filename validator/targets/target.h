#ifndef ASSAY_VALIDATOR_TARGETS_TARGET_H_
#define ASSAY_VALIDATOR_TARGETS_TARGET_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace assay {

// A runtime that a model is meant to run on, apart from Assay.
struct Target {
  enum class Runtime { kNnapi, kArmNn, kTflite, kOnnx };

  Runtime runtime;
  // {4} for a feature level or an opset, {2, 9, 0} for a release. Empty for the
  // newest.
  std::vector<int> version;
  // As the user wrote it.
  std::string name;
};

// Takes "nnapi[:LEVEL]", "armnn", "tflite[:VERSION]" or "onnx[:OPSET]".
absl::StatusOr<Target> ParseTarget(std::string_view text);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_TARGET_H_
