#include "backends/runtime/constants.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "backends/runtime/densify.h"
#include "backends/runtime/memory.h"
#include "backends/runtime/request_state.h"
#include "backends/thread_pool.h"
#include "base/saturating.h"

namespace assay {
namespace {

int64_t DenseBytes(const Tensor& tensor) {
  return ByteSize(tensor.dtype, tensor.shape.ElementCount().value());
}

// None of these can fail on its data, or make more elements than it reads.
bool CanFold(const Subgraph& subgraph, const Node& node) {
  const bool converts = IsView(node.kind) || node.kind == OpKind::kDequantize ||
                        node.kind == OpKind::kQuantize ||
                        node.kind == OpKind::kCast ||
                        node.kind == OpKind::kTranspose;
  if (!converts) return false;
  const Tensor& result = subgraph.tensors[node.outputs[0]];
  // Reading a numeral can fail, and a new string lasts only for one request.
  if (node.kind == OpKind::kCast &&
      (result.dtype == DataType::kString ||
       subgraph.tensors[node.inputs[0]].dtype == DataType::kString)) {
    return false;
  }
  return !result.is_variable() && result.shape.is_static() &&
         std::ranges::all_of(node.inputs, [&](TensorId id) {
           return id == kNoTensor || subgraph.tensors[id].is_constant();
         });
}

// Runs a kernel that needs nothing but its operands.
class FoldingContext final : public RequestContext {
 public:
  using RequestContext::RequestContext;

  absl::Status AllocateOutput(int /*i*/, const Extents& /*dims*/) override {
    return NotWhileFolding();
  }
  absl::StatusOr<std::span<const TensorView>> Call(
      int /*index*/, std::span<const TensorView> /*arguments*/) override {
    return NotWhileFolding();
  }

 private:
  static absl::Status NotWhileFolding() {
    return absl::InternalError("a folded operator depends on a run");
  }
};

class ConstantPreparer {
 public:
  ConstantPreparer(Graph& graph, const Backend& reference, const Limits& limits)
      : graph_(graph), reference_(reference), state_(limits, /*threads=*/1) {}

  absl::Status Prepare(Subgraph& subgraph) {
    std::vector<bool> folded(subgraph.tensors.size());
    for (const Node& node : subgraph.nodes) {
      if (IsFolded(subgraph, node)) folded[node.outputs[0]] = true;
    }
    for (size_t id = 0; id < folded.size(); ++id) {
      if (subgraph.tensors[id].is_constant() && !folded[id])
        RETURN_IF_ERROR(Normalize(subgraph.tensors[id]));
    }
    for (const Node& node : subgraph.nodes) {
      if (IsFolded(subgraph, node)) RETURN_IF_ERROR(Fold(subgraph, node));
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<std::span<std::byte>> Allocate(int64_t bytes) {
    auto buffer = std::make_shared<HostBuffer>();
    RETURN_IF_ERROR(buffer->Reserve(bytes, state_.budget()));
    graph_.storage.push_back(buffer);
    return std::span(buffer->data(), bytes);
  }

  absl::Status Normalize(Tensor& tensor) {
    if (tensor.sparsity) {
      ASSIGN_OR_RETURN(const std::span<std::byte> dense,
                       Allocate(DenseBytes(tensor)));
      Densify(tensor, dense);
      tensor.sparsity.reset();
      tensor.data = dense;
      return absl::OkStatus();
    }
    const bool is_bool = tensor.dtype == DataType::kBool;
    const auto alignment =
        static_cast<uintptr_t>(std::min<int64_t>(ByteSize(tensor.dtype, 1), 8));
    if (!is_bool &&
        reinterpret_cast<uintptr_t>(tensor.data.data()) % alignment == 0)
      return absl::OkStatus();
    ByteSpan& copy = copies_[{tensor.data.data(), tensor.data.size(), is_bool}];
    if (copy.data() == nullptr) {
      ASSIGN_OR_RETURN(const std::span<std::byte> bytes,
                       Allocate(std::ssize(tensor.data)));
      std::ranges::copy(tensor.data, bytes.begin());
      if (is_bool) NormalizeBools(bytes);
      copy = bytes;
    }
    tensor.data = copy;
    return absl::OkStatus();
  }

  absl::Status Fold(Subgraph& subgraph, const Node& node) {
    Tensor& result = subgraph.tensors[node.outputs[0]];
    if (IsView(node.kind)) {
      result.data = subgraph.tensors[node.inputs[0]].data;
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(result.data, Allocate(DenseBytes(result)));
    if (result.data.empty()) return absl::OkStatus();
    const auto view = [&](TensorId id) {
      return id == kNoTensor ? TensorView()
                             : ViewOf(subgraph.tensors[id],
                                      subgraph.tensors[id].shape.extents());
    };
    std::vector<TensorView> inputs(node.inputs.size());
    std::ranges::transform(node.inputs, inputs.begin(), view);
    const TensorView output = view(node.outputs[0]);
    const TensorView no_scratch;
    FoldingContext context(NodeView(graph_, subgraph, node), inputs,
                           {&output, 1}, no_scratch, state_);
    ASSIGN_OR_RETURN(const std::unique_ptr<Kernel> kernel,
                     reference_.Compile(context.node()));
    ASSIGN_OR_RETURN(const std::unique_ptr<BoundKernel> bound,
                     kernel->Bind(context));
    return bound->Run(context);
  }

  Graph& graph_;
  const Backend& reference_;
  RequestState state_;
  // Tensors may share a buffer.
  std::map<std::tuple<const std::byte*, size_t, bool>, ByteSpan> copies_;
};

}  // namespace

int64_t DenseBytesOfSparseConstants(const Graph& graph) {
  int64_t bytes = 0;
  for (const Subgraph& subgraph : graph.subgraphs) {
    for (const Tensor& tensor : subgraph.tensors) {
      if (subgraph.reachable && tensor.sparsity)
        bytes = SaturatingAdd(bytes, DenseBytes(tensor));
    }
  }
  return bytes;
}

void MarkFoldedConstants(Graph& graph, const Backend& reference,
                         const Limits& limits) {
  // Half is left for aligned copies.
  int64_t room = SaturatingAdd(limits.max_memory_bytes / 2,
                               -DenseBytesOfSparseConstants(graph));
  for (Subgraph& subgraph : graph.subgraphs) {
    if (!subgraph.reachable) continue;
    for (const Node& node : subgraph.nodes) {
      if (!CanFold(subgraph, node) ||
          !reference.Supports(NodeView(graph, subgraph, node)).ok())
        continue;
      Tensor& result = subgraph.tensors[node.outputs[0]];
      const int64_t bytes = IsView(node.kind) ? 0 : DenseBytes(result);
      if (bytes > room) continue;
      room -= bytes;
      result.lifetime = Lifetime::kConstant;
    }
  }
}

absl::Status PrepareConstants(Graph& graph, const Backend& reference,
                              const Limits& limits) {
  ConstantPreparer preparer(graph, reference, limits);
  for (Subgraph& subgraph : graph.subgraphs) {
    if (subgraph.reachable) RETURN_IF_ERROR(preparer.Prepare(subgraph));
  }
  return absl::OkStatus();
}

void NormalizeBools(std::span<std::byte> bools) {
  for (std::byte& value : bools) value = std::byte{value != std::byte{0}};
}

TensorView ViewOf(const Tensor& tensor, Extents dims) {
  return {.dtype = tensor.dtype,
          .dims = std::move(dims),
          .quantization = &tensor.quantization,
          .data = tensor.is_constant()
                      ? const_cast<std::byte*>(tensor.data.data())
                      : nullptr};
}

}  // namespace assay
