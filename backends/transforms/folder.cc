#include "backends/transforms/folder.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "base/saturating.h"
#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ops/data_checks.h"

namespace assay::transforms {
namespace {

using enum OpKind;

// These bound the time and the memory that a report's verdicts take.
constexpr int64_t kMostElementsOfNode = 1 << 14;
constexpr int64_t kMostElementsOfModel = 1 << 23;
// Shape arithmetic is no larger.
constexpr int64_t kFewElements = 4 * kMaxTrackedElements;
// ConstantStore recurses through deferred nodes.
constexpr int kMostDeferredDepth = 16;

constexpr TypeSet kNumberTypes =
    TypeSet::All() - TypeSet{DataType::kUnknown, DataType::kString,
                             DataType::kResource, DataType::kVariant};

bool OnlyMovesElements(OpKind kind) {
  constexpr OpKind kKinds[] = {
      kConcat,      kSplit,     kStack,        kUnstack, kTranspose, kSlice,
      kPad,         kAxisSlice, kStridedSlice, kReverse, kTile,      kFill,
      kBroadcastTo, kZerosLike, kTriangle,     kEye,     kSelect};
  return IsView(kind) || std::ranges::count(kKinds, kind) > 0;
}

// The kinds whose result follows from their operands alone, in a time that the
// operands' sizes bound.
bool IsFoldable(OpKind kind) {
  constexpr OpKind kKinds[] = {kUnary,
                               kBinary,
                               kSum,
                               kClip,
                               kByteMap,
                               kCast,
                               kBitcast,
                               kQuantize,
                               kDequantize,
                               kFakeQuantize,
                               kQuantizeLinear,
                               kDequantizeLinear,
                               kReduce,
                               kArgReduce,
                               kCumSum,
                               kBroadcastShapes,
                               kRange,
                               kOneHot,
                               kGather,
                               kGatherNd,
                               kGatherElements,
                               kScatterNd,
                               kScatterElements,
                               kUpdateNd,
                               kUpdateSlice,
                               kMatMul,
                               kGemm,
                               kFullyConnected,
                               kSoftmax,
                               kL2Norm,
                               kBatchNorm,
                               kCosineWindow};
  return OnlyMovesElements(kind) || std::ranges::count(kKinds, kind) > 0;
}

bool HoldsOnlyNumbers(const NodeView& node) {
  const auto holds_numbers = [&](TensorId id) {
    return id == kNoTensor ||
           kNumberTypes.contains(node.subgraph().tensors[id].dtype);
  };
  return std::ranges::all_of(node.node().inputs, holds_numbers) &&
         std::ranges::all_of(node.node().outputs, holds_numbers);
}

int64_t CountOf(const Shape& shape) { return shape.ElementCount().value(); }

bool YieldsConstants(OpContext& op) {
  if (!IsFoldable(op.kind()) || op.data_dependent() || !HoldsOnlyNumbers(op))
    return false;
  for (int i = 0; i < op.input_count(); ++i) {
    if (op.has_input(i) && !op.input(i).is_constant()) return false;
  }
  for (int i = 0; i < op.output_count(); ++i) {
    const Shape& shape = op.outputs()[i].shape;
    if (op.output(i).is_variable() || !shape.is_static() ||
        ProvablyDiffer(shape, op.output(i).shape))
      return false;
  }
  return true;
}

// The elements that computing a node takes, or kSaturated if it cannot be
// computed yet.
int64_t WorkOf(OpContext& op) {
  int64_t work = op.macs().value_or(kSaturated);
  for (int i = 0; i < op.input_count(); ++i) {
    if (!op.has_input(i)) continue;
    if (!HasData(op.input(i)) || op.input(i).quantization.blocks)
      return kSaturated;
    work = SaturatingAdd(work, CountOf(op.shape(i)));
  }
  for (const Value& output : op.outputs())
    work = SaturatingAdd(work, CountOf(output.shape));
  return work;
}

bool IsVector(const Shape& shape) {
  return std::ranges::count(shape.dims(), Dim(1)) + 1 >= shape.rank();
}

void MakeConstant(Tensor& tensor, const Shape& shape, ByteSpan data) {
  tensor.lifetime = Lifetime::kConstant;
  tensor.shape = shape;
  tensor.data = data;
}

}  // namespace

bool HasData(const Tensor& tensor) {
  return tensor.is_constant() && !tensor.sparsity &&
         (!tensor.data.empty() || CountOf(tensor.shape) == 0);
}

bool NeverFailsOnData(const NodeView& node) {
  if (!HoldsOnlyNumbers(node)) return false;
  switch (node.kind()) {
    case kCast:
    case kClip:
    case kByteMap:
    case kQuantize:
    case kDequantize:
      return true;
    case kUnary:
    case kBinary:
    case kSum:
    case kBatchNorm:
      return kFloatTypes.contains(node.input(0).dtype);
    case kReduce:
      return kFloatTypes.contains(node.input(0).dtype) &&
             (!node.has_input(1) || HasData(node.input(1)));
    case kQuantizeLinear:
    case kDequantizeLinear: {
      const Tensor& scales = node.input(LinearQuantizationAttributes::kScale);
      return HasData(scales) &&
             CountOf(scales.shape) <= kMaxElementsCheckedAtUpload;
    }
    default:
      return OnlyMovesElements(node.kind());
  }
}

std::span<std::byte> AllocateConstant(Graph& graph, int64_t bytes) {
  // Even an empty constant has an address.
  auto memory = std::make_shared<std::vector<std::byte>>(bytes + 1);
  graph.storage.push_back(memory);
  return std::span(*memory).first(bytes);
}

Folder::Folder(Graph& graph, const Backend& reference, const Limits& limits)
    : graph_(graph),
      reference_(reference),
      limits_(limits),
      elements_left_(kMostElementsOfModel),
      // Half is left for packed weights.
      bytes_left_(SaturatingAdd(limits.max_memory_bytes / 2,
                                -DenseBytesOfSparseConstants(graph))),
      deferred_(graph.subgraphs.size()) {}

bool Folder::Fold(int32_t subgraph, OpContext& checked) {
  if (!YieldsConstants(checked)) return false;
  Subgraph& owner = graph_.subgraphs[subgraph];
  if (IsView(checked.kind()) && HasData(checked.input(0))) {
    MakeConstant(owner.tensors[checked.node().outputs[0]],
                 checked.outputs()[0].shape, checked.input(0).data);
    return true;
  }
  const int64_t work = WorkOf(checked);
  // Rewrites read vectors, such as a bias, and no other weights.
  const bool is_wanted =
      work <= kFewElements || IsVector(checked.outputs()[0].shape);
  if (!is_wanted && Defer(subgraph, checked)) return true;
  if (Spend(work)) return Compute(owner, checked);
  return is_wanted && Defer(subgraph, checked);
}

bool Folder::Spend(int64_t elements) {
  if (elements > std::min(kMostElementsOfNode, elements_left_)) return false;
  elements_left_ -= elements;
  return true;
}

bool Folder::Compute(Subgraph& subgraph, OpContext& checked) {
  std::vector<std::vector<std::byte>> aligned;
  std::vector<TensorView> inputs(checked.input_count());
  for (int i = 0; i < checked.input_count(); ++i) {
    if (!checked.has_input(i)) continue;
    const Tensor& input = checked.input(i);
    std::vector<std::byte>& copy = aligned.emplace_back(input.data.size() + 1);
    std::ranges::copy(input.data, copy.begin());
    if (input.dtype == DataType::kBool) NormalizeBools(copy);
    inputs[i] = ViewOf(input, input.shape.extents());
    inputs[i].data = copy.data();
  }
  std::vector<TensorView> outputs;
  for (int i = 0; i < checked.output_count(); ++i) {
    TensorView& output = outputs.emplace_back(
        ViewOf(checked.output(i), checked.outputs()[i].shape.extents()));
    output.data = AllocateConstant(graph_, output.byte_size()).data();
  }
  // A node that fails stays, and fails the requests that reach it.
  if (!RunAhead(checked, inputs, outputs, reference_, limits_).ok())
    return false;
  for (int i = 0; i < checked.output_count(); ++i) {
    MakeConstant(subgraph.tensors[checked.node().outputs[i]],
                 checked.outputs()[i].shape,
                 {outputs[i].data, outputs[i].byte_size()});
  }
  return true;
}

bool Folder::Defer(int32_t subgraph, OpContext& checked) {
  const Node& node = checked.node();
  // Backends read axes and positions before anything is loaded.
  if (node.outputs.size() != 1 || !NeverFailsOnData(checked) ||
      kIndexTypes.contains(checked.output().dtype))
    return false;
  int depth = 1;
  for (const TensorId id : node.inputs) {
    if (const auto found = depths_.find({subgraph, id}); found != depths_.end())
      depth = std::max(depth, found->second + 1);
  }
  const Shape& shape = checked.outputs()[0].shape;
  // The room also bounds the time, which a reduction's input decides.
  const int64_t count = std::max(
      CountOf(shape), node.kind == kReduce ? CountOf(checked.shape(0)) : 0);
  const int64_t bytes =
      IsView(node.kind) ? 0 : ByteSize(checked.output().dtype, count);
  if (depth > kMostDeferredDepth || bytes > bytes_left_) return false;
  bytes_left_ -= bytes;
  depths_[{subgraph, node.outputs[0]}] = depth;
  MakeConstant(graph_.subgraphs[subgraph].tensors[node.outputs[0]], shape, {});
  deferred_[subgraph].push_back(node);
  return true;
}

}  // namespace assay::transforms
