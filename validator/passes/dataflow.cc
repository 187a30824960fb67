#include <vector>

#include "validator/passes/passes.h"
#include "validator/passes/tensor_uses.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

bool IsRecurrent(OpKind kind) {
  using enum OpKind;
  return kind == kLstm || kind == kBasicLstm || kind == kBidirectionalLstm ||
         kind == kRnn || kind == kBidirectionalRnn || kind == kSvdf;
}

// For each tensor, whether it is a variable that a recurrent operator takes.
std::vector<bool> FindRecurrentState(const Subgraph& subgraph) {
  std::vector<bool> state(subgraph.tensors.size());
  for (const Node& node : subgraph.nodes) {
    if (!IsRecurrent(node.kind)) continue;
    for (const TensorId id : node.inputs) {
      if (id != kNoTensor) state[id] = subgraph.tensors[id].is_variable();
    }
  }
  return state;
}

class DataflowChecker {
 public:
  DataflowChecker(Subgraph& subgraph, int32_t index, Findings& findings)
      : subgraph_(subgraph),
        index_(index),
        findings_(findings),
        uses_(FindTensorUses(subgraph)),
        recurrent_state_(FindRecurrentState(subgraph)),
        writers_(subgraph.tensors.size(), kNoWriter) {}

  void Run() {
    for (int32_t i = 0; i < std::ssize(subgraph_.nodes); ++i) CheckWrites(i);
    for (int32_t i = 0; i < std::ssize(subgraph_.nodes); ++i) CheckReads(i);
    for (size_t i = 0; i < subgraph_.outputs.size(); ++i) {
      const TensorId id = subgraph_.outputs[i];
      if (writers_[id] != kNoWriter || HasValueAtStart(id)) continue;
      ReportUnwritten(
          Fault(
              Rule::kGraphIoList,
              "output %d is %s, which has no data and which no operator writes",
              i, Label(id)),
          {index_, -1, id});
    }
  }

 private:
  static constexpr int32_t kNoWriter = -1;

  std::string Label(TensorId id) const { return TensorLabel(subgraph_, id); }

  void CheckWrites(int32_t position) {
    Node& node = subgraph_.nodes[position];
    for (const TensorId id : node.outputs) {
      if (subgraph_.tensors[id].faulty ||
          findings_.Check(CheckWrite(id), {index_, position, id})) {
        writers_[id] = position;
        continue;
      }
      node.faulty = true;
      ++misdirected_writes_;
      // Either of the two writers may be the wrong one.
      if (writers_[id] != kNoWriter) subgraph_.tensors[id].faulty = true;
    }
  }

  absl::Status CheckWrite(TensorId id) const {
    const Tensor& tensor = subgraph_.tensors[id];
    // Converters compute an initial state in place, as when it is float16.
    const bool writable =
        tensor.lifetime == Lifetime::kComputed || recurrent_state_[id];
    if (!writable || uses_[id].graph_input) {
      const char* source =
          uses_[id].graph_input ? "an input of the subgraph" : "a variable";
      return Fault(Rule::kGraphWriteToSource, "it writes %s, which is %s",
                   Label(id), tensor.is_constant() ? "a constant" : source);
    }
    if (writers_[id] == kNoWriter) return absl::OkStatus();
    return Fault(Rule::kGraphSingleWriter, "it writes %s, which %s writes too",
                 Label(id), NodeLabel(subgraph_.nodes[writers_[id]]));
  }

  void CheckReads(int32_t position) {
    Node& node = subgraph_.nodes[position];
    if (node.faulty) return;
    if (node.kind == OpKind::kOpaque && node.inputs.empty()) {
      findings_.Warn(
          Fault(Rule::kGraphSourceNode,
                "it has no input, and is not known as a source of values"),
          {index_, position});
    }
    for (const TensorId id : node.inputs) {
      if (id == kNoTensor || subgraph_.tensors[id].faulty) continue;
      const Location location = {index_, position, id};
      const int32_t writer = writers_[id];
      if (writer == position) {
        findings_.Check(
            Fault(Rule::kGraphWriteToSource,
                  "it writes %s, which is its own input", Label(id)),
            location);
        node.faulty = true;
      } else if (writer > position) {
        findings_.Check(
            Fault(Rule::kGraphExecutionOrder, "it reads %s before %s writes it",
                  Label(id), NodeLabel(subgraph_.nodes[writer])),
            location);
        subgraph_.tensors[id].faulty = node.faulty = true;
      } else if (writer == kNoWriter && node.kind != OpKind::kOpaque &&
                 !HasValueAtStart(id)) {
        // An accelerator's custom operator lists its scratch memory as inputs,
        // so it is let off.
        ReportUnwritten(Fault(Rule::kGraphExecutionOrder,
                              "it reads %s, which has no data, is no input, "
                              "and which no operator writes",
                              Label(id)),
                        location);
      }
      if (node.faulty) return;
    }
  }

  bool HasValueAtStart(TensorId id) {
    static constexpr std::byte kNoData[1] = {};
    Tensor& tensor = subgraph_.tensors[id];
    if (tensor.faulty || tensor.lifetime != Lifetime::kComputed ||
        uses_[id].graph_input)
      return true;
    if (Product(tensor.stated_extents) != 0) return false;
    tensor.lifetime = Lifetime::kConstant;
    tensor.shape = Shape::Of(tensor.stated_extents);
    tensor.data = ByteSpan(kNoData).first(0);
    return true;
  }

  // A write that went astray leaves the tensor that it was meant for unwritten.
  void ReportUnwritten(const absl::Status& fault, const Location& location) {
    subgraph_.tensors[location.tensor].faulty = true;
    if (misdirected_writes_ > 0) {
      --misdirected_writes_;
    } else if (!subgraph_.incomplete) {
      findings_.Check(fault, location);
    }
  }

  Subgraph& subgraph_;
  int32_t index_;
  Findings& findings_;
  std::vector<TensorUse> uses_;
  std::vector<bool> recurrent_state_;
  std::vector<int32_t> writers_;
  int misdirected_writes_ = 0;
};

}  // namespace

void CheckDataflow(Graph& graph, Findings& findings) {
  for (int32_t index = 0; index < std::ssize(graph.subgraphs); ++index) {
    if (graph.subgraphs[index].reachable)
      DataflowChecker(graph.subgraphs[index], index, findings).Run();
  }
}

}  // namespace assay
