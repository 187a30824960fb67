#ifndef ASSAY_BACKENDS_CPU_RECURRENCE_H_
#define ASSAY_BACKENDS_CPU_RECURRENCE_H_

#include <cstdint>
#include <limits>
#include <optional>

#include "backends/cpu/row_product.h"
#include "backends/kernel.h"
#include "validator/ir/attributes/gated_recurrent.h"

namespace assay::cpu {

// The steps and samples of a recurrent layer's input.
struct Sequence {
  static Sequence Of(const Extents& dims, bool batch_major) {
    const int64_t steps = dims.size() == 2 ? 1 : dims[batch_major ? 1 : 0];
    const int64_t batch = dims[batch_major || dims.size() == 2 ? 0 : 1];
    return {steps, batch, batch_major ? 1 : batch, batch_major ? steps : 1};
  }

  int64_t steps;
  int64_t batch;
  // In rows.
  int64_t step_stride;
  int64_t sample_stride;
};

// One direction of a recurrent layer on floats, with the usual activations.
// The input's part of all steps is one matrix product.
struct Recurrence {
  // Where the hidden state of each step goes. Strides are in elements.
  struct Output {
    float* data;
    int64_t step_stride;
    int64_t sample_stride;
  };
  // [batch, units] each. They go from the first state to the last.
  struct State {
    float* hidden;
    // Spare room for a GRU.
    float* cell;
  };

  int64_t ScratchFloats(const Sequence& sequence) const {
    return (sequence.steps + 1) * sequence.batch * from_input.units();
  }

  // Fills the start of `scratch` with the input's part of each step.
  absl::Status Project(KernelContext& context, const TensorView& input,
                       float* scratch) const;
  // `projected` starts at the first sample's row. `sums` has a row for each
  // sample.
  absl::Status Scan(KernelContext& context, const Sequence& sequence,
                    const float* projected, float* sums, State state,
                    Output output) const;

  Target target;
  GatedRecurrentAttributes::Cell cell;
  bool reverse;
  int64_t units;
  RowProduct from_input;
  RowProduct from_state;
  // The last gate of a GRU that resets its state before the product.
  std::optional<RowProduct> from_reset_state;
  // Of a plain cell.
  std::optional<UnaryAttributes> activation;
  float cell_bound = std::numeric_limits<float>::infinity();
};

// Whether an input is a constant of this type, and not empty.
bool IsConstantOf(const NodeView& node, int input, TypeSet types);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_RECURRENCE_H_
