#include "validator/targets/target.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "validator/targets/version.h"

namespace assay {
namespace {

constexpr int kLastFeatureLevel = 8;

absl::Status BadTarget(std::string_view text, const char* advice) {
  return absl::InvalidArgumentError(
      absl::StrCat(Quote(text), " is not a target: ", advice));
}

}  // namespace

absl::StatusOr<Target> ParseTarget(std::string_view text) {
  const std::string name(text);
  if (text == "armnn") return Target{Target::Runtime::kArmNn, {}, name};
  if (text == "nnapi") return Target{Target::Runtime::kNnapi, {}, name};
  if (text == "tflite") return Target{Target::Runtime::kTflite, {}, name};
  if (text == "onnx") return Target{Target::Runtime::kOnnx, {}, name};

  const std::optional<Version> version =
      ParseVersion(text.substr(text.find(':') + 1));
  if (text.starts_with("nnapi:")) {
    const int level = version ? version->front() : 0;
    if (level < 1 || level > kLastFeatureLevel || version != Version{level}) {
      return BadTarget(text,
                       "feature levels run from 1 to 8, where 1 to 5 are "
                       "Android API levels 27 to 31");
    }
    return Target{Target::Runtime::kNnapi, {level}, name};
  }
  if (text.starts_with("tflite:")) {
    if (!version) return BadTarget(text, "write a release as 2.9 or 2.9.1");
    return Target{
        Target::Runtime::kTflite, {version->begin(), version->end()}, name};
  }
  if (text.starts_with("onnx:")) {
    const int opset = version ? version->front() : 0;
    if (opset < 1 || version != Version{opset}) {
      return BadTarget(text, "write an opset as one number, as in onnx:17");
    }
    return Target{Target::Runtime::kOnnx, {opset}, name};
  }
  return BadTarget(
      text, "use nnapi[:LEVEL], armnn, tflite[:VERSION] or onnx[:OPSET]");
}

}  // namespace assay
