// Matrix products whose second operand is not one constant matrix, and so is
// packed in each run.

#include <algorithm>
#include <span>
#include <vector>

#include "backends/cpu/families.h"
#include "backends/cpu/loops.h"
#include "backends/cpu/simd/moves.h"
#include "backends/cpu/tuned_kernel.h"
#include "validator/ir/attributes/matrix.h"

namespace assay::cpu {
namespace {

// Bounds the offsets that a plan holds, and how long a task takes.
constexpr int64_t kRowsInTask = 480;
constexpr int64_t kFewRows = 24;

Extents LeadingDims(const Extents& stack) {
  return {stack.begin(), stack.end() - std::min<size_t>(stack.size(), 2)};
}

class MatMulLayer {
 public:
  // [rows, depth] by [depth, columns], for each matrix of the output.
  struct Plan {
    int threads;
    LoopNest matrices;
    int64_t rows;
    int64_t depth;
    int64_t columns;
    bool transposes_a;
    bool transposes_b;
    std::vector<int64_t> row_offsets;
    std::vector<int64_t> runs;
  };

  MatMulLayer(const NodeView& node, Target target)
      : target_(target),
        attrs_(node.attrs<MatMulAttributes>()),
        panel_columns_(MaxPanelColumns(target)) {}

  Plan MakePlan(const Operands& operands, int threads) const {
    const Extents& a = operands.input(0).dims;
    const Extents& b = operands.input(1).dims;
    const TensorView& output = operands.output();
    const Extents stack(output.dims.begin(),
                        output.dims.begin() + std::max(LeadingDims(a).size(),
                                                       LeadingDims(b).size()));
    const bool transposes_a = attrs_.transpose_a && a.size() > 1;
    const bool transposes_b = attrs_.transpose_b && b.size() > 1;
    const int64_t depth = a.end()[transposes_a ? -2 : -1];
    Plan plan = {.threads = ThreadsFor(
                     static_cast<double>(depth) * output.count(), threads),
                 .matrices = {stack, StridesOf(LeadingDims(a), stack.size()),
                              StridesOf(LeadingDims(b), stack.size()),
                              /*kernel_loops=*/0},
                 .rows = a.size() > 1 ? a.end()[transposes_a ? -1 : -2] : 1,
                 .depth = depth,
                 .columns = b.size() > 1 ? b.end()[transposes_b ? -2 : -1] : 1,
                 .transposes_a = transposes_a,
                 .transposes_b = transposes_b};
    // A transposed row is a run for each element.
    for (int64_t row = 0; row < std::min(plan.rows, kRowsInTask); ++row) {
      plan.row_offsets.push_back(row * RowStride(plan) * kWordBytes);
    }
    for (int64_t run = 0; run < (transposes_a ? depth : 1); ++run)
      plan.runs.push_back(run * plan.rows * kWordBytes);
    return plan;
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    if (plan.depth == 0) {
      std::ranges::fill(context.output().elements<float>(), 0);
      return absl::OkStatus();
    }
    const int64_t across = DivideUp(plan.columns, panel_columns_);
    const int64_t down = DivideUp(plan.rows, kRowsInTask);
    return ForEachTask(context, plan.threads,
                       plan.matrices.outer_count() * down * across,
                       [&](int64_t task) {
                         Multiply(plan, context, task / across / down,
                                  task / across % down * kRowsInTask,
                                  task % across * panel_columns_);
                       });
  }

 private:
  static int64_t RowStride(const Plan& plan) {
    return plan.transposes_a ? 1 : plan.depth;
  }

  // The panel of `matrix` that starts at `column`, in the thread's own memory.
  const float* Pack(const Plan& plan, const float* matrix, int64_t column,
                    int64_t columns) const {
    const int64_t width = PanelWidth(target_, columns);
    auto* weights =
        reinterpret_cast<float*>(TileMemory(plan.depth * width * kWordBytes));
    const int64_t row_bytes = width * kWordBytes;
    const CopyGrid grid =
        plan.transposes_b
            ? CopyGrid{kWordBytes,
                       {columns, plan.depth * kWordBytes, kWordBytes},
                       {plan.depth, kWordBytes, row_bytes}}
            : CopyGrid{columns * kWordBytes,
                       {plan.depth, plan.columns * kWordBytes, row_bytes}};
    ChooseCopier(target_, grid)(
        grid,
        reinterpret_cast<const std::byte*>(
            matrix + column * (plan.transposes_b ? plan.depth : 1)),
        reinterpret_cast<std::byte*>(weights));
    return weights;
  }

  void Multiply(const Plan& plan, const Operands& operands, int64_t matrix,
                int64_t row, int64_t column) const {
    const LoopNest::Offsets source = plan.matrices.Start(matrix);
    const int64_t columns = std::min(panel_columns_, plan.columns - column);
    const float* b = operands.input(1).as<const float>() +
                     source.b * plan.depth * plan.columns;
    // Few rows do not repay a copy. The kernel reads whole vectors.
    const int64_t width = PanelWidth(target_, columns);
    const bool dots = plan.columns == 1 && !plan.transposes_a &&
                      SuitsDotProducts(target_, 1, 1, plan.depth);
    const bool in_place =
        dots || (!plan.transposes_b && width == columns &&
                 (plan.rows <= kFewRows || plan.columns == width));
    const GemmTask task = {
        .input = operands.input(0).data +
                 (source.a * plan.rows * plan.depth + row * RowStride(plan)) *
                     kWordBytes,
        .rows = std::span(plan.row_offsets)
                    .first(std::min(kRowsInTask, plan.rows - row)),
        .runs = plan.runs,
        .run_words = plan.transposes_a ? 1 : plan.depth,
        .columns = columns,
        .weights = in_place ? b + column : Pack(plan, b, column, columns),
        .weights_stride = in_place ? plan.columns : width,
        .store = {operands.output().as<float>() +
                      (matrix * plan.rows + row) * plan.columns + column,
                  plan.columns}};
    dots ? DotProducts(target_, task) : Gemm(target_, Word::kFloat, task);
  }

  Target target_;
  MatMulAttributes attrs_;
  int64_t panel_columns_;
};

absl::Status SupportsMatMul(const NodeView& node) {
  if (node.input(0).dtype == DataType::kFloat32 &&
      node.input(1).dtype == DataType::kFloat32)
    return absl::OkStatus();
  return Decline("it takes integers only by one constant matrix");
}

}  // namespace

const KernelEntry kMatMulKernel = {OpKind::kMatMul, SupportsMatMul,
                                   Compile<MatMulLayer>};

}  // namespace assay::cpu
