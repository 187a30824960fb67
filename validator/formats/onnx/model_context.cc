#include "validator/formats/onnx/model_context.h"

#include <utility>

#include "validator/formats/onnx/already_reported.h"
#include "validator/report/fault.h"

namespace assay::onnx {
namespace {

// A number of one byte in the file takes eight.
constexpr int64_t kCopiesForEachByte = 16;
constexpr int64_t kLeastCopyAllowance = 256 << 20;

}  // namespace

ModelContext::ModelContext(const ModelMessage& model, const ModelFiles& files,
                           const Limits& limits, Graph& graph,
                           Findings& findings)
    : limits_(limits),
      findings_(findings),
      opsets_(model, findings),
      functions_(model, findings),
      tensors_(files, limits, graph),
      texts_(std::make_shared<std::deque<std::string>>()),
      copy_allowance_(kLeastCopyAllowance +
                      kCopiesForEachByte *
                          std::ssize(files[0].contents.bytes())) {
  graph.storage.push_back(texts_);
}

bool ModelContext::Check(const absl::Status& status, const Location& location) {
  if (!IsAlreadyReported(status) && !exhausted_)
    findings_.Check(status, location);
  return status.ok();
}

std::string_view ModelContext::Keep(std::string text) {
  CountCopy(std::ssize(text));
  return texts_->emplace_back(std::move(text));
}

void ModelContext::CountTensor() {
  if (++tensor_count_ <= limits_.max_tensors) return;
  Exhaust(Fault(Rule::kLimitGraphSize, "the model has more tensors than %s",
                DescribeLimit(limits_, &Limits::max_tensors)));
}

void ModelContext::CountCopy(int64_t bytes) {
  copy_allowance_ -= bytes;
  if (copy_allowance_ >= 0) return;
  Exhaust(Fault(Rule::kLimitGraphSize,
                "with its functions written out, the model's names and "
                "attributes take more than %d times the file's size",
                kCopiesForEachByte));
}

void ModelContext::Exhaust(const absl::Status& fault) {
  Check(fault, {});
  exhausted_ = true;
}

}  // namespace assay::onnx
