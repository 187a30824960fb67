#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_SIGNATURE_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_SIGNATURE_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "validator/formats/onnx/messages.h"
#include "validator/ir/data_type.h"

namespace assay::onnx {

inline constexpr std::string_view kMlDomain = "ai.onnx.ml";

// The opsets that Assay has signatures for.
inline constexpr int kOldestOpset = 7;
inline constexpr int kNewestOpset = 29;
inline constexpr int kNewestMlOpset = 5;

// What one version of an operator takes and gives.
struct Signature {
  struct Operand {
    std::string_view name;
    // Operands with one variable have one type. Empty if it is tied to no
    // other.
    std::string_view variable;
    TypeSet types;
    bool optional = false;
    // It is the last, and stands for all operands from its position on.
    bool variadic = false;
  };
  struct AttributeSlot {
    std::string_view name;
    AttributeKind kind = AttributeKind::kUndefined;
    bool required = false;
  };

  // The opset that it came with.
  int version = 0;
  bool deprecated = false;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  std::vector<AttributeSlot> attributes;
};

// Oldest first. Empty if the domain has no such operator.
std::span<const Signature> VersionsOf(std::string_view domain,
                                      std::string_view type);

// The one that `opset` has, or null if all are newer.
const Signature* VersionIn(std::span<const Signature> versions, int64_t opset);

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_SIGNATURE_H_
