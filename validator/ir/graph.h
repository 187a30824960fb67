#ifndef ASSAY_VALIDATOR_IR_GRAPH_H_
#define ASSAY_VALIDATOR_IR_GRAPH_H_

#include <any>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "validator/ir/data_type.h"
#include "validator/ir/op_kind.h"
#include "validator/ir/quantization.h"
#include "validator/ir/shape.h"
#include "validator/ir/sparsity.h"

namespace assay {

enum class Rule : uint8_t;

// A position in Subgraph::tensors.
using TensorId = int32_t;
// An optional operand that is left out.
inline constexpr TensorId kNoTensor = -1;

enum class Lifetime : uint8_t {
  // A subgraph's input, or an operator's result.
  kComputed,
  kConstant,
  // State that recurrent operators update in place. Each request starts it at
  // its zero point.
  kVariable,
};

// What a file knows a tensor by, and so what a finding calls it.
enum class Naming : uint8_t {
  // Its TensorId, and perhaps a name.
  kIndex,
  kName,
  // The file has it as the attribute of that name, and the IR as an operand.
  kAttribute,
};

// Views point into the model's files or into Graph::storage.
struct Tensor {
  std::string_view name;
  DataType dtype = DataType::kUnknown;
  Lifetime lifetime = Lifetime::kComputed;
  Naming naming = Naming::kIndex;
  // A finding explains what is wrong with it, so no other field is trusted.
  bool faulty = false;
  // Before validation, what the file claims, with unknown extents where it
  // leaves them open. After it, what holds for every request.
  Shape shape;
  // The extents that the file states, which for an open axis are an example.
  // ONNX states those of constants only.
  Extents stated_extents;
  Quantization quantization;
  // Of a constant. In a file's graph it need not be aligned, and holds only the
  // stored elements if `sparsity` is set. Backends see it aligned and dense.
  ByteSpan data;
  std::shared_ptr<const Sparsity> sparsity;

  bool is_constant() const { return lifetime == Lifetime::kConstant; }
  bool is_variable() const { return lifetime == Lifetime::kVariable; }
};

// The source operator behind a node.
struct Origin {
  // The position in the file's operator list.
  int32_t index = -1;
  // Such as "CONV_2D", or a custom operator's code.
  std::string_view type;
  // TFLite's version of the operator, or the ONNX opset that last changed it.
  int32_t version = 1;
  bool custom = false;
  // May be empty.
  std::string_view name;
  // After transforms, how many source operators the node does the work of.
  int32_t operators = 1;
};

// What the source format takes for one operand, where the node's kind takes
// more.
struct OperandLimits {
  int input = 0;
  TypeSet types = TypeSet::All();
  int max_rank = INT32_MAX;
};

struct Node {
  OpKind kind = OpKind::kOpaque;
  // The rule that the node's own faults are reported under.
  Rule rule = {};
  // A finding explains what is wrong with it. Its operands are in range.
  bool faulty = false;
  // The importer has held the operands' types against the format's schema, and
  // given the outputs theirs. Integers are then plain numbers, without scales.
  bool typed_by_schema = false;
  // The importer delivers the operands that the kind documents: only optional
  // inputs are kNoTensor or missing at the end.
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  // Tensors that the file's operator refers to, but that are no operands. In
  // TFLite
  // they carry the quantization of its inner results.
  std::vector<TensorId> intermediates;
  // Positions in Graph::subgraphs of the subgraphs that it calls.
  std::vector<int32_t> subgraphs;
  std::any attributes;
  OperandLimits limits;
  Origin origin;

  // T is the struct that the node's kind documents.
  template <typename T>
  const T& attrs() const {
    return *std::any_cast<T>(&attributes);
  }
};

// The attributes of a kOpaque node that is not faulty.
struct OpaqueAttributes {
  // Why Assay can neither check nor run it, such as "it is a custom operator".
  // Empty if it only reads what another such node yields.
  std::string reason;
};

// Self-contained: an importer turns reads of an outer scope into inputs.
struct Subgraph {
  std::string_view name;
  std::vector<Tensor> tensors;
  // In the order of execution.
  std::vector<Node> nodes;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  // The importer dropped an operand or a call that was out of range, so a
  // tensor may look unwritten or unused for that reason alone.
  bool incomplete = false;
  // Some entry point can call it. Set by validation.
  bool reachable = false;
};

// An input or output as callers know it.
struct Port {
  // UTF-8, not empty, and unique in its list.
  std::string name;
  TensorId tensor = kNoTensor;
  // For each axis, the file's name for an open extent. Any may be empty or
  // missing.
  std::vector<std::string> axis_names;
};

// A way to call the model. Its inputs cover those of its subgraph.
struct EntryPoint {
  // Empty for the main graph.
  std::string name;
  int32_t subgraph = 0;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

inline constexpr std::string_view kTfliteFormat = "tflite";
inline constexpr std::string_view kOnnxFormat = "onnx";

struct Graph {
  std::string_view format;
  std::vector<Subgraph> subgraphs;
  // The main graph in its own order and names, then the signatures.
  std::vector<EntryPoint> entry_points;
  // The most elements that the format allows in one tensor.
  int64_t max_elements = INT64_MAX;
  // The least runtime that the file itself claims to need. May be empty.
  std::string_view stated_runtime;
  // The ONNX opset of the default domain, or 0.
  int32_t opset = 0;
  // Keeps alive what views point at outside the model's files.
  std::vector<std::shared_ptr<const void>> storage;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_GRAPH_H_
