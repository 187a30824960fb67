#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_OPSETS_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_OPSETS_H_

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "validator/formats/onnx/messages.h"
#include "validator/formats/onnx/signature.h"
#include "validator/report/findings.h"

namespace assay::onnx {

// The version of each domain that a model imports.
class Opsets {
 public:
  // Reports what is wrong with the model's list.
  Opsets(const ModelMessage& model, Findings& findings);

  // Of the default domain, or 0.
  int32_t standard() const;

  // The signature that holds for a node that calls no function. Unsupported()
  // for an operator that Assay has none for. Faults and warnings about a domain
  // come once. `wanted` are the imports of the function that the node is in.
  absl::StatusOr<const Signature*> Find(const NodeMessage& node,
                                        std::span<const OpsetImport> wanted,
                                        std::vector<absl::Status>& warnings);

 private:
  absl::StatusOr<int64_t> VersionOf(std::string_view domain,
                                    std::span<const OpsetImport> wanted,
                                    std::vector<absl::Status>& warnings);

  // 0 where a fault has been reported.
  std::map<std::string_view, int64_t> versions_;
};

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_OPSETS_H_
