#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_NODE_READER_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_NODE_READER_H_

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "validator/formats/unsupported.h"
#include "validator/ir/graph.h"
#include "validator/report/fault.h"

namespace assay::onnx {

struct Attribute;
class Scope;

// What an OperatorRow's import function reads one operator through.
//
// The operator's signature has been checked: each attribute is known in this
// version and has its type, and none that is required is missing. A getter that
// meets a wrong value records the fault and gives a harmless one, so there is
// no status to pass on. An attribute that the file sets and that is never read
// makes the operator one that Assay cannot run.
class NodeReader {
 public:
  NodeReader(Scope& scope, Node& node, std::vector<const Attribute*> attributes,
             std::vector<std::string_view> names);

  // The opset that last changed the operator.
  int version() const { return node_.origin.version; }
  std::string_view type() const { return node_.origin.type; }

  // Attributes. An absent list is empty.

  bool Has(std::string_view name) const;
  // For one that cannot change a result of inference.
  void Ignore(std::string_view name) { Read(name); }
  // Any value but 0 is true.
  bool Flag(std::string_view name, bool otherwise = false);
  // These two refuse a value beyond int32, so that sums and products of two fit
  // in int64.
  int32_t Int(std::string_view name, int32_t otherwise = 0);
  std::vector<int64_t> Ints(std::string_view name);
  int64_t WideInt(std::string_view name, int64_t otherwise = 0);
  std::vector<int64_t> WideInts(std::string_view name);
  float Float(std::string_view name, float otherwise = 0);
  std::vector<float> Floats(std::string_view name);
  // Views last as long as the graph.
  std::string_view Text(std::string_view name, std::string_view otherwise = {});
  std::vector<std::string_view> Texts(std::string_view name);
  // The position of the text among `choices`. The first is the default.
  int Choice(std::string_view name,
             std::initializer_list<std::string_view> choices);
  // An element type, given by its number.
  DataType Type(std::string_view name, DataType otherwise = DataType::kUnknown);

  // A wrong value, under onnx/attribute.
  template <typename... Args>
  static absl::Status Fail(const absl::FormatSpec<Args...>& format,
                           const Args&... args) {
    return Fault(Rule::kOnnxAttribute, format, args...);
  }

  // Operands.

  bool has_input(int i) const {
    return i < std::ssize(node_.inputs) && node_.inputs[i] != kNoTensor;
  }
  // Whether the file names it.
  bool has_output(int i) const;
  // Has its type, and a constant has its shape and data. Other shapes are for
  // the kind's function to check. Lasts until the next constant is added.
  const Tensor& tensor(TensorId id) const;
  DataType input_type(int i) const { return tensor(node_.inputs[i]).dtype; }
  // Needed where the signature does not tie the type to an input's. A type that
  // it does not allow is a fault.
  void SetOutputType(int i, DataType type);

  // Each adds a constant that findings call by the attribute's name: for an
  // attribute that later opsets or the node's kind have as an operand.
  // `name` must last as long as the graph.
  TensorId IntsAsOperand(std::string_view name,
                         std::span<const int64_t> values);
  TensorId IntAsOperand(std::string_view name, int64_t value);
  TensorId FloatsAsOperand(std::string_view name,
                           std::span<const float> values);
  // A scalar of one of kFloatTypes.
  TensorId FloatAsOperand(std::string_view name, float value,
                          DataType type = DataType::kFloat32);
  // `data` is copied.
  TensorId AsOperand(std::string_view name, DataType type, Extents extents,
                     ByteSpan data);
  // Of a tensor attribute that is there.
  absl::StatusOr<TensorId> TensorAsOperand(std::string_view name);

  // Nested graphs.

  // Imports each graph attribute as one of the node's subgraphs, with inputs of
  // these types. What the graphs read of this scope becomes further inputs of
  // each of them and of the node. Returns how many those are.
  absl::StatusOr<int> ImportGraphs(
      std::initializer_list<std::string_view> names,
      std::span<const DataType> input_types);
  const Subgraph& callee(int index) const;

  // For the importer.

  // The first fault that a getter met.
  const absl::Status& status() const { return status_; }
  // Unsupported() if an attribute was never read.
  absl::Status CheckAllRead() const;

 private:
  // Null if it is absent.
  const Attribute* Read(std::string_view name);
  int32_t Narrow(std::string_view name, int64_t value);

  Scope& scope_;
  Node& node_;
  // In a function's body an attribute may stand for one of another name.
  std::vector<const Attribute*> attributes_;
  std::vector<std::string_view> names_;
  std::vector<bool> read_;
  absl::Status status_;
};

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_NODE_READER_H_
