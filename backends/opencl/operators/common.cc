#include "backends/opencl/operators/common.h"

#include <algorithm>

#include "base/saturating.h"

namespace assay::opencl {

absl::Status SupportsElements(const NodeView& node) {
  const DataType type = node.output().dtype;
  if (kElementTypes.contains(type) && node.input(0).dtype == type) {
    return absl::OkStatus();
  }
  return Decline("it takes %s, and the same for input and output",
                 kElementTypes.ToString());
}

absl::Status SupportsActivation(Activation activation) {
  if (activation == Activation::kTanh || activation == Activation::kSignBit) {
    return Decline("it fuses only activations that clamp");
  }
  return absl::OkStatus();
}

absl::Status SupportsWindow(const SlidingWindow& window,
                            std::span<const int64_t> taps) {
  if (window.layout != Layout::kChannelsLast || window.axes.size() != 2) {
    return Decline("it takes two spatial axes, with the channels last");
  }
  if (window.crops()) return Decline("it takes no negative padding");
  if (window.may_overhang())
    return Decline("it takes no window that may overhang the padding");
  for (int axis = 0; axis < 2; ++axis) {
    const WindowAxis& along = window.axes[axis];
    // These bounds are what lets the positions of a Sweep wrap.
    const int64_t span = SaturatingMul(taps[axis] - 1, along.dilation);
    if (span >= INT32_MAX) {
      return Decline("it takes windows that span at most %d positions",
                     INT32_MAX);
    }
    if (std::max(along.pad_before, along.pad_after) > span) {
      return Decline("it takes no padding as wide as the window");
    }
  }
  return absl::OkStatus();
}

std::string ElementDefines(DataType type) {
  switch (type) {
    case DataType::kFloat32:
      return "-DT=float -DQUANTIZED=0";
    case DataType::kInt8:
      return "-DT=char -DQUANTIZED=1";
    case DataType::kInt16:
      return "-DT=short -DQUANTIZED=1";
    case DataType::kInt32:
      return "-DT=int -DQUANTIZED=1";
    case DataType::kInt64:
      return "-DT=long -DQUANTIZED=1";
    default:
      return "-DT=uchar -DQUANTIZED=1";
  }
}

absl::StatusOr<cl_program> ProgramFor(const NodeView& node, const char* source,
                                      Device& device) {
  return device.Program(source, ElementDefines(node.output().dtype));
}

absl::StatusOr<Place> PlaceInput(const NodeView& node, int index,
                                 Device& device) {
  const Tensor& input = node.input(index);
  if (!input.is_constant()) return Input{index};
  return device.Share(input.data, {},
                      [&] { return device.Upload(input.data); });
}

OutputRange OutputRangeOf(const Tensor& output, Activation activation) {
  if (output.dtype == DataType::kFloat32) {
    const auto [min, max] = reference::ActivationRange(activation);
    return {.real_min = min, .real_max = max};
  }
  const auto [min, max] =
      reference::ActivationRange(activation, output.dtype, output.quantization);
  return {.zero_point = output.quantization.zero_point(),
          .min = static_cast<int>(min),
          .max = static_cast<int>(max)};
}

Sweep SweepOf(const Operands& operands, const SlidingWindow& window, int axis,
              int64_t taps) {
  const int64_t input = operands.input(0).dims[axis + 1];
  const int64_t output = operands.output().dims[axis + 1];
  return {.input = static_cast<unsigned>(input),
          .output = static_cast<unsigned>(output),
          .taps = static_cast<unsigned>(taps),
          .stride = static_cast<unsigned>(window.axes[axis].stride),
          .dilation = static_cast<unsigned>(window.axes[axis].dilation),
          .pad = static_cast<unsigned>(
              window.PadBefore(axis, input, taps, output))};
}

}  // namespace assay::opencl
