#ifndef ASSAY_BACKENDS_REFERENCE_CONVOLUTION_H_
#define ASSAY_BACKENDS_REFERENCE_CONVOLUTION_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "backends/kernel.h"
#include "backends/reference/weighted_layer.h"
#include "backends/reference/window_taps.h"
#include "validator/ir/attributes/convolution.h"

namespace assay::reference {

// The loops of a convolution of input 0, transposed if the node is a
// kTransposeConv. They run on any layer that has FloatLayer's members and
// arranges its operands as plan() asks.
class Convolution {
 public:
  Convolution(const Operands& operands, const ConvAttributes& attributes,
              const TensorView& filter);

  const LayerPlan& plan() const { return plan_; }

  template <typename Layer>
  absl::Status Run(KernelContext& context, const Layer& layer) {
    const int64_t pixel_size = filter_.groups * filter_.inputs;
    std::vector<typename Layer::Sum> sums(plan_.channels.count);
    for (int64_t position = 0; position < taps_.output_pixels(); ++position) {
      RETURN_IF_ERROR(context.CheckRunning());
      std::ranges::fill(sums, 0);
      taps_.MoveTo(position);
      if (pixel_size > 0) {
        taps_.ForEachTap([&](int64_t pixel, int64_t tap) {
          Accumulate(layer.input() + pixel * pixel_size,
                     layer.weights() + tap * filter_.tap_stride, sums.data());
        });
      }
      layer.Store(position, taps_.image(), sums);
    }
    return absl::OkStatus();
  }

 private:
  // The filter as it is arranged, with the outputs of a group side by side.
  struct Filter {
    static Filter Of(const ConvAttributes& attributes, const TensorView& input,
                     const TensorView& filter);

    LayerOperand operand;
    int64_t groups;
    // Of one group.
    int64_t inputs;
    int64_t outputs;
    int64_t group_stride;
    int64_t input_stride;
    int64_t tap_stride;
  };

  // Adds one input pixel times the weights of one window position.
  template <typename Value, typename Sum>
  void Accumulate(const Value* pixel, const Value* weights, Sum* sums) const {
    // A copy, which the compiler knows that no sum overwrites.
    const Filter filter = filter_;
    if (filter.inputs == 1 && filter.outputs == 1) {
      for (int64_t group = 0; group < filter.groups; ++group)
        sums[group] += pixel[group] * weights[group * filter.group_stride];
      return;
    }
    for (int64_t group = 0; group < filter.groups; ++group) {
      for (int64_t i = 0; i < filter.inputs; ++i) {
        const Value value = pixel[group * filter.inputs + i];
        const Value* row =
            weights + group * filter.group_stride + i * filter.input_stride;
        for (int64_t o = 0; o < filter.outputs; ++o)
          sums[group * filter.outputs + o] += value * row[o];
      }
    }
  }

  Filter filter_;
  LayerPlan plan_;
  WindowTaps taps_;
};

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_CONVOLUTION_H_
