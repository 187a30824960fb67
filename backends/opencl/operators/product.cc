#include "backends/opencl/operators/product.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/common.h"
#include "base/saturating.h"

namespace assay::opencl {
namespace {

// Up to these, most of any tile would be empty.
constexpr int kFewRows = 4;
constexpr int kFewColumns = 8;
constexpr int kFewResults = 256;
// From this many vectors of terms on, a sum is worth a group's reduction.
constexpr int kLongSum = 32;
// A shorter slice costs more to store and add than it gains.
constexpr int kLeastSliceVectors = 16;

std::vector<Place> Arguments(const ProductTensors& t) {
  return {t.input, t.weights, t.input_zeros, t.weight_zeros,
          t.bias,  t.scales,  t.residual,    t.output};
}

int64_t TileCount(const ProductParameters& p, const Tile& tile) {
  return p.batches * DivideRoundingUp(p.rows, tile.rows) *
         DivideRoundingUp(p.columns, tile.columns);
}

int64_t OutputVectors(const ProductParameters& p) {
  return int64_t{p.batches} * p.rows * VectorCount(p.columns);
}

bool IsDepthwise(const ProductParameters& p) {
  return p.batch_channels == 1 && p.columns == 1 && p.depth == 1 &&
         p.batches > 1;
}

absl::StatusOr<cl_program> BuildWith(Device& device, const char* kernels,
                                     const std::string& defines) {
  return device.Program({source::kLayerParameters, source::kLayerFunction,
                         source::kProduct, kernels},
                        defines);
}

// Shrinks `tile` until the device can run a group of it, which the registers
// that the compiler gave the kernel decide.
absl::StatusOr<cl_program> BuildTiles(Device& device,
                                      const std::string& defines, Tile& tile) {
  for (;; tile = tile.Smaller()) {
    ASSIGN_OR_RETURN(
        cl_program program,
        BuildWith(device, source::kProductTiles,
                  absl::StrFormat("%s -DTILE_ROWS=%d -DTILE_COLUMNS=%d "
                                  "-DTILE_DEPTH=%d -DITEM_ROWS=%d "
                                  "-DITEM_COLUMNS=%d",
                                  defines, tile.rows, tile.columns, tile.depth,
                                  tile.item_rows, tile.item_columns)));
    absl::Status runs =
        device.NewKernel(program, "multiply_tiles", tile.items()).status();
    if (runs.ok()) return program;
    if (tile.items() == 1) return runs;
  }
}

}  // namespace

std::optional<LayerFunction> ToLayerFunction(const UnaryAttributes& function) {
  using enum UnaryFunction;
  const auto apply = [](int which, float alpha = 1, float beta = 1) {
    return LayerFunction{kNoFunction.min, kNoFunction.max, which, alpha, beta};
  };
  const auto& [which, alpha, beta, positive, negative] = function;
  switch (which) {
    case kRelu:
      return apply(kApplyRelu);
    case kLeakyRelu:
      return apply(kApplyLeakyRelu, alpha);
    case kThresholdedRelu:
      return apply(kApplyThresholdedRelu, alpha);
    case kElu:
      return apply(kApplyElu, alpha);
    case kSelu:
      return apply(kApplyElu, alpha, beta);
    case kCelu:
      return apply(kApplyCelu, alpha);
    case kShrink:
      return apply(kApplyShrink, alpha, beta);
    case kGelu:
      return apply(kApplyGelu);
    case kGeluTanh:
      return apply(kApplyGeluTanh);
    case kHardSigmoid:
      return apply(kApplyHardSigmoid, alpha, beta);
    case kHardSwish:
      return apply(kApplyHardSwish);
    case kSwish:
      return apply(kApplySwish, alpha);
    case kMish:
      return apply(kApplyMish);
    case kSoftplus:
      return apply(kApplySoftplus);
    case kSoftsign:
      return apply(kApplySoftsign);
    case kLogistic:
      return apply(kApplyLogistic);
    case kTanh:
      return apply(kApplyScaledTanh);
    default:
      return std::nullopt;
  }
}

absl::Status PlaceOptional(const NodeView& node, int input, Device& device,
                           Place& place) {
  if (node.has_input(input)) {
    ASSIGN_OR_RETURN(place, PlaceInput(node, input, device));
  }
  return absl::OkStatus();
}

absl::StatusOr<Scratch> ReserveSums(Plan& plan,
                                    std::initializer_list<int64_t> extents) {
  int64_t count = 1;
  for (const int64_t extent : extents) count = SaturatingMul(count, extent);
  if (count <= INT32_MAX) return plan.Reserve(count * sizeof(float));
  return absl::ResourceExhaustedError(
      absl::StrFormat("it has %d sums at a time but opencl takes at most %d",
                      count, INT32_MAX));
}

ProductParameters MatrixProduct(int64_t rows, int64_t columns, int64_t depth) {
  constexpr ProductAxis kOnePixel = {{.input = 1, .output = 1, .taps = 1}};
  const ProductOperand dense = {.line_step = Narrow(depth), .depth_step = 1};
  return {.batches = 1,
          .rows = Narrow(rows),
          .columns = Narrow(columns),
          .depth = Narrow(depth),
          .z = kOnePixel,
          .y = kOnePixel,
          .x = kOnePixel,
          .input = dense,
          .weights = dense,
          .output = {.image_step = Narrow(columns),
                     .column_step = 1,
                     .finish = kFinishReal,
                     .alpha = 1,
                     .beta = 1,
                     .bias_channel_step = 1,
                     .scale_step = 1,
                     .function = kNoFunction}};
}

absl::StatusOr<ProductKernels> ProductKernels::Build(Device& device,
                                                     Elements elements,
                                                     const Tiling& tiling) {
  const bool halves = elements == Elements::kHalfWeights;
  const std::string defines = absl::StrFormat(
      "%s -DBYTES=%d -DHALF_WEIGHTS=%d -DHALF_PRODUCTS=%d -DON_CPU=%d",
      ElementDefines(DataType::kFloat32), elements == Elements::kBytes, halves,
      halves && device.capabilities().half_arithmetic, device.is_cpu());
  ProductKernels kernels;
  kernels.tiling_ = tiling;
  for (int use = 0; use < Tiling::kUseCount; ++use) {
    ASSIGN_OR_RETURN(kernels.tile_programs_[use],
                     BuildTiles(device, defines, kernels.tiling_.tiles[use]));
  }
  ASSIGN_OR_RETURN(kernels.vector_program_,
                   BuildWith(device, source::kProductVectors, defines));
  return kernels;
}

absl::Status ProductKernels::AddTo(Plan& plan, ProductParameters p,
                                   const ProductTensors& tensors) const {
  if (OutputVectors(p) == 0) return absl::OkStatus();
  p.vectors = p.z.sweep.taps * p.y.sweep.taps * p.x.sweep.taps *
              Narrow(VectorCount(p.depth));
  if (IsDepthwise(p)) {
    const int64_t width = p.x.sweep.output;
    const int64_t runs = p.rows / width * DivideRoundingUp(width, kPixelRun);
    return plan.Add({vector_program_, "multiply_depthwise"},
                    Items{runs * VectorCount(p.batches)}, p,
                    Arguments(tensors));
  }
  if (p.rows > kFewRows && p.columns > kFewColumns &&
      int64_t{p.rows} * p.columns > kFewResults) {
    return AddTiles(plan, p, tensors);
  }
  // With an item for each vector, would the device be idle?
  const bool few_sums =
      OutputVectors(p) < int64_t{tiling_.busy_groups} * plan.group_size();
  if (p.vectors >= kLongSum && few_sums) {
    return plan.Add({vector_program_, "multiply_vectors"},
                    Groups{OutputVectors(p)}, p, Arguments(tensors));
  }
  return plan.Add({vector_program_, "multiply_directly"},
                  Items{OutputVectors(p)}, p, Arguments(tensors));
}

Tiling::Use ProductKernels::UseFor(const ProductParameters& p) const {
  const auto area = [&](Tiling::Use use) {
    const Tile& tile = tiling_.tiles[use];
    return TileCount(p, tile) * tile.rows * tile.columns;
  };
  // Small tiles reuse less, so they have to save a quarter of the work.
  const auto saves_little = [&](Tiling::Use use, Tiling::Use over) {
    return 4 * area(use) > 3 * area(over);
  };
  const Tiling::Use fitted = saves_little(Tiling::kNarrow, Tiling::kSmall)
                                 ? Tiling::kSmall
                                 : Tiling::kNarrow;
  const bool fills =
      TileCount(p, tiling_.tiles[Tiling::kLarge]) >= tiling_.busy_groups;
  return fills && saves_little(fitted, Tiling::kLarge) ? Tiling::kLarge
                                                       : fitted;
}

absl::Status ProductKernels::AddTiles(Plan& plan, ProductParameters p,
                                      const ProductTensors& tensors) const {
  const Tiling::Use use = UseFor(p);
  const Tile& tile = tiling_.tiles[use];
  const int64_t tiles = TileCount(p, tile);
  const int64_t wanted_slices =
      std::max<int64_t>(std::min<int64_t>(tiling_.busy_groups / tiles,
                                          p.vectors / kLeastSliceVectors),
                        1);
  const int step = tile.depth / kLanes;
  p.slice_vectors = DivideRoundingUp(p.vectors, wanted_slices * step) * step;
  p.slices = p.vectors == 0 ? 1 : DivideRoundingUp(p.vectors, p.slice_vectors);

  const KernelName kernel = {tile_programs_[use], "multiply_tiles",
                             tile.items()};
  if (p.slices == 1) {
    return plan.Add(kernel, Groups{tiles}, p, Arguments(tensors));
  }
  ProductTensors multiplied = tensors;
  ProductTensors added = tensors;
  multiplied.output = added.input =
      plan.Reserve(p.slices * OutputVectors(p) * kLanes * sizeof(float));
  RETURN_IF_ERROR(
      plan.Add(kernel, Groups{tiles * p.slices}, p, Arguments(multiplied)));
  return plan.Add({vector_program_, "add_slices"}, Items{OutputVectors(p)}, p,
                  Arguments(added));
}

absl::StatusOr<RowQuantizer> RowQuantizer::Build(Device& device,
                                                 bool asymmetric) {
  ASSIGN_OR_RETURN(cl_program program,
                   device.Program(source::kRowQuantization,
                                  ElementDefines(DataType::kInt8)));
  return RowQuantizer(program, asymmetric);
}

absl::Status RowQuantizer::AddTo(Plan& plan, int64_t rows, int64_t length,
                                 ProductTensors& tensors) const {
  const RowParameters parameters = {Narrow(rows), Narrow(length), asymmetric_};
  const Scratch chosen = plan.Reserve(rows * sizeof(RowQuantization));
  const Scratch values = plan.Reserve(rows * length);
  RETURN_IF_ERROR(plan.Add({program_, "measure_rows"}, Groups{rows}, parameters,
                           {tensors.input, chosen}));
  RETURN_IF_ERROR(plan.Add({program_, "quantize_rows"},
                           Items{rows * VectorCount(length)}, parameters,
                           {tensors.input, chosen, values}));
  tensors.input = values;
  tensors.input_zeros = chosen;
  return absl::OkStatus();
}

void RowQuantizer::Describe(int64_t length, ProductParameters& p) {
  p.quantized_length = Narrow(std::max<int64_t>(length, 1));
  p.input.sign_bit = p.weights.sign_bit = kSignBit;
  p.output.finish = kFinishHybrid;
}

}  // namespace assay::opencl
