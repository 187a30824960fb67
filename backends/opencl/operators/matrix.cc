// Fully connected layers, and products of stacks of matrices.

#include "validator/ir/attributes/matrix.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "backends/opencl/operators/layer.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/ir/region.h"

namespace assay::opencl {
namespace {

// A fully connected layer is the product of its rows by its weights.
MatMulAttributes ProductOf(const NodeView& node) {
  if (node.kind() == OpKind::kGemm) return node.attrs<GemmAttributes>().product;
  if (node.kind() != OpKind::kFullyConnected) {
    return node.attrs<MatMulAttributes>();
  }
  return {.transpose_b =
              !node.attrs<FullyConnectedAttributes>().transposed_weights};
}

bool HasRankAtMost(const Tensor& tensor, int rank) {
  return tensor.shape.has_rank() && tensor.shape.rank() <= rank;
}

absl::Status SupportsProduct(const NodeView& node,
                             const Capabilities& /*capabilities*/) {
  // The axes that only one operand has merge into one.
  if (!HasRankAtMost(node.output(), kBatchAxes + 2) &&
      !HasRankAtMost(node.input(kLayerInput), kBatchAxes + 1) &&
      !HasRankAtMost(node.input(kLayerWeights), kBatchAxes + 1)) {
    return Decline("it takes a known rank of at most %d", kBatchAxes + 2);
  }
  if (node.kind() == OpKind::kGemm && node.has_input(kLayerBias) &&
      !HasRankAtMost(node.input(kLayerBias), 2)) {
    return Decline("it adds at most a matrix");
  }
  if (ArithmeticOf(node) == LayerArithmetic::kHybrid &&
      ProductOf(node).transpose_a) {
    return Decline("it quantizes no transposed input");
  }
  return Layer::Supports(node);
}

// An operand as matrices of lines, which are rows of the input or columns of
// the weights.
struct Stack {
  // `depth_last` is whether the last axis is the one that is summed over.
  Stack(const Extents& dims, const std::vector<int64_t>& steps,
        bool depth_last) {
    const size_t rank = dims.size();
    const size_t depth_axis = depth_last || rank == 1 ? rank - 1 : rank - 2;
    depth = dims[depth_axis];
    depth_step = steps[depth_axis];
    if (rank == 1) return;
    const size_t line_axis = depth_last ? rank - 2 : rank - 1;
    lines = dims[line_axis];
    line_step = steps[line_axis];
    batch.extents.assign(dims.begin(), dims.end() - 2);
    batch.strides.assign(steps.begin(), steps.end() - 2);
  }

  // Repeats the matrices to the output's `extents`.
  void Broadcast(const Extents& extents) {
    for (int axis = 0; axis < batch.rank(); ++axis) {
      if (batch.extents[axis] == 1) batch.strides[axis] = 0;
    }
    batch.strides.insert(batch.strides.begin(), extents.size() - batch.rank(),
                         0);
    batch.extents = extents;
  }

  void Describe(ProductOperand& operand) const {
    operand.line_step = Narrow(line_step);
    operand.depth_step = Narrow(depth_step);
  }

  Region batch;
  int64_t lines = 1;
  int64_t line_step = 0;
  int64_t depth;
  int64_t depth_step;
};

void SetBatches(const Region& input, const Region& weights,
                ProductParameters& p) {
  // Inputs that follow each other, for the same weights, are just more rows.
  if (input.rank() == 1 && weights.strides[0] == 0 &&
      input.strides[0] == int64_t{p.rows} * p.input.line_step &&
      p.output.bias_row_step == 0) {
    p.rows *= Narrow(input.extents[0]);
    return;
  }
  for (int inner = 0; inner < input.rank(); ++inner) {
    const int axis = input.rank() - 1 - inner;
    p.batch[inner] = {Narrow(input.extents[axis]), Narrow(input.strides[axis]),
                      Narrow(weights.strides[axis]),
                      p.batches * p.rows * p.columns};
    p.batches *= p.batch[inner].extent;
  }
}

// What a kGemm adds broadcasts along either axis.
void SetAddend(const Extents& dims, ProductResult& output) {
  const int64_t columns = dims.empty() ? 1 : dims.back();
  output.bias_channel_step = columns == 1 ? 0 : 1;
  output.bias_row_step = dims.size() == 2 && dims[0] > 1 ? Narrow(columns) : 0;
}

absl::Status PlanProduct(const Layer& layer, const Operands& operands,
                         Plan& plan) {
  const MatMulAttributes attributes = ProductOf(operands.node());
  const Extents& weight_dims = operands.input(kLayerWeights).dims;
  Stack weights(weight_dims, layer.WeightSteps(weight_dims),
                attributes.transpose_b);
  const int64_t all_rows = operands.output().count() / weights.lines;
  const Region whole =
      Region::Whole(operands.node().kind() == OpKind::kFullyConnected
                        ? Extents{all_rows, weights.depth}
                        : operands.input(kLayerInput).dims);
  Stack input(whole.extents, whole.strides, !attributes.transpose_a);
  const int64_t input_rows = Product(input.batch.extents) * input.lines;

  ProductParameters p = layer.Product(input.lines, weights.lines, input.depth);
  input.Describe(p.input);
  weights.Describe(p.weights);
  if (operands.node().kind() == OpKind::kGemm &&
      operands.has_input(kLayerBias)) {
    SetAddend(operands.input(kLayerBias).dims, p.output);
  }
  Extents batch = operands.output().dims;
  batch.resize(std::max(input.batch.rank(), weights.batch.rank()));
  input.Broadcast(batch);
  weights.Broadcast(batch);
  // An empty operand has no steps to merge by, and none is taken.
  if (input.depth == 0) {
    std::ranges::fill(input.batch.strides, 0);
    std::ranges::fill(weights.batch.strides, 0);
  }
  MergeAxes(input.batch, weights.batch);
  SetBatches(input.batch, weights.batch, p);
  return layer.AddTo(plan, operands, input_rows, {&p, 1});
}

absl::StatusOr<Planner> CompileProduct(const NodeView& node, Device& device) {
  const Tensor& weights = node.input(kLayerWeights);
  // Each column's terms in one run.
  std::vector<int64_t> order(weights.is_constant() ? weights.shape.rank() : 0);
  std::iota(order.begin(), order.end(), 0);
  if (order.size() > 1 && !ProductOf(node).transpose_b) {
    std::swap(order.end()[-1], order.end()[-2]);
  }
  ASSIGN_OR_RETURN(Layer layer, Layer::Compile(node, std::move(order), device));
  return [layer = std::move(layer)](const Operands& operands, Plan& plan) {
    return PlanProduct(layer, operands, plan);
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kFullyConnected, SupportsProduct, CompileProduct},
    {OpKind::kMatMul, SupportsProduct, CompileProduct},
    {OpKind::kGemm, SupportsProduct, CompileProduct},
    {OpKind::kIntegerMatMul, SupportsProduct, CompileProduct},
};

}  // namespace

std::span<const OperatorEntry> MatrixOperators() { return kOperators; }

}  // namespace assay::opencl
