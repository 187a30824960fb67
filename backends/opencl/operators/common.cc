#include "backends/opencl/operators/common.h"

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

}  // namespace assay::opencl
