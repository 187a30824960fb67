#include "validator/ir/attributes/matrix.h"

#include <numeric>
#include <vector>

#include "backends/reference/families.h"
#include "backends/reference/weighted_layer.h"
#include "validator/ir/elements.h"

namespace assay::reference {
namespace {

// [rows, depth] by [units, depth] gives [rows, units].
struct ProductSize {
  int64_t rows;
  int64_t depth;
  int64_t units;
};

// Which matrix of each operand's stack takes part.
struct MatrixIndices {
  int64_t input = 0;
  int64_t weights = 0;
  int64_t output = 0;
};

template <typename Layer>
absl::Status Multiply(KernelContext& context, const Layer& layer,
                      ProductSize size, MatrixIndices matrix = {}) {
  using Sum = typename Layer::Sum;
  const auto [rows, depth, units] = size;
  std::vector<Sum> sums(units);
  for (int64_t row = 0; row < rows; ++row) {
    RETURN_IF_ERROR(context.CheckRunning());
    const int64_t input_row = matrix.input * rows + row;
    const auto* input = layer.input() + input_row * depth;
    for (int64_t unit = 0; unit < units; ++unit) {
      sums[unit] = std::inner_product(
          input, input + depth,
          layer.weights() + (matrix.weights * units + unit) * depth, Sum{0});
    }
    layer.Store(matrix.output * rows + row, input_row, sums);
  }
  return absl::OkStatus();
}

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

absl::Status MultiplyBlockwise(KernelContext& context, const LayerPlan& plan,
                               ProductSize size) {
  RETURN_IF_ERROR(ChargeLayer(context, plan));
  const IntegerLayer layer(context, plan);
  const FloatOutput output(context, size.units);
  for (int64_t row = 0; row < size.rows; ++row) {
    RETURN_IF_ERROR(context.CheckRunning());
    for (int64_t unit = 0; unit < size.units; ++unit) {
      const float sum =
          BlockwiseSum(context.node(), layer.input() + row * size.depth,
                       layer.weights(), unit, size.depth);
      output.Store(row, unit, sum * layer.row_scale(row));
    }
  }
  return absl::OkStatus();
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
  const ProductSize size = {.rows = context.output().count() / weights.dims[0],
                            .depth = weights.dims[1],
                            .units = weights.dims[0]};
  const LayerPlan plan = {.input = {context.input(kLayerInput)},
                          .weights = {weights},
                          .channels = size.units,
                          .row_size = size.depth};
  if (ArithmeticOf(context.node()) == LayerArithmetic::kBlockwise)
    return MultiplyBlockwise(context, plan, size);
  return WithLayer(context, plan, [&](const auto& layer) {
    return Multiply(context, layer, size);
  });
}

LayerOperand Matrices(const TensorView& stack, bool transposed) {
  if (!transposed) return {stack};
  return {stack, stack.dims.end()[-2], stack.dims.back()};
}

// The matrix of `stack` that is broadcast to the `index`-th one of `output`.
int64_t SourceMatrix(const Extents& stack, const Extents& output,
                     int64_t index) {
  int64_t source = 0;
  int64_t stride = 1;
  for (int64_t back = 3; back <= std::ssize(stack); ++back) {
    const int64_t extent = stack.end()[-back];
    if (extent > 1) source += index % extent * stride;
    index /= output.end()[-back];
    stride *= extent;
  }
  return source;
}

absl::Status RunMatMul(KernelContext& context) {
  const auto& attributes = context.attrs<MatMulAttributes>();
  const TensorView& a = context.input(kLayerInput);
  const TensorView& b = context.input(kLayerWeights);
  const Extents& output = context.output().dims;
  const ProductSize size = {
      .rows = output.end()[-2],
      .depth = a.dims.end()[attributes.transpose_a ? -2 : -1],
      .units = output.back()};
  const LayerPlan plan = {.input = Matrices(a, attributes.transpose_a),
                          .weights = Matrices(b, !attributes.transpose_b),
                          .channels = size.units,
                          .row_size = size.depth};
  const int64_t count = Product(std::span(output).first(output.size() - 2));
  return WithLayer(context, plan, [&](const auto& layer) {
    for (int64_t i = 0; i < count; ++i) {
      RETURN_IF_ERROR(Multiply(context, layer, size,
                               {.input = SourceMatrix(a.dims, output, i),
                                .weights = SourceMatrix(b.dims, output, i),
                                .output = i}));
    }
    return absl::OkStatus();
  });
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kFullyConnected, RunFullyConnected},
    {OpKind::kMatMul, RunMatMul},
};

}  // namespace

std::span<const KernelEntry> MatrixKernels() { return kKernels; }

}  // namespace assay::reference
