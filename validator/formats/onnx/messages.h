#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_MESSAGES_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_MESSAGES_H_

// The parts of an ONNX file that Assay reads, as they are written: nothing here
// has been checked. Views point into the file, so weights are neither copied
// nor touched.

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/bytes.h"
#include "validator/ir/limits.h"

namespace assay::onnx {

struct KeyValue {
  std::string_view key;
  std::string_view value;
};

// Where a tensor's elements can be. Each has its field's number.
enum class DataField : uint8_t {
  kFloats = 4,
  kInt32s = 5,
  kStrings = 6,
  kInt64s = 7,
  kRaw = 9,
  kDoubles = 10,
  kUint64s = 11,
};

struct TensorMessage {
  std::string_view name;
  int32_t type = 0;
  std::vector<int64_t> dims;
  // Those that hold something.
  std::vector<DataField> fields;
  bool is_external = false;
  std::vector<KeyValue> external;
  // The whole message, for ForEachPiece().
  std::string_view bytes;
};

struct SparseTensorMessage {
  TensorMessage values;
  TensorMessage indices;
  std::vector<int64_t> dims;
};

struct Dimension {
  std::optional<int64_t> value;
  std::string_view name;
};

struct ValueInfo {
  enum class Kind : uint8_t { kUntyped, kTensor, kOther };

  std::string_view name;
  Kind kind = Kind::kUntyped;
  int32_t type = 0;
  std::optional<std::vector<Dimension>> shape;
};

// Each has its number in the file.
enum class AttributeKind : uint8_t {
  kUndefined,
  kFloat,
  kInt,
  kString,
  kTensor,
  kGraph,
  kFloats,
  kInts,
  kStrings,
  kTensors,
  kGraphs,
  kSparseTensor,
  kSparseTensors,
  kType,
  kTypes,
  kUnknown,
};

// In lower case, such as "ints".
const char* KindName(AttributeKind kind);

struct GraphMessage;

struct Attribute {
  std::string_view name;
  // In a function's body, the call's attribute that it stands for.
  std::string_view reference;
  AttributeKind kind = AttributeKind::kUndefined;
  // Bit k is set if the file has a value of kind k.
  uint16_t held = 0;
  // A single value is a list of one.
  std::vector<float> floats;
  std::vector<int64_t> ints;
  std::vector<std::string_view> strings;
  std::vector<TensorMessage> tensors;
  std::vector<GraphMessage> graphs;
  std::unique_ptr<SparseTensorMessage> sparse_tensor;
};

struct NodeMessage {
  std::string_view name;
  std::string_view type;
  // Empty for the default domain, however the file spells it.
  std::string_view domain;
  std::string_view overload;
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::vector<Attribute> attributes;
};

struct GraphMessage {
  std::string_view name;
  std::vector<NodeMessage> nodes;
  std::vector<TensorMessage> initializers;
  std::vector<SparseTensorMessage> sparse_initializers;
  std::vector<ValueInfo> inputs;
  std::vector<ValueInfo> outputs;
  std::vector<ValueInfo> annotations;
};

struct OpsetImport {
  // As in NodeMessage.
  std::string_view domain;
  int64_t version = 0;
};

struct FunctionMessage {
  std::string_view name;
  // As in NodeMessage.
  std::string_view domain;
  std::string_view overload;
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  // The attributes without a default, and those with one.
  std::vector<std::string_view> attribute_names;
  std::vector<Attribute> defaults;
  std::vector<NodeMessage> nodes;
  std::vector<OpsetImport> opsets;
};

struct ModelMessage {
  int64_t ir_version = 0;
  std::vector<OpsetImport> opsets;
  std::optional<GraphMessage> graph;
  std::vector<KeyValue> metadata;
  std::vector<FunctionMessage> functions;
};

// Whether `bytes` open with fields that a model has.
bool LooksLikeModel(ByteSpan bytes);

// Fails on a damaged file, and on one that is past a limit.
absl::StatusOr<ModelMessage> ParseModel(ByteSpan bytes, const Limits& limits);

// Visits each string of a field, or each run of encoded numbers.
void ForEachPiece(const TensorMessage& tensor, DataField field,
                  absl::FunctionRef<void(std::string_view)> visit);
// Returns false if the run is damaged.
bool ForEachVarint(std::string_view run,
                   absl::FunctionRef<void(uint64_t)> visit);

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_MESSAGES_H_
