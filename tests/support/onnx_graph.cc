#include "tests/support/onnx_graph.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "protozero/pbf_writer.hpp"

namespace assay::test {
namespace {

using protozero::pbf_writer;

// Numbers of fields and of types are those of onnx.proto.

int TypeCode(DataType dtype) {
  using enum DataType;
  constexpr DataType kTypes[] = {kUnknown, kFloat32, kUint8,   kInt8,
                                 kUint16,  kInt16,   kInt32,   kInt64,
                                 kString,  kBool,    kFloat16, kFloat64};
  return static_cast<int>(std::ranges::find(kTypes, dtype) - kTypes);
}

void AddAttribute(pbf_writer attribute, const std::string& name,
                  const OnnxGraph::Attribute& value) {
  constexpr int kTypes[] = {2, 1, 3, 7};
  attribute.add_string(1, name);
  attribute.add_int32(20, kTypes[value.index()]);
  if (const auto* number = std::get_if<float>(&value))
    attribute.add_float(2, *number);
  if (const auto* integer = std::get_if<int>(&value))
    attribute.add_int64(3, *integer);
  if (const auto* text = std::get_if<std::string>(&value))
    attribute.add_string(4, *text);
  if (const auto* list = std::get_if<Extents>(&value))
    attribute.add_packed_int64(8, list->begin(), list->end());
}

}  // namespace

std::string OnnxGraph::Input(Array example, bool is_open) {
  std::string name = NewName();
  std::string shape;
  for (const int64_t extent : example.dims) {
    std::string dim;
    if (!is_open) pbf_writer(dim).add_int64(1, extent);
    pbf_writer(shape).add_message(1, dim);
  }
  pbf_writer graph(graph_);
  pbf_writer input(graph, 11);
  input.add_string(1, name);
  pbf_writer type(input, 2);
  pbf_writer tensor(type, 1);
  tensor.add_int32(1, TypeCode(example.dtype));
  tensor.add_message(2, shape);
  absl::StrAppend(&description_, name, " ", TypeName(example.dtype), "[",
                  absl::StrJoin(example.dims, ","), "]\n");
  inputs_.push_back(std::move(example));
  return name;
}

std::string OnnxGraph::Random(const Extents& dims, DataType dtype) {
  return Input(RandomArray(dtype, dims, names_));
}

std::string OnnxGraph::Constant(const Array& array) {
  std::string name = NewName();
  pbf_writer graph(graph_);
  pbf_writer tensor(graph, 5);
  tensor.add_packed_int64(1, array.dims.begin(), array.dims.end());
  tensor.add_int32(2, TypeCode(array.dtype));
  tensor.add_string(8, name);
  tensor.add_bytes(9, Encode(array));
  return name;
}

std::string OnnxGraph::Weights(const Extents& dims) {
  Array array = RandomArray(DataType::kFloat32, dims, names_);
  // Larger ones would make a recurrent layer chaotic.
  for (double& value : array.values) value /= 4;
  return Constant(array);
}

std::string OnnxGraph::Integers(const Extents& values) {
  absl::StrAppend(&description_, "t", names_, " = ", absl::StrJoin(values, ","),
                  "\n");
  return Constant(
      {DataType::kInt64, {std::ssize(values)}, {values.begin(), values.end()}});
}

OnnxGraph::Names OnnxGraph::AddNode(const std::string& type,
                                    const Names& inputs,
                                    const Attributes& attributes, int outputs) {
  pbf_writer graph(graph_);
  pbf_writer node(graph, 1);
  Names names;
  for (const std::string& input : inputs) node.add_string(1, input);
  while (std::ssize(names) < outputs)
    node.add_string(2, names.emplace_back(NewName()));
  node.add_string(4, type);
  absl::StrAppend(&description_, names[0], " = ", type, "(",
                  absl::StrJoin(inputs, ","), ")");
  for (const auto& [name, value] : attributes) {
    AddAttribute({node, 5}, name, value);
    absl::StrAppend(&description_, " ", name);
  }
  description_ += "\n";
  return names;
}

std::string OnnxGraph::Node(const std::string& type, const Names& inputs,
                            const Attributes& attributes) {
  return AddNode(type, inputs, attributes, 1)[0];
}

void OnnxGraph::Result(const std::string& type, const Names& inputs,
                       const Attributes& attributes, int outputs) {
  for (const std::string& name : AddNode(type, inputs, attributes, outputs)) {
    pbf_writer graph(graph_);
    pbf_writer(graph, 12).add_string(1, name);
  }
}

std::string OnnxGraph::Serialize() const {
  std::string graph = graph_;
  pbf_writer(graph).add_string(2, "test");
  std::string file;
  pbf_writer model(file);
  model.add_int64(1, 11);
  model.add_message(7, graph);
  pbf_writer(model, 8).add_int64(2, 23);
  return file;
}

}  // namespace assay::test
