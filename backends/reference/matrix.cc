#include "backends/reference/matrix.h"

#include <cmath>

#include "backends/reference/families.h"
#include "backends/reference/wide_values.h"
#include "validator/ir/elements.h"

namespace assay::reference {
namespace {

// Element `index` of the table of scales or zero points in tensor `id`.
float BlockParameter(const NodeView& node, TensorId id, int64_t index) {
  if (id == kNoTensor) return 0;
  const Tensor& table = node.subgraph().tensors[id];
  return static_cast<float>(LoadNumber(table.dtype, table.data.data(), index));
}

// The real value of one unit's weights times a row of quantized input.
float BlockwiseSum(const NodeView& node, const int16_t* input,
                   const int16_t* weights, int64_t unit, int64_t depth) {
  const auto& [scales, zero_points, size] =
      *node.input(kLayerWeights).quantization.blocks;
  float total = 0;
  for (int64_t start = 0; start < depth; start += size) {
    const int64_t first_weight = unit * depth + start;
    const int64_t block = first_weight / size;
    const float zero_point = BlockParameter(node, zero_points, block);
    float sum = 0;
    for (int64_t i = 0; i < size; ++i)
      sum += input[start + i] * (weights[first_weight + i] - zero_point);
    total += sum * BlockParameter(node, scales, block);
  }
  return total;
}

absl::Status MultiplyBlockwise(KernelContext& context,
                               const MatrixProduct& product) {
  RETURN_IF_ERROR(ChargeLayer(context, product.plan()));
  const IntegerLayer layer(context, product.plan());
  const FloatOutput output(context);
  const int64_t depth = product.plan().row_size;
  const int64_t units = product.plan().channels.count;
  for (int64_t row = 0; row < product.rows(); ++row) {
    RETURN_IF_ERROR(context.CheckRunning());
    for (int64_t unit = 0; unit < units; ++unit) {
      const float sum =
          BlockwiseSum(context.node(), layer.input() + row * depth,
                       layer.weights(), unit, depth);
      output.Store(row * units + unit, unit, sum * layer.row_scale(row));
    }
  }
  return absl::OkStatus();
}

absl::Status Multiply(KernelContext& context, MatrixProduct product) {
  if (ArithmeticOf(context.node()) == LayerArithmetic::kBlockwise)
    return MultiplyBlockwise(context, product);
  return WithLayer(context, product.plan(), [&](const auto& layer) {
    return product.Run(context, layer);
  });
}

std::vector<std::byte> Unshuffle(const TensorView& weights) {
  const int64_t depth = weights.dims[1];
  std::vector<std::byte> plain(weights.count());
  for (int64_t i = 0; i < std::ssize(plain); ++i) {
    const int64_t unit = i / depth;
    const int64_t k = i % depth;
    const int64_t tile =
        unit / kShuffledUnits * (depth / kShuffledDepth) + k / kShuffledDepth;
    const int64_t tile_row = tile * kShuffledUnits + unit % kShuffledUnits;
    plain[i] = weights.data[tile_row * kShuffledDepth + k % kShuffledDepth] ^
               std::byte{0x80};
  }
  return plain;
}

absl::Status RunFullyConnected(KernelContext& context) {
  TensorView weights = context.input(kLayerWeights);
  std::vector<std::byte> unshuffled;
  if (context.attrs<FullyConnectedAttributes>().shuffled_weights) {
    unshuffled = Unshuffle(weights);
    weights.data = unshuffled.data();
  }
  return Multiply(context, {context, weights});
}

absl::Status RunMatMul(KernelContext& context) {
  return Multiply(context, {context, context.attrs<MatMulAttributes>(),
                            context.input(kLayerWeights)});
}

// Turns the product in the output into alpha * product + beta * c.
template <typename Wide>
void ScaleAndAdd(const Operands& operands) {
  const auto& attributes = operands.attrs<GemmAttributes>();
  const TensorView& output = operands.output();
  const auto alpha = static_cast<Wide>(attributes.alpha);
  const auto beta = static_cast<Wide>(attributes.beta);
  MapElements<Wide>(output, output,
                    [&](Wide sum) { return Times(alpha, sum); });
  if (!operands.has_input(kLayerBias) || beta == 0) return;
  const TensorView& addend = operands.input(kLayerBias);
  StridedWalk walk = StridedWalk::Broadcasting(addend.dims, output.dims);
  MapElements<Wide>(output, output, [&](Wide sum) {
    return Plus(sum, Times(beta, Load<Wide>(addend, walk.Next())));
  });
}

absl::Status RunGemm(KernelContext& context) {
  RETURN_IF_ERROR(
      Multiply(context, {context, context.attrs<GemmAttributes>().product,
                         context.input(kLayerWeights)}));
  Widen(context.output().dtype,
        [&]<typename Wide>() { ScaleAndAdd<Wide>(context); });
  return absl::OkStatus();
}

// The specification does not say how a fraction of an integer is rounded.
absl::Status SupportsGemm(const NodeView& node) {
  const auto& attributes = node.attrs<GemmAttributes>();
  const auto is_whole = [](float factor) {
    return factor == std::trunc(factor) && std::abs(factor) < 0x1p63F;
  };
  if (kFloatTypes.contains(node.output().dtype) ||
      (is_whole(attributes.alpha) && is_whole(attributes.beta))) {
    return absl::OkStatus();
  }
  return Decline("it scales integers only by a whole alpha and beta");
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kFullyConnected, HalvesWidened<RunFullyConnected>},
    {OpKind::kMatMul, HalvesWidened<RunMatMul>},
    {OpKind::kGemm, HalvesWidened<RunGemm>, SupportsGemm},
};

// The axes before the last two.
Extents BatchOf(const TensorView& stack) {
  return {stack.dims.begin(), stack.dims.end() - std::min(stack.rank(), 2)};
}

// The extent of a stack's matrices that a product keeps.
int64_t KeptExtent(const TensorView& stack, bool last) {
  return stack.rank() == 1 ? 1 : stack.dims.end()[last ? -1 : -2];
}

LayerPlan PlanProduct(const MatMulAttributes& attributes,
                      const TensorView& input, const TensorView& weights) {
  const bool transposed = attributes.transpose_a && input.rank() > 1;
  const int64_t depth = input.dims.end()[transposed ? -2 : -1];
  return {.input = transposed ? LayerOperand{input, depth, input.dims.back()}
                              : LayerOperand{input},
          .weights = {weights},
          .channels = {KeptExtent(weights, !attributes.transpose_b)},
          .row_size = depth};
}

}  // namespace

MatrixProduct::MatrixProduct(const Operands& operands,
                             const MatMulAttributes& attributes,
                             const TensorView& weights)
    : plan_(PlanProduct(attributes, operands.input(0), weights)),
      rows_(KeptExtent(operands.input(0), attributes.transpose_a)),
      units_first_(attributes.transpose_b) {
  const Extents input_batch = BatchOf(operands.input(0));
  const Extents weights_batch = BatchOf(weights);
  Extents batch = operands.output().dims;
  batch.resize(std::max(input_batch.size(), weights_batch.size()));
  inputs_ = StridedWalk::Broadcasting(input_batch, batch);
  weights_ = StridedWalk::Broadcasting(weights_batch, batch);
}

MatrixProduct::MatrixProduct(const Operands& operands,
                             const TensorView& weights)
    : plan_{.input = {operands.input(0)},
            .weights = {weights},
            .channels = {operands.output().dims.back()},
            .row_size = weights.count() / operands.output().dims.back()},
      rows_(operands.output().count() / plan_.channels.count),
      units_first_(
          !operands.attrs<FullyConnectedAttributes>().transposed_weights) {}

std::span<const KernelEntry> MatrixKernels() { return kKernels; }

}  // namespace assay::reference
