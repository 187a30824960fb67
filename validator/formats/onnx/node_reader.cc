#include "validator/formats/onnx/node_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/half.h"
#include "base/text.h"
#include "validator/formats/onnx/graph_importer.h"
#include "validator/formats/onnx/scope.h"

namespace assay::onnx {
namespace {

// A value of 0, or an empty one, need not be in the file.
template <typename T>
T OnlyValue(const std::vector<T>& values) {
  return values.empty() ? T() : values[0];
}

template <typename T>
ByteSpan BytesOf(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

}  // namespace

NodeReader::NodeReader(Scope& scope, Node& node,
                       std::vector<const Attribute*> attributes,
                       std::vector<std::string_view> names)
    : scope_(scope),
      node_(node),
      attributes_(std::move(attributes)),
      names_(std::move(names)),
      read_(names_.size()) {}

bool NodeReader::Has(std::string_view name) const {
  return std::ranges::count(names_, name) > 0;
}

const Attribute* NodeReader::Read(std::string_view name) {
  const auto found = std::ranges::find(names_, name);
  if (found == names_.end()) return nullptr;
  read_[found - names_.begin()] = true;
  return attributes_[found - names_.begin()];
}

absl::Status NodeReader::CheckAllRead() const {
  for (size_t i = 0; i < names_.size(); ++i) {
    if (!read_[i])
      return Unsupported("Assay does not implement its attribute " +
                         Quote(names_[i]));
  }
  return absl::OkStatus();
}

int32_t NodeReader::Narrow(std::string_view name, int64_t value) {
  if (std::in_range<int32_t>(value)) return static_cast<int32_t>(value);
  status_.Update(
      Fail("attribute %s has the value %d, which does not fit in 32 bits",
           Quote(name), value));
  return 1;
}

bool NodeReader::Flag(std::string_view name, bool otherwise) {
  return WideInt(name, otherwise ? 1 : 0) != 0;
}

int32_t NodeReader::Int(std::string_view name, int32_t otherwise) {
  return Narrow(name, WideInt(name, otherwise));
}

std::vector<int64_t> NodeReader::Ints(std::string_view name) {
  std::vector<int64_t> values = WideInts(name);
  for (int64_t& value : values) value = Narrow(name, value);
  return values;
}

int64_t NodeReader::WideInt(std::string_view name, int64_t otherwise) {
  return Has(name) ? OnlyValue(Read(name)->ints) : otherwise;
}

std::vector<int64_t> NodeReader::WideInts(std::string_view name) {
  return Has(name) ? Read(name)->ints : std::vector<int64_t>();
}

float NodeReader::Float(std::string_view name, float otherwise) {
  return Has(name) ? OnlyValue(Read(name)->floats) : otherwise;
}

std::vector<float> NodeReader::Floats(std::string_view name) {
  return Has(name) ? Read(name)->floats : std::vector<float>();
}

std::string_view NodeReader::Text(std::string_view name,
                                  std::string_view otherwise) {
  return Has(name) ? OnlyValue(Read(name)->strings) : otherwise;
}

std::vector<std::string_view> NodeReader::Texts(std::string_view name) {
  return Has(name) ? Read(name)->strings : std::vector<std::string_view>();
}

int NodeReader::Choice(std::string_view name,
                       std::initializer_list<std::string_view> choices) {
  const std::string_view text = Text(name, *choices.begin());
  const auto* found = std::ranges::find(choices, text);
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  std::string allowed;
  for (const std::string_view choice : choices)
    absl::StrAppend(&allowed, allowed.empty() ? "" : ", ", Quote(choice));
  status_.Update(Fail("attribute %s is %s but must be one of %s", Quote(name),
                      Quote(text), allowed));
  return 0;
}

DataType NodeReader::Type(std::string_view name, DataType otherwise) {
  if (!Has(name)) return otherwise;
  const int64_t code = WideInt(name);
  if (const DataType type = TypeOfCode(code); type != DataType::kUnknown)
    return type;
  status_.Update(
      Fail("attribute %s is %d, which is no element type", Quote(name), code));
  return DataType::kFloat32;
}

bool NodeReader::has_output(int i) const {
  return i < std::ssize(node_.outputs) &&
         !tensor(node_.outputs[i]).name.empty();
}

const Tensor& NodeReader::tensor(TensorId id) const {
  return scope_.tensor(id);
}

void NodeReader::SetOutputType(int i, DataType type) {
  if (i < std::ssize(node_.outputs))
    scope_.tensor(node_.outputs[i]).dtype = type;
}

TensorId NodeReader::IntsAsOperand(std::string_view name,
                                   std::span<const int64_t> values) {
  return AsOperand(name, DataType::kInt64, {std::ssize(values)},
                   std::as_bytes(values));
}

TensorId NodeReader::IntAsOperand(std::string_view name, int64_t value) {
  return AsOperand(name, DataType::kInt64, {}, BytesOf(value));
}

TensorId NodeReader::FloatsAsOperand(std::string_view name,
                                     std::span<const float> values) {
  return AsOperand(name, DataType::kFloat32, {std::ssize(values)},
                   std::as_bytes(values));
}

TensorId NodeReader::FloatAsOperand(std::string_view name, float value,
                                    DataType type) {
  switch (type) {
    case DataType::kFloat16:
      return AsOperand(name, type, {}, BytesOf(static_cast<Float16>(value)));
    case DataType::kBfloat16:
      return AsOperand(name, type, {}, BytesOf(Bfloat16(value)));
    case DataType::kFloat64:
      return AsOperand(name, type, {}, BytesOf(static_cast<double>(value)));
    default:
      return AsOperand(name, DataType::kFloat32, {}, BytesOf(value));
  }
}

TensorId NodeReader::AsOperand(std::string_view name, DataType type,
                               Extents extents, ByteSpan data) {
  Tensor tensor =
      scope_.model().tensors().MakeConstant(type, std::move(extents), data);
  tensor.naming = Naming::kAttribute;
  return scope_.Add(std::move(tensor), name);
}

absl::StatusOr<TensorId> NodeReader::TensorAsOperand(std::string_view name) {
  const Attribute& attribute = *Read(name);
  TensorReader& tensors = scope_.model().tensors();
  absl::StatusOr<Tensor> tensor = attribute.sparse_tensor
                                      ? tensors.Read(*attribute.sparse_tensor)
                                      : tensors.Read(attribute.tensors[0]);
  if (!tensor.ok())
    return WithContext(tensor.status(), "attribute " + Quote(name));
  tensor->naming = Naming::kAttribute;
  return scope_.Add(*std::move(tensor), name);
}

absl::StatusOr<int> NodeReader::ImportGraphs(
    std::initializer_list<std::string_view> names,
    std::span<const DataType> input_types) {
  std::vector<NestedGraph> graphs;
  for (const std::string_view name : names)
    graphs.push_back({name, Read(name)->graphs[0]});
  return ImportNestedGraphs(graphs, input_types, scope_, node_);
}

const Subgraph& NodeReader::callee(int index) const {
  return scope_.model().subgraphs()[node_.subgraphs[index]];
}

}  // namespace assay::onnx
