#include "validator/formats/tflite/entry_points.h"

#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "validator/formats/port_names.h"
#include "validator/report/fault.h"

namespace assay::tflite {
namespace {

constexpr Rule kRule = Rule::kTfliteSignature;
using SignaturePorts =
    flatbuffers::Vector<flatbuffers::Offset<fb::SignaturePort>>;
using TensorSet = absl::flat_hash_set<TensorId>;

// Real files leave names out and repeat them, but a caller needs one for each
// port.
class PortList {
 public:
  PortList(File& file, const char* role, std::vector<Port>& ports)
      : file_(file), names_(role), ports_(ports) {}

  absl::Status Add(std::string_view name, TensorId tensor) {
    RETURN_IF_ERROR(file_.Charge(std::ssize(name)));
    ports_.push_back({names_.Unique(name), tensor});
    return absl::OkStatus();
  }

  bool renamed() const { return names_.renamed(); }

 private:
  File& file_;
  PortNames names_;
  std::vector<Port>& ports_;
};

absl::Status AddMainPorts(const Subgraph& main,
                          const std::vector<TensorId>& ids, PortList ports) {
  for (const TensorId id : ids)
    RETURN_IF_ERROR(ports.Add(main.tensors[id].name, id));
  return absl::OkStatus();
}

class SignatureImporter {
 public:
  SignatureImporter(File& file, Graph& graph, Findings& findings)
      : file_(file), graph_(graph), findings_(findings) {}

  absl::Status Import(const fb::Signature& source, uint32_t index) {
    if (source.key() == nullptr)
      return Fault(kRule, "signature %d has no key", index);
    RETURN_IF_ERROR(file_.Charge(source.key()->size()));
    EntryPoint entry = {.name = ToUtf8(TextOf(source.key()))};
    if (source.subgraph() >= graph_.subgraphs.size()) {
      return Fault(
          kRule,
          "signature %s is of subgraph %d, but the file has %d subgraphs",
          Quote(entry.name), source.subgraph(), graph_.subgraphs.size());
    }
    entry.subgraph = static_cast<int32_t>(source.subgraph());
    const Subgraph& subgraph = graph_.subgraphs[entry.subgraph];
    RETURN_IF_ERROR(file_.Charge(
        4 * (std::ssize(subgraph.inputs) + std::ssize(subgraph.outputs))));
    RETURN_IF_ERROR(AddPorts(entry, source.inputs(), "input", entry.inputs));
    RETURN_IF_ERROR(AddPorts(entry, source.outputs(), "output", entry.outputs));
    if (findings_.Warn(CheckCallable(entry), {entry.subgraph}))
      graph_.entry_points.push_back(std::move(entry));
    return absl::OkStatus();
  }

 private:
  absl::Status AddPorts(const EntryPoint& entry, const SignaturePorts* sources,
                        const char* role, std::vector<Port>& ports) {
    if (sources == nullptr)
      return Fault(kRule, "signature %s has no list of %ss", Quote(entry.name),
                   role);
    const size_t tensor_count = graph_.subgraphs[entry.subgraph].tensors.size();
    PortList list(file_, role, ports);
    for (const fb::SignaturePort* port : *sources) {
      if (port->tensor() >= tensor_count) {
        return Fault(kRule,
                     "%s %s of signature %s is tensor %d, but subgraph %d has "
                     "%d tensors",
                     role, Quote(TextOf(port->name())), Quote(entry.name),
                     port->tensor(), entry.subgraph, tensor_count);
      }
      RETURN_IF_ERROR(list.Add(TextOf(port->name()),
                               static_cast<TensorId>(port->tensor())));
    }
    if (list.renamed()) {
      findings_.Warn(Fault(kRule, "signature %s gives two %ss one name",
                           Quote(entry.name), role),
                     {entry.subgraph});
    }
    return absl::OkStatus();
  }

  // Tools that edit a graph often leave its signature behind.
  absl::Status CheckCallable(const EntryPoint& entry) {
    const Subgraph& subgraph = graph_.subgraphs[entry.subgraph];
    const auto not_callable = [&](const std::string& reason) {
      return Fault(kRule, "signature %s cannot be called: %s",
                   Quote(entry.name), reason);
    };
    if (entry.name.empty() || !keys_.insert(entry.name).second)
      return not_callable("its key is empty or taken");
    TensorSet inputs;
    for (const Port& port : entry.inputs) inputs.insert(port.tensor);
    if (inputs != TensorSet(subgraph.inputs.begin(), subgraph.inputs.end())) {
      return not_callable("its inputs are not those of its subgraph");
    }
    const TensorSet outputs(subgraph.outputs.begin(), subgraph.outputs.end());
    for (const Port& port : entry.outputs) {
      if (!outputs.contains(port.tensor))
        return not_callable(TensorLabel(subgraph, port.tensor) +
                            " is no output of its subgraph");
    }
    return absl::OkStatus();
  }

  File& file_;
  Graph& graph_;
  Findings& findings_;
  absl::flat_hash_set<std::string> keys_;
};

}  // namespace

void ImportEntryPoints(File& file, Graph& graph, Findings& findings) {
  const Subgraph& main = graph.subgraphs[0];
  EntryPoint& entry = graph.entry_points.emplace_back();
  findings.Check(
      AddMainPorts(main, main.inputs, PortList(file, "input", entry.inputs)));
  findings.Check(AddMainPorts(main, main.outputs,
                              PortList(file, "output", entry.outputs)));

  SignatureImporter signatures(file, graph, findings);
  for (uint32_t i = 0;
       i < SizeOf(file.model().signatures()) && !file.exhausted(); ++i) {
    findings.Check(signatures.Import(*file.model().signatures()->Get(i), i));
  }
}

}  // namespace assay::tflite
