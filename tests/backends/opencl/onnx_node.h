#ifndef ASSAY_TESTS_BACKENDS_OPENCL_ONNX_NODE_H_
#define ASSAY_TESTS_BACKENDS_OPENCL_ONNX_NODE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "backends/backend.h"
#include "tests/support/run_model.h"

namespace assay::test {

// An ONNX model of one operator, with seeded operands.
class OnnxNode {
 public:
  explicit OnnxNode(std::string type, int outputs = 1)
      : type_(std::move(type)), outputs_(outputs) {}

  OnnxNode& Add(Array operand, bool constant);
  OnnxNode& Add(DataType dtype, const Extents& dims, bool constant = false);
  OnnxNode& Floats(const Extents& dims, bool constant = false) {
    return Add(DataType::kFloat32, dims, constant);
  }
  // An absent operand.
  OnnxNode& Skip();

  OnnxNode& Int(const std::string& name, int64_t value);
  OnnxNode& Float(const std::string& name, float value);
  OnnxNode& Text(const std::string& name, const std::string& value);
  OnnxNode& Ints(const std::string& name, const Extents& values);
  OnnxNode& Texts(const std::string& name,
                  const std::vector<std::string>& values);

  // Expects the reference's outputs, with no multiply-add left to it.
  void ExpectMatchesReference(std::shared_ptr<const Backend> backend,
                              double tolerance) const;

 private:
  std::string Model() const;

  std::string type_;
  int outputs_;
  uint32_t operands_ = 0;
  // Encoded fields of the node and of the graph.
  std::string node_;
  std::string graph_;
  std::vector<Array> inputs_;
  std::string description_;
};

}  // namespace assay::test

#endif  // ASSAY_TESTS_BACKENDS_OPENCL_ONNX_NODE_H_
