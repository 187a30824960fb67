#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_MODEL_CONTEXT_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_MODEL_CONTEXT_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "validator/formats/onnx/functions.h"
#include "validator/formats/onnx/messages.h"
#include "validator/formats/onnx/node_order.h"
#include "validator/formats/onnx/opsets.h"
#include "validator/formats/onnx/tensor_reader.h"
#include "validator/ir/graph.h"
#include "validator/ir/limits.h"
#include "validator/report/findings.h"
#include "validator/validated_model.h"

namespace assay::onnx {

// What the import of all graphs of one model shares.
class ModelContext {
 public:
  ModelContext(const ModelMessage& model, const ModelFiles& files,
               const Limits& limits, Graph& graph, Findings& findings);

  const Limits& limits() const { return limits_; }
  Findings& findings() { return findings_; }
  Opsets& opsets() { return opsets_; }
  Functions& functions() { return functions_; }
  NodeOrder& order() { return order_; }
  TensorReader& tensors() { return tensors_; }
  // Addresses stay put.
  std::deque<Subgraph>& subgraphs() { return subgraphs_; }

  // Reports an error, unless `status` is OK or AlreadyReported(). Returns
  // whether it is OK.
  bool Check(const absl::Status& status, const Location& location);
  // For as long as the graph lives.
  std::string_view Keep(std::string text);

  // Calls and nested graphs repeat what the file has once, so a small file
  // could unfold to any size. Past a limit, these report it and the import
  // winds up.
  void CountTensor();
  void CountCopy(int64_t bytes);
  bool exhausted() const { return exhausted_; }

 private:
  void Exhaust(const absl::Status& fault);

  const Limits& limits_;
  Findings& findings_;
  Opsets opsets_;
  Functions functions_;
  NodeOrder order_;
  TensorReader tensors_;
  std::deque<Subgraph> subgraphs_;
  std::shared_ptr<std::deque<std::string>> texts_;
  int64_t tensor_count_ = 0;
  int64_t copy_allowance_;
  bool exhausted_ = false;
};

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_MODEL_CONTEXT_H_
