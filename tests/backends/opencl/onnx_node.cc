#include "tests/backends/opencl/onnx_node.h"

#include <gtest/gtest.h>

#include <protozero/pbf_writer.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "validator/formats/onnx/tensor_reader.h"
#include "validator/validate.h"

// Field numbers are those of onnx.proto.

namespace assay::test {
namespace {

using Writer = protozero::pbf_writer;

constexpr int kIrVersion = 10;
constexpr int kOpset = 23;
enum AttributeType { kFloat = 1, kInt, kString, kInts = 7, kStrings };

int CodeOf(DataType type) {
  int code = 1;
  while (onnx::TypeOfCode(code) != type) ++code;
  return code;
}

void WriteInitializer(Writer tensor, const std::string& name,
                      const Array& array) {
  for (const int64_t extent : array.dims) tensor.add_int64(1, extent);
  tensor.add_int32(2, CodeOf(array.dtype));
  tensor.add_string(8, name);
  tensor.add_bytes(9, Encode(array));
}

std::string TypeOf(const Array& array) {
  std::string shape;
  for (const int64_t extent : array.dims) {
    Writer dims(shape);
    Writer(dims, 1).add_int64(1, extent);
  }
  std::string tensor;
  Writer(tensor).add_int32(1, CodeOf(array.dtype));
  Writer(tensor).add_message(2, shape);
  std::string type;
  Writer(type).add_message(1, tensor);
  return type;
}

template <typename WriteValue>
void AddAttribute(std::string& node, const std::string& name,
                  AttributeType type, const WriteValue& write_value) {
  Writer fields(node);
  Writer attribute(fields, 5);
  attribute.add_string(1, name);
  attribute.add_enum(20, type);
  write_value(attribute);
}

}  // namespace

OnnxNode& OnnxNode::Add(Array operand, bool constant) {
  const std::string name = absl::StrCat("x", operands_++);
  absl::StrAppend(&description_, constant ? " const " : " ",
                  TypeName(operand.dtype), "[",
                  absl::StrJoin(operand.dims, ","), "]");
  Writer(node_).add_string(1, name);
  Writer graph(graph_);
  if (constant) {
    WriteInitializer(Writer(graph, 5), name, operand);
    return *this;
  }
  Writer input(graph, 11);
  input.add_string(1, name);
  input.add_message(2, TypeOf(operand));
  inputs_.push_back(std::move(operand));
  return *this;
}

OnnxNode& OnnxNode::Add(DataType dtype, const Extents& dims, bool constant) {
  return Add(RandomArray(dtype, dims, operands_ + 1), constant);
}

OnnxNode& OnnxNode::Skip() {
  Writer(node_).add_string(1, "");
  description_ += " _";
  return *this;
}

OnnxNode& OnnxNode::Int(const std::string& name, int64_t value) {
  absl::StrAppend(&description_, " ", name, "=", value);
  AddAttribute(node_, name, kInt, [&](Writer& to) { to.add_int64(3, value); });
  return *this;
}

OnnxNode& OnnxNode::Float(const std::string& name, float value) {
  absl::StrAppend(&description_, " ", name, "=", value);
  AddAttribute(node_, name, kFloat,
               [&](Writer& to) { to.add_float(2, value); });
  return *this;
}

OnnxNode& OnnxNode::Text(const std::string& name, const std::string& value) {
  absl::StrAppend(&description_, " ", name, "=", value);
  AddAttribute(node_, name, kString,
               [&](Writer& to) { to.add_string(4, value); });
  return *this;
}

OnnxNode& OnnxNode::Ints(const std::string& name, const Extents& values) {
  absl::StrAppend(&description_, " ", name, "=", absl::StrJoin(values, ","));
  AddAttribute(node_, name, kInts, [&](Writer& to) {
    for (const int64_t value : values) to.add_int64(8, value);
  });
  return *this;
}

OnnxNode& OnnxNode::Texts(const std::string& name,
                          const std::vector<std::string>& values) {
  absl::StrAppend(&description_, " ", name, "=", absl::StrJoin(values, ","));
  AddAttribute(node_, name, kStrings, [&](Writer& to) {
    for (const std::string& value : values) to.add_string(9, value);
  });
  return *this;
}

std::string OnnxNode::Model() const {
  std::string node = node_;
  std::string graph = graph_;
  Writer(node).add_string(4, type_);
  for (int i = 0; i < outputs_; ++i) {
    Writer(node).add_string(2, absl::StrCat("y", i));
    Writer fields(graph);
    Writer(fields, 12).add_string(1, absl::StrCat("y", i));
  }
  Writer(graph).add_message(1, node);
  Writer(graph).add_string(2, "graph");

  std::string model;
  Writer fields(model);
  fields.add_int64(1, kIrVersion);
  fields.add_message(7, graph);
  Writer(fields, 8).add_int64(2, kOpset);
  return model;
}

void OnnxNode::ExpectMatchesReference(std::shared_ptr<const Backend> backend,
                                      double tolerance) const {
  SCOPED_TRACE(type_ + description_);
  const Validation validation =
      Validate({{.contents = Blob::Copy(AsBytes(Model()))}});
  ASSERT_NE(validation.model, nullptr)
      << validation.report.findings(0).message();
  const absl::StatusOr<Outcome> want = RunModel(validation.model, inputs_);
  ASSERT_TRUE(want.ok()) << want.status();
  const absl::StatusOr<Outcome> got =
      RunModel(validation.model, inputs_, {std::move(backend)});
  ASSERT_TRUE(got.ok()) << got.status();
  EXPECT_EQ(got->on(BackendKind::kReference).macs, 0)
      << "the backend declined it";
  for (int i = 0; i < outputs_; ++i) {
    ExpectClose(got->outputs[i], want->outputs[i], tolerance);
  }
}

}  // namespace assay::test
