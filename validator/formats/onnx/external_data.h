#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_EXTERNAL_DATA_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_EXTERNAL_DATA_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/bytes.h"
#include "validator/formats/onnx/messages.h"
#include "validator/validated_model.h"

namespace assay::onnx {

// Finds weights among the files that came with a model. Opens nothing.
class ExternalData {
 public:
  explicit ExternalData(const ModelFiles& files);

  // The `size` bytes of an external tensor, which a fault calls "it". All
  // faults about one file's absence or size but the first are
  // AlreadyReported().
  absl::StatusOr<ByteSpan> Find(const TensorMessage& tensor, int64_t size);

 private:
  absl::Status OnceFor(const std::string& location, absl::Status fault);

  std::map<std::string, ByteSpan> files_;
  std::set<std::string> blamed_;
};

// The distinct locations that the model names, normalized, less those that lead
// outside its folder.
std::vector<std::string> ExternalLocations(const ModelMessage& model);

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_EXTERNAL_DATA_H_
