#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_ATTRIBUTES_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_ATTRIBUTES_H_

#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "validator/formats/onnx/messages.h"
#include "validator/formats/onnx/signature.h"

namespace assay::onnx {

// The attributes of a call, and the function's defaults for the rest, by name.
using AttributeBindings =
    absl::flat_hash_map<std::string_view, const Attribute*>;

// A node's attributes, with the call's value in place of each reference.
struct ResolvedAttributes {
  std::vector<std::string_view> names;
  std::vector<const Attribute*> values;
};

// What holds of the attributes of any operator.
absl::Status CheckAttributes(std::span<const Attribute> attributes,
                             bool in_function);

// Leaves out tools' private attributes, and references that the call does not
// set.
ResolvedAttributes Resolve(std::span<const Attribute> attributes,
                           const AttributeBindings* bindings);

// Each is in the signature with its kind, and none that it requires is missing.
absl::Status CheckAttributes(const ResolvedAttributes& attributes,
                             const Signature& signature);

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_ATTRIBUTES_H_
