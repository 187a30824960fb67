#include "backends/runtime/constants.h"

#include <algorithm>
#include <utility>

#include "backends/runtime/arena_planner.h"
#include "backends/runtime/densify.h"
#include "backends/runtime/request_state.h"
#include "backends/thread_pool.h"
#include "base/saturating.h"

namespace assay {
namespace {

int64_t DenseBytes(const Tensor& tensor) {
  return ByteSize(tensor.dtype, tensor.shape.ElementCount().value());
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

absl::Status RunAhead(const NodeView& node, std::span<const TensorView> inputs,
                      std::span<const TensorView> outputs,
                      const Backend& reference, const Limits& limits) {
  if (std::ranges::all_of(outputs, [](const TensorView& output) {
        return output.count() == 0;
      }))
    return absl::OkStatus();
  RequestState state(limits, /*threads=*/1);
  const TensorView no_scratch;
  FoldingContext context(node, inputs, outputs, no_scratch, state);
  ASSIGN_OR_RETURN(const std::unique_ptr<Kernel> kernel,
                   reference.Compile(node));
  ASSIGN_OR_RETURN(const std::unique_ptr<BoundKernel> bound,
                   kernel->Bind(context));
  return bound->Run(context);
}

ConstantStore::ConstantStore(Graph& graph, int32_t subgraph,
                             std::span<const Node> deferred,
                             const Backend& reference, const Limits& limits,
                             MemoryBudget& budget, Copies& copies)
    : graph_(graph),
      subgraph_(graph.subgraphs[subgraph]),
      reference_(reference),
      limits_(limits),
      budget_(budget),
      copies_(copies),
      states_(subgraph_.tensors.size()) {
  CountReaders(subgraph_.outputs);
  for (const Node& node : subgraph_.nodes) CountReaders(node.inputs);
  for (size_t i = deferred.size(); i-- > 0;) {
    State& result = states_[deferred[i].outputs[0]];
    result.deferred = &deferred[i];
    if (result.readers > 0) CountReaders(deferred[i].inputs);
  }
}

void ConstantStore::CountReaders(std::span<const TensorId> ids) {
  for (const TensorId id : ids) {
    if (id == kNoTensor) continue;
    ++states_[id].readers;
    if (const auto& blocks = subgraph_.tensors[id].quantization.blocks) {
      ++states_[blocks->scales].readers;
      if (blocks->zero_points != kNoTensor)
        ++states_[blocks->zero_points].readers;
    }
  }
}

absl::Status ConstantStore::Provide(TensorId id) {
  if (id == kNoTensor || std::exchange(states_[id].provided, true))
    return absl::OkStatus();
  const Tensor& tensor = subgraph_.tensors[id];
  if (const auto& blocks = tensor.quantization.blocks) {
    RETURN_IF_ERROR(Provide(blocks->scales));
    RETURN_IF_ERROR(Provide(blocks->zero_points));
  }
  if (!tensor.is_constant()) return absl::OkStatus();
  const Node* deferred = states_[id].deferred;
  return deferred == nullptr ? Normalize(id) : Compute(*deferred);
}

void ConstantStore::Release(TensorId id) {
  if (id == kNoTensor) return;
  State& state = states_[id];
  if (--state.readers > 0 || state.buffer == nullptr) return;
  const ByteSpan data = std::exchange(subgraph_.tensors[id].data, {});
  if (state.buffer.use_count() == 1)
    budget_.GiveBack(AlignedSize(std::ssize(data)));
  state.buffer.reset();
}

absl::Status ConstantStore::Finish() {
  for (const TensorId id : subgraph_.outputs) RETURN_IF_ERROR(Provide(id));
  for (State& state : states_) {
    if (state.buffer) graph_.storage.push_back(std::move(state.buffer));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::span<std::byte>> ConstantStore::Allocate(TensorId id,
                                                             int64_t bytes) {
  auto buffer = std::make_shared<HostBuffer>();
  RETURN_IF_ERROR(buffer->Reserve(bytes, budget_));
  states_[id].buffer = buffer;
  return std::span(buffer->data(), bytes);
}

absl::Status ConstantStore::Normalize(TensorId id) {
  Tensor& tensor = subgraph_.tensors[id];
  if (tensor.sparsity) {
    ASSIGN_OR_RETURN(const std::span<std::byte> dense,
                     Allocate(id, DenseBytes(tensor)));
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
  std::weak_ptr<HostBuffer>& copy =
      copies_[{tensor.data.data(), tensor.data.size(), is_bool}];
  states_[id].buffer = copy.lock();
  if (states_[id].buffer == nullptr) {
    ASSIGN_OR_RETURN(const std::span<std::byte> bytes,
                     Allocate(id, std::ssize(tensor.data)));
    std::ranges::copy(tensor.data, bytes.begin());
    if (is_bool) NormalizeBools(bytes);
    copy = states_[id].buffer;
  }
  tensor.data = {states_[id].buffer->data(), tensor.data.size()};
  return absl::OkStatus();
}

absl::Status ConstantStore::Compute(const Node& node) {
  const auto view = [&](TensorId id) {
    return id == kNoTensor ? TensorView()
                           : ViewOf(subgraph_.tensors[id],
                                    subgraph_.tensors[id].shape.extents());
  };
  std::vector<TensorView> inputs;
  for (const TensorId id : node.inputs) {
    RETURN_IF_ERROR(Provide(id));
    inputs.push_back(view(id));
  }
  const TensorId id = node.outputs[0];
  Tensor& result = subgraph_.tensors[id];
  if (IsView(node.kind)) {
    result.data = subgraph_.tensors[node.inputs[0]].data;
    states_[id].buffer = states_[node.inputs[0]].buffer;
  } else {
    ASSIGN_OR_RETURN(result.data, Allocate(id, DenseBytes(result)));
    const TensorView output = view(id);
    RETURN_IF_ERROR(RunAhead(NodeView(graph_, subgraph_, node), inputs,
                             {&output, 1}, reference_, limits_));
  }
  for (const TensorId input : node.inputs) Release(input);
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
