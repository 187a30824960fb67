#include "validator/ir/attributes/attention.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "backends/cpu/families.h"
#include "backends/cpu/loops.h"
#include "backends/cpu/memory.h"
#include "backends/cpu/operand_values.h"
#include "backends/cpu/simd/gemm.h"
#include "backends/cpu/simd/moves.h"
#include "backends/cpu/simd/statistics.h"
#include "backends/cpu/tasks.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/temporary_memory.h"

namespace assay::cpu {
namespace {

using enum AttentionAttributes::Input;
using enum AttentionAttributes::Output;

// The queries whose scores are held at once, and those that share a copy of the
// keys and values.
constexpr int64_t kBlockQueries = 24;
constexpr int64_t kTaskQueries = 16 * kBlockQueries;
constexpr int64_t kLineWords = kMaxVectorBytes / kWordBytes;

// A tensor of heads. Strides are in elements.
struct Heads {
  Heads(const Extents& dims, int32_t stated)
      : count(dims.size() == 4 ? dims[1] : stated),
        length(dims[dims.size() - 2]),
        size(dims.back() / (dims.size() == 4 ? 1 : stated)),
        head_stride(dims.size() == 4 ? length * size : size),
        token_stride(dims.back()) {}

  int64_t Offset(int64_t sample, int64_t head, int64_t token = 0) const {
    return sample * count * length * size + head * head_stride +
           token * token_stride;
  }

  int64_t count;
  int64_t length;
  int64_t size;
  int64_t head_stride;
  int64_t token_stride;
};

struct Matrix {
  float* data;
  int64_t stride;
};

// A matrix as dense panels of `width` columns, which Gemm() reads in order.
struct Panels {
  float* At(int64_t row, int64_t column) const {
    return data + (column / width * rows + row) * width + column % width;
  }
  int64_t Size(int64_t columns) const { return rows * RoundUp(columns, width); }

  float* data;
  int64_t rows;
  int64_t width;
};

class AttentionLayer {
 public:
  struct Plan {
    OperandValues values;
    Heads query;
    Heads key;
    Heads value;
    Heads result;
    int64_t past;
    // With the past ones.
    int64_t keys;
    float scale;
    int64_t mask_length;
    Extents mask_strides;
    // Of the copies, without their data. Keys are columns.
    Panels key_panels;
    Panels value_panels;
    int64_t tile_bytes;
  };

  AttentionLayer(const NodeView& node, Target target)
      : target_(target),
        attributes_(node.attrs<AttentionAttributes>()),
        panel_columns_(MaxPanelColumns(target)) {}

  absl::StatusOr<Plan> MakePlan(KernelContext& context) const {
    Plan plan = {.query = {context.input(kQuery).dims, attributes_.query_heads},
                 .key = {context.input(kKey).dims, attributes_.key_heads},
                 .value = {context.input(kValue).dims, attributes_.key_heads},
                 .result = {context.output().dims, attributes_.query_heads},
                 .past = context.has_input(kPastKey)
                             ? context.input(kPastKey).dims[2]
                             : 0};
    plan.keys = plan.past + plan.key.length;
    plan.scale = attributes_.scale.value_or(
        1 / std::sqrt(static_cast<float>(plan.key.size)));
    plan.mask_length = plan.keys;
    if (context.has_input(kMask)) {
      const Extents& dims = context.input(kMask).dims;
      plan.mask_strides = StridesOf(dims, 4);
      if (attributes_.short_mask && !dims.empty())
        plan.mask_length = dims.back();
    }
    plan.key_panels = PanelsFor(plan.key.size, plan.keys);
    plan.value_panels = PanelsFor(plan.keys, plan.value.size);
    plan.tile_bytes = kWordBytes * (plan.key_panels.Size(plan.keys) +
                                    plan.value_panels.Size(plan.value.size) +
                                    plan.keys * kBlockQueries);
    RETURN_IF_ERROR(reference::ChargeTemporary(
        context, plan.tile_bytes * context.threads().size()));
    return plan;
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const int64_t batch = context.input(kQuery).dims[0];
    for (int64_t i = 0;
         context.output_count() > kPresentKey && i < batch * plan.key.count;
         ++i) {
      Present(plan, context, kKey, i);
      if (context.output_count() > kPresentValue)
        Present(plan, context, kValue, i);
    }
    if (context.output().count() == 0) return absl::OkStatus();
    const int64_t parts = DivideUp(plan.query.length, kTaskQueries);
    const double work =
        static_cast<double>(context.output().count()) * 2 * plan.keys;
    return ForEachTask(context, ThreadsFor(work, context.threads().size()),
                       batch * plan.query.count * parts, [&](int64_t task) {
                         Answer(plan, context,
                                {task / parts / plan.query.count,
                                 task / parts % plan.query.count,
                                 task % parts * kTaskQueries});
                       });
  }

 private:
  struct Place {
    int64_t sample;
    int64_t head;
    int64_t token;
  };

  Panels PanelsFor(int64_t rows, int64_t columns) const {
    return {.rows = rows,
            .width = std::clamp(RoundUp(columns, kLineWords), int64_t{1},
                                panel_columns_)};
  }

  // Copies one head's past and new keys or values to rows, or else to columns.
  void Gather(const Plan& plan, const Operands& operands, int input,
              int64_t sample, int64_t head, Panels to, bool transposes) const {
    const Heads& heads = input == kKey ? plan.key : plan.value;
    const int64_t stride = to.width * kWordBytes;
    const auto copy = [&](int operand, int64_t offset, int64_t tokens,
                          int64_t token_stride, int64_t first) {
      if (tokens == 0 || heads.size == 0) return;
      const int64_t begin = transposes ? first : 0;
      const int64_t end = transposes ? first + tokens : heads.size;
      for (int64_t column = begin, count = 0; column < end; column += count) {
        count = std::min(to.width - column % to.width, end - column);
        const CopyGrid grid =
            transposes
                ? CopyGrid{kWordBytes,
                           {count, token_stride * kWordBytes, kWordBytes},
                           {heads.size, kWordBytes, stride}}
                : CopyGrid{count * kWordBytes,
                           {tokens, token_stride * kWordBytes, stride}};
        const int64_t from =
            offset + (column - begin) * (transposes ? token_stride : 1);
        ChooseCopier(target_, grid)(
            grid, operands.input(operand).data + from * kWordBytes,
            reinterpret_cast<std::byte*>(
                to.At(transposes ? 0 : first, column)));
      }
    };
    copy(input == kKey ? kPastKey : kPastValue,
         (sample * heads.count + head) * plan.past * heads.size, plan.past,
         heads.size, 0);
    copy(input, heads.Offset(sample, head), heads.length, heads.token_stride,
         plan.past);
  }

  // `head` counts through all samples.
  void Present(const Plan& plan, const Operands& operands, int input,
               int64_t head) const {
    const TensorView& output =
        operands.output(input == kKey ? kPresentKey : kPresentValue);
    const int64_t size = output.dims.back();
    Gather(plan, operands, input, head / plan.key.count, head % plan.key.count,
           {output.as<float>() + head * plan.keys * size, plan.keys, size},
           /*transposes=*/false);
  }

  // [rows, depth] by [depth, columns].
  void Multiply(Matrix a, Panels b, int64_t rows, int64_t depth,
                int64_t columns, Matrix product) const {
    std::array<int64_t, kBlockQueries> offsets;
    for (int64_t row = 0; row < rows; ++row) {
      offsets[row] = row * a.stride * kWordBytes;
      if (depth == 0)
        std::fill_n(product.data + row * product.stride, columns, 0);
    }
    const int64_t run = 0;
    for (int64_t column = 0; depth > 0 && column < columns; column += b.width) {
      Gemm(target_, Word::kFloat,
           {.input = reinterpret_cast<const std::byte*>(a.data),
            .rows = std::span(offsets).first(rows),
            .runs = {&run, 1},
            .run_words = depth,
            .columns = std::min(b.width, columns - column),
            .weights = b.data + column * b.rows,
            .weights_stride = b.width,
            .store = {product.data + column, product.stride}});
    }
  }

  // One past the last key that a query can see.
  int64_t EndOfKeys(const Plan& plan, int64_t token) const {
    const int64_t end = std::min(plan.keys, plan.mask_length);
    return attributes_.keys_after
               ? std::min(end, plan.past + token + *attributes_.keys_after + 1)
               : end;
  }

  void Mask(const Plan& plan, const Operands& operands, Place query,
            std::span<float> scores) const {
    ScoreMask mask;
    if (operands.has_input(kMask)) {
      const Extents& strides = plan.mask_strides;
      const TensorView& tensor = operands.input(kMask);
      const int64_t offset = query.sample * strides[0] +
                             query.head * strides[1] + query.token * strides[2];
      mask.repeats = strides[3] == 0;
      if (tensor.dtype == DataType::kBool) {
        mask.visible = tensor.as<const uint8_t>() + offset;
      } else {
        mask.added = tensor.as<const float>() + offset;
      }
    }
    const int64_t end = EndOfKeys(plan, query.token);
    MaskScores(target_, plan.scale, mask, end, scores.data());
    std::ranges::fill(scores.subspan(end),
                      -std::numeric_limits<float>::infinity());
  }

  void Answer(const Plan& plan, const Operands& operands, Place first) const {
    Panels keys = plan.key_panels;
    Panels values = plan.value_panels;
    keys.data = reinterpret_cast<float*>(TileMemory(plan.tile_bytes));
    values.data = keys.data + keys.Size(plan.keys);
    float* scores = values.data + values.Size(plan.value.size);
    const int64_t key_head = first.head / (plan.query.count / plan.key.count);
    Gather(plan, operands, kKey, first.sample, key_head, keys,
           /*transposes=*/true);
    Gather(plan, operands, kValue, first.sample, key_head, values,
           /*transposes=*/false);

    const bool excludes =
        attributes_.masking == AttentionAttributes::Masking::kExclude;
    const int64_t end = std::min(plan.query.length, first.token + kTaskQueries);
    for (int64_t token = first.token; token < end; token += kBlockQueries) {
      const int64_t rows = std::min(kBlockQueries, end - token);
      const int64_t width =
          excludes ? EndOfKeys(plan, token + rows - 1) : plan.keys;
      const auto at = [&](const TensorView& tensor, const Heads& heads) {
        return Matrix{
            tensor.as<float>() + heads.Offset(first.sample, first.head, token),
            heads.token_stride};
      };
      Multiply(at(operands.input(kQuery), plan.query), keys, rows,
               plan.key.size, width, {scores, width});
      for (int64_t row = 0; row < rows; ++row) {
        Mask(plan, operands, {first.sample, first.head, token + row},
             {scores + row * width, static_cast<size_t>(width)});
      }
      Softmax(target_,
              {.of_hidden_line = excludes ? 0 : 1 / static_cast<float>(width)},
              {rows, width}, scores, scores);
      Multiply({scores, width}, values, rows, width, plan.value.size,
               at(operands.output(), plan.result));
    }
  }

  Target target_;
  AttentionAttributes attributes_;
  int64_t panel_columns_;
};

absl::Status SupportsAttention(const NodeView& node) {
  const auto& attributes = node.attrs<AttentionAttributes>();
  if (attributes.cap > 0 || attributes.keys_before ||
      node.has_input(kKeyCounts) || node.output_count() > kScores)
    return Decline(
        "it takes no cap, sliding window or counts of keys, and shows no "
        "scores");
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i) && node.input(i).dtype != DataType::kFloat32 &&
        (i != kMask || node.input(i).dtype != DataType::kBool))
      return Decline("it takes only float32");
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {{OpKind::kAttention, SupportsAttention,
                                     Compile<Replanned<AttentionLayer>>}};

}  // namespace

std::span<const KernelEntry> AttentionKernels() { return kKernels; }

}  // namespace assay::cpu
