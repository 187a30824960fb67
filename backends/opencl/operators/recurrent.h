#ifndef ASSAY_BACKENDS_OPENCL_OPERATORS_RECURRENT_H_
#define ASSAY_BACKENDS_OPENCL_OPERATORS_RECURRENT_H_

// What the recurrent layers share. Each multiplies the input of all steps at
// once, and then repeats the product of its state and a kernel of
// kernels/recurrent.cl. So a wide layer has the whole device in every step.

#include <vector>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/common.h"
#include "backends/opencl/operators/product.h"

namespace assay::opencl {

inline absl::StatusOr<cl_program> RecurrentProgram(Device& device) {
  return device.Program(
      {source::kLayerParameters, source::kLayerFunction, source::kRecurrent},
      ElementDefines(DataType::kFloat32));
}

inline Items UnitsOf(const SequenceShape& shape) {
  return {int64_t{shape.directions} * shape.batch * shape.units};
}

// Of [directions, batch, units].
inline SequenceSteps StateSteps(const SequenceShape& shape) {
  return {.sample_step = shape.units,
          .direction_step = shape.batch * shape.units};
}

// Of [steps, batch, width] or [batch, steps, width].
inline SequenceSteps RowSteps(const SequenceShape& shape, bool batch_major,
                              unsigned width) {
  return {.time_step = batch_major ? width : shape.batch * width,
          .sample_step = batch_major ? shape.steps * width : width};
}

// As CELL_TENSORS in kernels/recurrent.cl.
struct CellTensors {
  std::vector<Place> Arguments() const {
    return {from_input, from_state, peepholes, hidden, cell, sequence, Turn{}};
  }

  Place from_input;
  Place from_state;
  Place peepholes;
  Place hidden;
  Place cell;
  Place sequence;
};

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_OPERATORS_RECURRENT_H_
