#include "backends/runtime/placement.h"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "base/saturating.h"
#include "validator/ir/liveness.h"
#include "validator/ops/op_context.h"

namespace assay {
namespace {

// Sizes only have to be in proportion, so an open one is guessed.
constexpr int64_t kGuessedExtent = 16;
constexpr int64_t kGuessedElements = 1024;
// What a crossing costs besides its bytes.
constexpr int64_t kCrossingBytes = 256;

int64_t GuessBytes(const Tensor& tensor) {
  int64_t count = tensor.shape.has_rank() ? 1 : kGuessedElements;
  for (const Dim& extent : tensor.shape.dims())
    count = SaturatingMul(count, extent.value_or(kGuessedExtent));
  return ByteSize(tensor.dtype, count);
}

// It takes about as long as a pass over its operands.
bool IsCheap(OpKind kind) {
  using enum OpKind;
  const auto among = [=](OpKind first, OpKind last) {
    return kind >= first && kind <= last;
  };
  return among(kPool, kResize) || among(kQuantizeLinear, kDynamicQuantize) ||
         among(kBatchNorm, kMeanVarianceNorm) || among(kResample, kCompress);
}

// Nodes on the device that hand tensors to each other, or read the same one.
struct Island {
  bool IsCostly() const {
    return cheap && interrupts_host && crossing >= written;
  }

  bool cheap = true;
  // Otherwise only the request's own tensors cross, and the caller has asked
  // for the device.
  bool interrupts_host = false;
  // In bytes.
  int64_t crossing = 0;
  int64_t written = 0;
};

class IslandFinder {
 public:
  IslandFinder(const Subgraph& subgraph, const std::vector<bool>& on_device)
      : subgraph_(subgraph),
        on_device_(on_device),
        roots_(FindLiveness(subgraph).roots),
        uses_(subgraph.tensors.size()),
        leaders_(subgraph.nodes.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  std::vector<bool> Run(bool is_called) && {
    for (int32_t i = 0; i < std::ssize(subgraph_.nodes); ++i) AddNode(i);
    for (const auto* ports : {&subgraph_.inputs, &subgraph_.outputs}) {
      for (const TensorId id : *ports) {
        uses_[roots_[id]].on_host = true;
        uses_[roots_[id]].by_host_operator |= is_called;
      }
    }
    std::vector<Island> islands = Weigh();
    std::vector<bool> costly(subgraph_.nodes.size());
    for (int32_t i = 0; i < std::ssize(costly); ++i)
      costly[i] = on_device_[i] && islands[LeaderOf(i)].IsCostly();
    return costly;
  }

 private:
  // Of a root.
  struct Uses {
    // One of the nodes on the device that read or write it, if any does.
    int32_t device_node = -1;
    bool written_on_device = false;
    bool on_host = false;
    bool by_host_operator = false;
  };

  int32_t LeaderOf(int32_t node) {
    while (leaders_[node] != node)
      node = leaders_[node] = leaders_[leaders_[node]];
    return node;
  }

  void AddNode(int32_t position) {
    const Node& node = subgraph_.nodes[position];
    if (SharesMemory(subgraph_, node) || ReadsOnlyShape(node.kind)) return;
    const bool on_device = on_device_[position];
    for (int i = 0; i < std::ssize(node.inputs); ++i)
      AddUse(node.inputs[i], position,
             on_device && !IsGeometryOperand(node.kind, i));
    for (const TensorId id : node.outputs) {
      AddUse(id, position, on_device);
      uses_[id].written_on_device = on_device;
    }
  }

  void AddUse(TensorId id, int32_t node, bool on_device) {
    if (id == kNoTensor || subgraph_.tensors[id].is_constant()) return;
    Uses& uses = uses_[roots_[id]];
    if (!on_device) {
      uses.on_host = uses.by_host_operator = true;
    } else if (uses.device_node < 0) {
      uses.device_node = node;
    } else {
      leaders_[LeaderOf(node)] = LeaderOf(uses.device_node);
    }
  }

  // For each leader.
  std::vector<Island> Weigh() {
    std::vector<Island> islands(subgraph_.nodes.size());
    for (int32_t i = 0; i < std::ssize(islands); ++i)
      islands[LeaderOf(i)].cheap &= IsCheap(subgraph_.nodes[i].kind);
    for (TensorId root = 0; root < std::ssize(uses_); ++root) {
      const Uses& uses = uses_[root];
      if (uses.device_node < 0) continue;
      Island& island = islands[LeaderOf(uses.device_node)];
      const int64_t bytes = GuessBytes(subgraph_.tensors[root]);
      if (uses.written_on_device)
        island.written = SaturatingAdd(island.written, bytes);
      if (uses.on_host) {
        island.crossing = SaturatingAdd(island.crossing,
                                        SaturatingAdd(bytes, kCrossingBytes));
      }
      island.interrupts_host |= uses.by_host_operator;
    }
    return islands;
  }

  const Subgraph& subgraph_;
  const std::vector<bool>& on_device_;
  std::vector<TensorId> roots_;
  std::vector<Uses> uses_;
  // A forest with one tree for each island.
  std::vector<int32_t> leaders_;
};

}  // namespace

std::vector<bool> FindShapeArithmetic(const Subgraph& subgraph) {
  std::vector<bool> from_shapes(subgraph.tensors.size());
  const auto is_from_shapes = [&](TensorId id) {
    return id != kNoTensor && from_shapes[id];
  };
  const auto is_known = [&](TensorId id) {
    return id == kNoTensor || from_shapes[id] ||
           subgraph.tensors[id].is_constant();
  };
  const auto is_tracked = [&](TensorId id) {
    return kTrackedTypes.contains(subgraph.tensors[id].dtype);
  };
  std::vector<bool> found;
  for (const Node& node : subgraph.nodes) {
    found.push_back(ReadsOnlyShape(node.kind) ||
                    (node.subgraphs.empty() &&
                     std::ranges::any_of(node.inputs, is_from_shapes) &&
                     std::ranges::all_of(node.inputs, is_known) &&
                     std::ranges::all_of(node.outputs, is_tracked)));
    for (const TensorId id : node.outputs) from_shapes[id] = found.back();
  }
  return found;
}

bool IsGeometryOperand(OpKind kind, int input) {
  switch (kind) {
    case OpKind::kFill:
      return input == 0;
    case OpKind::kPad:
      return input == 1 || input == 3;
    case OpKind::kArgReduce:
    case OpKind::kAxisSlice:
    case OpKind::kBatchToSpace:
    case OpKind::kBroadcastTo:
    case OpKind::kReduce:
    case OpKind::kResample:
    case OpKind::kResize:
    case OpKind::kReverse:
    case OpKind::kSlice:
    case OpKind::kSpaceToBatch:
    case OpKind::kSplit:
    case OpKind::kStridedSlice:
    case OpKind::kTile:
    case OpKind::kTranspose:
      return input > 0;
    default:
      return false;
  }
}

std::vector<bool> FindCostlyIslands(const Subgraph& subgraph,
                                    const std::vector<bool>& on_device,
                                    bool is_called) {
  return IslandFinder(subgraph, on_device).Run(is_called);
}

}  // namespace assay
