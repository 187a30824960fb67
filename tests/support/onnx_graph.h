#ifndef ASSAY_TESTS_SUPPORT_ONNX_GRAPH_H_
#define ASSAY_TESTS_SUPPORT_ONNX_GRAPH_H_

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "tests/support/run_model.h"

namespace assay::test {

// Writes a small ONNX file. Each method returns the names that it defines.
class OnnxGraph {
 public:
  using Attribute = std::variant<int, float, std::string, Extents>;
  using Attributes = std::map<std::string, Attribute>;
  using Names = std::vector<std::string>;

  // With `is_open`, the file states only its rank.
  std::string Input(Array example, bool is_open = false);
  std::string Random(const Extents& dims, DataType dtype = DataType::kFloat32);
  std::string Constant(const Array& array);
  std::string Weights(const Extents& dims);
  std::string Integers(const Extents& values);
  std::string Node(const std::string& type, const Names& inputs,
                   const Attributes& attributes = {});
  // A node whose outputs are those of the graph.
  void Result(const std::string& type, const Names& inputs,
              const Attributes& attributes = {}, int outputs = 1);

  std::string Serialize() const;
  const std::vector<Array>& inputs() const { return inputs_; }
  // The operators, attributes and shapes, for a failure's message.
  const std::string& description() const { return description_; }

 private:
  std::string NewName() { return "t" + std::to_string(names_++); }
  Names AddNode(const std::string& type, const Names& inputs,
                const Attributes& attributes, int outputs);

  std::string graph_;
  std::string description_;
  std::vector<Array> inputs_;
  int names_ = 0;
};

}  // namespace assay::test

#endif  // ASSAY_TESTS_SUPPORT_ONNX_GRAPH_H_
