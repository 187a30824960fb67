// Attention as two products with one kernel between them. Heads are read and
// written where they lie, in either layout.

#include "validator/ir/attributes/attention.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/common.h"
#include "backends/opencl/operators/product.h"
#include "validator/ir/region.h"

namespace assay::opencl {
namespace {

using enum AttentionAttributes::Input;
using enum AttentionAttributes::Output;

// Queries are taken in turns so as to hold no more scores than this.
constexpr int64_t kMostScores = int64_t{1} << 24;
// Each has launches of its own, which the plan holds.
constexpr int64_t kMostTurns = 1 << 14;

absl::Status SupportsAttention(const NodeView& node,
                               const Capabilities& /*capabilities*/) {
  if (node.has_input(kKeyCounts)) return Decline("it takes no counts of keys");
  if (node.output_count() > kScores) return Decline("it yields no scores");
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.has_input(i)) continue;
    const DataType type = node.input(i).dtype;
    if (type != DataType::kFloat32 && (i != kMask || type != DataType::kBool)) {
      return Decline("it takes only float32, and masks of that or bool");
    }
  }
  return absl::OkStatus();
}

// A tensor of heads.
struct Heads {
  static Heads Of(Place place, const Extents& dims, int64_t stated) {
    if (dims.size() == 4) {
      return {std::move(place), dims[1],           dims[2],
              dims[3],          dims[2] * dims[3], dims[3]};
    }
    const int64_t size = dims[2] / stated;
    return {std::move(place), stated, dims[1], size, size, dims[2]};
  }
  int64_t sample_step() const { return count * length * size; }

  Place place;
  int64_t count;
  int64_t length;
  int64_t size;
  int64_t head_step;
  int64_t token_step;
};

// A batch for each head of the input and the output, a run of which share one
// of the weights'.
ProductParameters OverHeads(ProductParameters p, int64_t samples,
                            const Heads& input, const Heads& weights,
                            const Heads& output) {
  const int64_t run = input.count / weights.count;
  p.batches = Narrow(samples * input.count);
  p.batch[0] = {Narrow(run), Narrow(input.head_step), 0,
                Narrow(output.head_step)};
  p.batch[1] = {Narrow(weights.count), Narrow(run * input.head_step),
                Narrow(weights.head_step), Narrow(run * output.head_step)};
  p.batch[2] = {Narrow(samples), Narrow(input.sample_step()),
                Narrow(weights.sample_step()), Narrow(output.sample_step())};
  p.input.line_step = Narrow(input.token_step);
  p.output.image_step = Narrow(output.token_step);
  return p;
}

ScoreParameters DescribeScores(const Operands& operands, int64_t heads,
                               int64_t keys) {
  const auto& attributes = operands.attrs<AttentionAttributes>();
  ScoreParameters p = {
      .heads = Narrow(heads),
      .keys = Narrow(keys),
      .past_keys = operands.has_input(kPastKey)
                       ? Narrow(operands.input(kPastKey).dims[2])
                       : 0,
      .keys_before = Narrow(attributes.keys_before.value_or(-1)),
      .keys_after = Narrow(attributes.keys_after.value_or(-1)),
      .cap = attributes.cap,
      .caps_first =
          attributes.masking == AttentionAttributes::Masking::kExclude,
      .mask_length = Narrow(keys)};
  if (!operands.has_input(kMask)) return p;

  Extents dims = operands.input(kMask).dims;
  if (attributes.short_mask && !dims.empty()) {
    p.mask_length = Narrow(dims.back());
  }
  dims.insert(dims.begin(), 4 - dims.size(), 1);
  const Region mask = Region::Whole(dims);
  const auto step = [&](int axis) {
    return dims[axis] == 1 ? 0 : Narrow(mask.strides[axis]);
  };
  p.bool_mask = operands.input(kMask).dtype == DataType::kBool;
  p.mask_sample_step = step(0);
  p.mask_head_step = step(1);
  p.mask_query_step = step(2);
  p.mask_key_step = step(3);
  return p;
}

class Attention {
 public:
  static absl::StatusOr<Planner> Compile(const NodeView& node, Device& device) {
    Attention attention;
    ASSIGN_OR_RETURN(
        attention.products_,
        ProductKernels::Build(device, ProductKernels::Elements::kFloats));
    ASSIGN_OR_RETURN(
        attention.program_,
        device.Program({source::kLayerParameters, source::kAttention},
                       ElementDefines(DataType::kFloat32)));
    for (int i = 0; i < std::ssize(attention.inputs_); ++i) {
      RETURN_IF_ERROR(PlaceOptional(node, i, device, attention.inputs_[i]));
    }
    return attention;
  }

  absl::Status operator()(const Operands& operands, Plan& plan) const;

 private:
  // All keys or values, which are also an output if the node has it.
  absl::StatusOr<Heads> AddHistory(const Operands& operands, int input,
                                   int past, int present, Plan& plan) const;

  ProductKernels products_;
  cl_program program_ = nullptr;
  std::array<Place, kKeyCounts> inputs_;
};

absl::StatusOr<Heads> Attention::AddHistory(const Operands& operands, int input,
                                            int past, int present,
                                            Plan& plan) const {
  Heads fresh = Heads::Of(inputs_[input], operands.input(input).dims,
                          operands.attrs<AttentionAttributes>().key_heads);
  const bool is_output = present < operands.output_count();
  if (!operands.has_input(past) && !is_output) return fresh;

  const int64_t past_length =
      operands.has_input(past) ? operands.input(past).dims[2] : 0;
  const Extents dims = {operands.input(input).dims[0], fresh.count,
                        past_length + fresh.length, fresh.size};
  Place joined = Output{present};
  if (!is_output) {
    ASSIGN_OR_RETURN(joined, ReserveSums(plan, {Product(dims)}));
  }
  const HistoryParameters p = {Narrow(Product(dims)),   Narrow(fresh.count),
                               Narrow(past_length),     Narrow(fresh.length),
                               Narrow(fresh.size),      Narrow(fresh.head_step),
                               Narrow(fresh.token_step)};
  RETURN_IF_ERROR(plan.Add({program_, "join_history"}, Items{p.count}, p,
                           {inputs_[past], fresh.place, joined}));
  return Heads::Of(joined, dims, 0);
}

absl::Status Attention::operator()(const Operands& operands, Plan& plan) const {
  ASSIGN_OR_RETURN(const Heads keys,
                   AddHistory(operands, kKey, kPastKey, kPresentKey, plan));
  ASSIGN_OR_RETURN(const Heads values, AddHistory(operands, kValue, kPastValue,
                                                  kPresentValue, plan));
  if (operands.output().count() == 0) return absl::OkStatus();
  const auto& attributes = operands.attrs<AttentionAttributes>();
  const Heads queries = Heads::Of(inputs_[kQuery], operands.input(kQuery).dims,
                                  attributes.query_heads);
  const Heads result =
      Heads::Of(Output{0}, operands.output().dims, attributes.query_heads);
  const int64_t samples = operands.output().dims[0];
  const int64_t at_once = std::clamp<int64_t>(
      kMostScores / std::max<int64_t>(samples * queries.count * keys.length, 1),
      1, queries.length);
  if (queries.length / at_once > kMostTurns) {
    return absl::ResourceExhaustedError(
        "it has more attention scores than opencl takes");
  }
  ASSIGN_OR_RETURN(
      const Scratch room,
      ReserveSums(plan, {samples, queries.count, at_once, keys.length}));
  ScoreParameters weigh = DescribeScores(operands, queries.count, keys.length);

  for (int64_t first = 0; first < queries.length; first += at_once) {
    const int64_t rows = std::min(at_once, queries.length - first);
    const Heads scores =
        Heads::Of(room, {samples, queries.count, rows, keys.length}, 0);
    ProductParameters score =
        OverHeads(MatrixProduct(rows, keys.length, keys.size), samples, queries,
                  keys, scores);
    score.input.first = Narrow(first * queries.token_step);
    score.weights.line_step = Narrow(keys.token_step);
    score.output.alpha = attributes.scale.value_or(1 / std::sqrt(keys.size));
    RETURN_IF_ERROR(products_.AddTo(
        plan, score,
        {.input = queries.place, .weights = keys.place, .output = room}));

    weigh.first_query = Narrow(first);
    weigh.queries = Narrow(rows);
    RETURN_IF_ERROR(plan.Add({program_, "weigh_scores"},
                             Groups{keys.length > 0 ? score.batches * rows : 0},
                             weigh, {inputs_[kMask], room}));

    ProductParameters mix =
        OverHeads(MatrixProduct(rows, values.size, values.length), samples,
                  scores, values, result);
    mix.weights.line_step = 1;
    mix.weights.depth_step = Narrow(values.token_step);
    mix.output.first = Narrow(first * result.token_step);
    RETURN_IF_ERROR(products_.AddTo(
        plan, mix,
        {.input = room, .weights = values.place, .output = result.place}));
  }
  return absl::OkStatus();
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kAttention, SupportsAttention, Attention::Compile},
};

}  // namespace

std::span<const OperatorEntry> AttentionOperators() { return kOperators; }

}  // namespace assay::opencl
