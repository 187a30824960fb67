#include "validator/formats/onnx/importer.h"

#include <algorithm>
#include <iterator>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "validator/formats/onnx/graph_importer.h"
#include "validator/formats/onnx/messages.h"
#include "validator/formats/onnx/model_context.h"
#include "validator/report/fault.h"

namespace assay::onnx {
namespace {

constexpr int64_t kNewestIrVersion = 14;
// The format sets no limit. This keeps sizes in bytes within int64.
constexpr int64_t kMaxElements = int64_t{1} << 56;

void CheckHeader(const ModelMessage& model, Findings& findings) {
  if (model.ir_version < 1 || model.ir_version > kNewestIrVersion) {
    findings.Check(Fault(
        Rule::kOnnxIrVersion, "the IR version is %s, but Assay knows 1 to %d",
        model.ir_version == 0 ? "not set" : absl::StrCat(model.ir_version),
        kNewestIrVersion));
  }
  absl::flat_hash_set<std::string_view> keys;
  for (const KeyValue& entry : model.metadata) {
    if (!keys.insert(entry.key).second)
      findings.Warn(Fault(Rule::kOnnxNames,
                          "more than one metadata entry has the key %s",
                          Quote(entry.key)));
  }
}

absl::Status CheckHasGraph(const ModelMessage& model) {
  if (model.graph) return absl::OkStatus();
  return WithHint(Fault(Rule::kOnnxIrVersion, "the file has no graph"),
                  "Check that the file is whole, and is not another Protobuf "
                  "format, such as TensorFlow's saved_model.pb.");
}

absl::Status CheckExpandedSize(int64_t operators, const Limits& limits) {
  if (operators <= limits.max_operators) return absl::OkStatus();
  return Fault(
      Rule::kLimitGraphSize,
      "with its functions written out, the model has %d operators, over %s",
      operators, DescribeLimit(limits, &Limits::max_operators));
}

}  // namespace

bool ImportModel(const ModelFiles& files, const Limits& limits, Graph& graph,
                 Findings& findings) {
  graph.format = kOnnxFormat;
  graph.max_elements = kMaxElements;
  const absl::StatusOr<ModelMessage> model =
      ParseModel(files[0].contents.bytes(), limits);
  if (!findings.Check(model.status()) || !findings.Check(CheckHasGraph(*model)))
    return false;
  CheckHeader(*model, findings);
  ModelContext context(*model, files, limits, graph, findings);
  if (!findings.Check(CheckExpandedSize(
          context.functions().ExpandedSize(model->graph->nodes), limits)))
    return false;
  graph.opset = context.opsets().standard();
  graph.entry_points.push_back(ImportMainGraph(*model->graph, context));
  std::ranges::move(context.subgraphs(), std::back_inserter(graph.subgraphs));
  return !context.exhausted();
}

}  // namespace assay::onnx
