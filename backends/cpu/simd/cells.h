#ifndef ASSAY_BACKENDS_CPU_SIMD_CELLS_H_
#define ASSAY_BACKENDS_CPU_SIMD_CELLS_H_

#include <cstdint>

#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// One step of a batch through a recurrent cell. A gate's sum is the input's
// part plus the state's, and a row of either has `units` for each gate in turn.
struct CellStep {
  int64_t batch;
  int64_t units;
  const float* from_input;
  int64_t input_stride;
  const float* from_state;
  // [batch, units]
  float* hidden;
  float* cell;
};

// One gate, before its activation.
void StepPlain(Target target, const CellStep& step);

// Gates: input, output, forget, candidate.
void StepLstm(Target target, const CellStep& step, float cell_bound);

// Gates: update, reset, candidate. ResetState() writes the hidden state that
// has passed the reset gate to `cell`.
void ResetState(Target target, const CellStep& step);
void StepGru(Target target, const CellStep& step, bool resets_product);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_CELLS_H_
