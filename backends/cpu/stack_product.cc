#include "backends/cpu/stack_product.h"

#include <algorithm>
#include <span>

#include "backends/cpu/memory.h"
#include "backends/cpu/simd/moves.h"
#include "backends/cpu/tasks.h"

namespace assay::cpu {
namespace {

// Bounds the offsets that a plan holds, and how long a task takes.
constexpr int64_t kRowsInTask = 480;
constexpr int64_t kFewRows = 24;

Extents LeadingDims(const Extents& stack) {
  return {stack.begin(), stack.end() - std::min<size_t>(stack.size(), 2)};
}

LoopNest MatricesOf(Extents a, Extents b) {
  Extents both(std::max(a.size(), b.size()));
  a.insert(a.begin(), both.size() - a.size(), 1);
  b.insert(b.begin(), both.size() - b.size(), 1);
  for (size_t i = 0; i < both.size(); ++i) both[i] = std::max(a[i], b[i]);
  return {both, StridesOf(a, both.size()), StridesOf(b, both.size()),
          /*kernel_loops=*/0};
}

}  // namespace

StackProduct::StackProduct(Target target, Word word, const Stack& a,
                           const Stack& b, int threads)
    : target_(target),
      word_(word),
      transposes_a_(a.is_transposed && a.dims.size() > 1),
      transposes_b_(b.is_transposed && b.dims.size() > 1),
      matrices_(MatricesOf(LeadingDims(a.dims), LeadingDims(b.dims))),
      rows_(a.dims.size() > 1 ? a.dims.end()[transposes_a_ ? -1 : -2] : 1),
      depth_(a.dims.end()[transposes_a_ ? -2 : -1]),
      columns_(b.dims.size() > 1 ? b.dims.end()[transposes_b_ ? -2 : -1] : 1),
      panel_columns_(MaxPanelColumns(target)),
      threads_(ThreadsFor(static_cast<double>(depth_) * rows_ * columns_ *
                              matrices_.outer_count(),
                          threads)) {
  for (int64_t row = 0; row < std::min(rows_, kRowsInTask); ++row)
    row_offsets_.push_back(row * RowStride() * kWordBytes);
  // A transposed row is a run for each element.
  for (int64_t run = 0; run < (transposes_a_ ? depth_ : 1); ++run)
    runs_.push_back(run * rows_ * kWordBytes);
}

absl::Status StackProduct::Run(KernelContext& context, const std::byte* a,
                               const std::byte* b,
                               const SumStore& store) const {
  if (depth_ == 0) {
    std::fill_n(static_cast<float*>(store.output),
                matrices_.outer_count() * rows_ * columns_, 0);
    return absl::OkStatus();
  }
  const int64_t across = DivideUp(columns_, panel_columns_);
  const int64_t down = DivideUp(rows_, kRowsInTask);
  return ForEachTask(context, threads_, matrices_.outer_count() * down * across,
                     [&](int64_t task) {
                       const int64_t matrix = task / across / down;
                       const LoopNest::Offsets source = matrices_.Start(matrix);
                       Multiply(a + source.a * rows_ * depth_ * kWordBytes,
                                b + source.b * depth_ * columns_ * kWordBytes,
                                task / across % down * kRowsInTask,
                                task % across * panel_columns_,
                                store.From(matrix * rows_, 0));
                     });
}

const std::byte* StackProduct::Pack(const std::byte* matrix, int64_t column,
                                    int64_t columns) const {
  const int64_t row_bytes = PanelWidth(target_, columns) * kWordBytes;
  std::byte* weights = TileMemory(depth_ * row_bytes);
  const CopyGrid grid =
      transposes_b_ ? CopyGrid{kWordBytes,
                               {columns, depth_ * kWordBytes, kWordBytes},
                               {depth_, kWordBytes, row_bytes}}
                    : CopyGrid{columns * kWordBytes,
                               {depth_, columns_ * kWordBytes, row_bytes}};
  ChooseCopier(target_, grid)(
      grid, matrix + column * (transposes_b_ ? depth_ : 1) * kWordBytes,
      weights);
  return weights;
}

void StackProduct::Multiply(const std::byte* a, const std::byte* b, int64_t row,
                            int64_t column, const SumStore& store) const {
  const int64_t columns = std::min(panel_columns_, columns_ - column);
  const int64_t width = PanelWidth(target_, columns);
  const bool dots = word_ == Word::kFloat && columns_ == 1 && !transposes_a_ &&
                    SuitsDotProducts(target_, 1, 1, depth_);
  // Few rows do not repay a copy. The kernel reads whole vectors.
  const bool in_place = dots || (!transposes_b_ && width == columns &&
                                 (rows_ <= kFewRows || columns_ == width));
  GemmTask task = {
      .input = a + row * RowStride() * kWordBytes,
      .rows = std::span(row_offsets_).first(std::min(kRowsInTask, rows_ - row)),
      .runs = runs_,
      .run_words = transposes_a_ ? 1 : depth_,
      .columns = columns,
      .weights = in_place ? b + column * kWordBytes : Pack(b, column, columns),
      .weights_stride = in_place ? columns_ : width,
      .store = store.From(row, column)};
  task.store.first_channel = 0;
  dots ? DotProducts(target_, task) : Gemm(target_, word_, task);
}

}  // namespace assay::cpu
