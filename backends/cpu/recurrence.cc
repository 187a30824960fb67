#include "backends/cpu/recurrence.h"

#include <algorithm>

#include "backends/cpu/simd/cells.h"
#include "backends/cpu/simd/unary.h"
#include "backends/cpu/tasks.h"
#include "backends/thread_pool.h"

namespace assay::cpu {
namespace {

using Cell = GatedRecurrentAttributes::Cell;

void Advance(const Recurrence& layer, const CellStep& step, float* sums) {
  const int64_t width = layer.from_input.units();
  layer.from_state.Multiply(step.hidden, step.batch, sums, width);
  if (layer.cell == Cell::kLstm)
    return StepLstm(layer.target, step, layer.cell_bound);
  if (layer.cell == Cell::kPlain) {
    StepPlain(layer.target, step);
    if (layer.activation)
      MapFloats(layer.target, *layer.activation, step.hidden,
                step.batch * step.units, step.hidden);
    return;
  }
  if (layer.from_reset_state) {
    ResetState(layer.target, step);
    layer.from_reset_state->Multiply(step.cell, step.batch,
                                     sums + 2 * step.units, width);
  }
  StepGru(layer.target, step, /*resets_product=*/!layer.from_reset_state);
}

}  // namespace

absl::Status Recurrence::Project(KernelContext& context,
                                 const TensorView& input,
                                 float* scratch) const {
  constexpr int64_t kTaskRows = 96;
  const int64_t depth = input.dims.back();
  const int64_t rows = input.count() / depth;
  const int64_t width = from_input.units();
  return ForEachTask(context,
                     ThreadsFor(static_cast<double>(input.count()) * width,
                                context.threads().size()),
                     DivideUp(rows, kTaskRows), [&](int64_t task) {
                       const int64_t row = task * kTaskRows;
                       from_input.Multiply(
                           input.as<const float>() + row * depth,
                           std::min(kTaskRows, rows - row),
                           scratch + row * width, width);
                     });
}

absl::Status Recurrence::Scan(KernelContext& context, const Sequence& sequence,
                              const float* projected, float* sums, State state,
                              Output output) const {
  const int64_t width = from_input.units();
  for (int64_t i = 0; i < sequence.steps; ++i) {
    RETURN_IF_ERROR(context.CheckRunning());
    const int64_t step = reverse ? sequence.steps - 1 - i : i;
    Advance(*this,
            {.batch = sequence.batch,
             .units = units,
             .from_input = projected + step * sequence.step_stride * width,
             .input_stride = sequence.sample_stride * width,
             .from_state = sums,
             .hidden = state.hidden,
             .cell = state.cell},
            sums);
    for (int64_t sample = 0; sample < sequence.batch; ++sample) {
      std::copy_n(state.hidden + sample * units, units,
                  output.data + step * output.step_stride +
                      sample * output.sample_stride);
    }
  }
  return absl::OkStatus();
}

bool IsConstantOf(const NodeView& node, int input, TypeSet types) {
  const Tensor& tensor = node.input(input);
  return tensor.is_constant() && types.contains(tensor.dtype) &&
         !tensor.shape.ElementCount().is(0);
}

}  // namespace assay::cpu
