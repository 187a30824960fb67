#include "validator/formats/tflite/importer.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "base/text.h"
#include "validator/formats/tflite/entry_points.h"
#include "validator/formats/tflite/file.h"
#include "validator/formats/tflite/operator_importer.h"
#include "validator/formats/tflite/tensor_importer.h"
#include "validator/report/fault.h"

namespace assay::tflite {
namespace {

constexpr uint32_t kSchemaVersion = 3;

absl::Status CheckSections(const fb::Model& model, const Limits& limits) {
  if (model.buffers() == nullptr)
    return Fault(Rule::kTfliteSections, "the file has no list of buffers");
  if (SizeOf(model.subgraphs()) == 0) {
    return Fault(Rule::kTfliteSections,
                 "the file has no subgraph, but needs at least one");
  }
  int64_t tensors = 0;
  int64_t operators = 0;
  for (uint32_t i = 0; i < model.subgraphs()->size(); ++i) {
    const fb::Subgraph& subgraph = *model.subgraphs()->Get(i);
    if (subgraph.tensors() == nullptr)
      return Fault(Rule::kTfliteSections, "subgraph %d has no list of tensors",
                   i);
    tensors += subgraph.tensors()->size();
    // An empty subgraph takes memory too.
    operators += std::max(SizeOf(subgraph.operators()), 1U);
  }
  if (tensors > limits.max_tensors) {
    return Fault(Rule::kLimitGraphSize, "the model has %d tensors, over %s",
                 tensors, DescribeLimit(limits, &Limits::max_tensors));
  }
  if (operators > limits.max_operators) {
    return Fault(Rule::kLimitGraphSize, "the model has %d operators, over %s",
                 operators, DescribeLimit(limits, &Limits::max_operators));
  }
  return absl::OkStatus();
}

class ModelImporter {
 public:
  ModelImporter(File& file, const Limits& limits, Graph& graph,
                Findings& findings)
      : file_(file),
        model_(file.model()),
        limits_(limits),
        graph_(graph),
        findings_(findings) {}

  bool Run() {
    CheckHeader();
    ImportMetadata();
    OperatorImporter operators(file_, findings_);
    graph_.subgraphs.resize(model_.subgraphs()->size());
    for (int32_t i = 0; i < std::ssize(graph_.subgraphs) && !file_.exhausted();
         ++i) {
      ImportSubgraph(i, operators);
    }
    if (file_.exhausted()) return false;
    operators.CheckUnusedCodes();
    ImportEntryPoints(file_, graph_, findings_);
    return !file_.exhausted();
  }

 private:
  void CheckHeader() {
    if (model_.version() != kSchemaVersion) {
      findings_.Check(Fault(Rule::kTfliteSchemaVersion,
                            "the schema version is %d but must be %d",
                            model_.version(), kSchemaVersion));
    }
    const uint32_t size = model_.buffers()->size() == 0
                              ? 0
                              : SizeOf(model_.buffers()->Get(0)->data());
    if (size > 0) {
      findings_.Warn(Fault(
          Rule::kTfliteBufferZero,
          "buffer 0 holds %d bytes, but index 0 always means no data", size));
    }
  }

  void ImportMetadata() {
    absl::flat_hash_set<std::string_view> names;
    for (uint32_t i = 0; i < SizeOf(model_.metadata()) && !file_.exhausted();
         ++i) {
      const fb::Metadata& entry = *model_.metadata()->Get(i);
      const std::string_view name = TextOf(entry.name());
      if (!findings_.Check(file_.Charge(std::ssize(name)))) return;
      const absl::StatusOr<ByteSpan> data = file_.Buffer(entry.buffer());
      if (entry.name() == nullptr) {
        findings_.Check(
            Fault(Rule::kTfliteMetadata, "metadata entry %d has no name", i));
      } else if (!data.ok()) {
        findings_.Check(Fault(Rule::kTfliteMetadata, "metadata %s: %s",
                              Quote(name), data.status().message()));
      } else if (!names.insert(name).second) {
        findings_.Warn(Fault(Rule::kTfliteMetadata,
                             "more than one metadata entry is named %s",
                             Quote(name)));
      } else if (name == "min_runtime_version") {
        graph_.stated_runtime =
            AsText(*data).substr(0, AsText(*data).find('\0'));
      }
    }
  }

  void ImportSubgraph(int32_t index, OperatorImporter& operators) {
    const fb::Subgraph& source = *model_.subgraphs()->Get(index);
    Subgraph& subgraph = graph_.subgraphs[index];
    subgraph.name = TextOf(source.name());
    if (source.operators() == nullptr || source.inputs() == nullptr ||
        source.outputs() == nullptr) {
      findings_.Warn(
          Fault(Rule::kTfliteSections,
                "the subgraph lacks its list of operators, inputs or outputs"),
          {index});
    }
    const UnsupportedTensors unsupported =
        ImportTensors(file_, index, limits_, graph_, findings_);
    if (file_.exhausted()) return;
    subgraph.inputs = ImportPortList(index, source.inputs(), "input");
    subgraph.outputs = ImportPortList(index, source.outputs(), "output");
    SettleShapelessInputs(source, subgraph);
    operators.Import(index, unsupported, subgraph);
  }

  std::vector<TensorId> ImportPortList(int32_t index,
                                       const flatbuffers::Vector<int32_t>* list,
                                       const char* role) {
    Subgraph& subgraph = graph_.subgraphs[index];
    absl::StatusOr<std::vector<TensorId>> ids = file_.Copy<TensorId>(list);
    if (!findings_.Check(ids.status())) return {};
    for (size_t i = 0; i < ids->size(); ++i) {
      if (!findings_.Check(CheckTensorIndex(subgraph, (*ids)[i], role, i),
                           {index}))
        subgraph.incomplete = true;
    }
    std::erase_if(*ids, [&](TensorId id) {
      return id < 0 || id >= std::ssize(subgraph.tensors);
    });
    return *std::move(ids);
  }

  // An input without axes is a scalar, unless the converter was one that marks
  // known ranks and left this one unmarked.
  static void SettleShapelessInputs(const fb::Subgraph& source,
                                    Subgraph& subgraph) {
    for (const fb::Tensor* tensor : *source.tensors()) {
      if (tensor->has_rank()) return;
    }
    for (const TensorId id : subgraph.inputs) {
      Shape& shape = subgraph.tensors[id].shape;
      if (!shape.has_rank()) shape = Shape::Scalar();
    }
  }

  File& file_;
  const fb::Model& model_;
  const Limits& limits_;
  Graph& graph_;
  Findings& findings_;
};

}  // namespace

bool HasIdentifier(ByteSpan bytes) {
  return bytes.size() >= 8 && fb::ModelBufferHasIdentifier(bytes.data());
}

bool ImportModel(const ModelFiles& files, const Limits& limits, Graph& graph,
                 Findings& findings) {
  graph.format = kTfliteFormat;
  graph.max_elements = INT32_MAX;
  absl::StatusOr<File> file = File::Verify(files);
  return findings.Check(file.status()) &&
         findings.Check(CheckSections(file->model(), limits)) &&
         ModelImporter(*file, limits, graph, findings).Run();
}

}  // namespace assay::tflite
