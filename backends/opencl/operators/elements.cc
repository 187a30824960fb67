#include "backends/opencl/operators/elements.h"

#include <utility>

#include "backends/reference/quantized_math.h"
#include "backends/runtime/placement.h"
#include "base/text.h"

namespace assay::opencl {
namespace {

constexpr int64_t kMaxTableBytes = int64_t{256} << 20;

}  // namespace

absl::Status SupportsType(const Tensor& tensor, TypeSet types) {
  if (types.contains(tensor.dtype)) return absl::OkStatus();
  return Decline("it takes %s", types.ToString());
}

absl::Status SupportsOnlyFloats(const NodeView& node) {
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i))
      RETURN_IF_ERROR(SupportsType(node.input(i), {DataType::kFloat32}));
  }
  return SupportsType(node.output(), {DataType::kFloat32});
}

absl::Status SupportsMoving(const Tensor& tensor) {
  constexpr TypeSet kMoved =
      kNumberTypes | kFloatTypes | (kIntegerTypes - kPackedTypes);
  if (kMoved.contains(tensor.dtype)) return absl::OkStatus();
  return Decline("it does not move %s", TypeName(tensor.dtype));
}

absl::StatusOr<cl_program> MovingProgramFor(const NodeView& node,
                                            const char* source,
                                            Device& device) {
  DataType moved = DataType::kUint8;
  for (const DataType type :
       {DataType::kInt16, DataType::kInt32, DataType::kInt64}) {
    if (BitWidth(type) == BitWidth(node.output().dtype)) moved = type;
  }
  return device.Program(source, ElementDefines(moved));
}

IntegerType IntegerTypeOf(DataType type) {
  return {.bytes = static_cast<int>(ByteSize(type, 1)),
          .is_signed = type != DataType::kUint8 && type != DataType::kBool};
}

absl::Status SupportsKernel(const char* kernel, const NodeView& node) {
  if (kernel != nullptr) return absl::OkStatus();
  return Decline("there is no %s kernel for it", TypeName(node.input(0).dtype));
}

absl::StatusOr<std::vector<Place>> PlaceInputs(const NodeView& node, int count,
                                               Device& device) {
  std::vector<Place> places(count);
  for (int i = 0; i < count; ++i) {
    if (!node.has_input(i) || IsGeometryOperand(node.kind(), i)) continue;
    ASSIGN_OR_RETURN(places[i], PlaceInput(node, i, device));
  }
  return places;
}

absl::StatusOr<Constant> UploadScalar(DataType type, double value,
                                      const Device& device) {
  if (type == DataType::kFloat32)
    return device.Upload(std::vector{static_cast<float>(value)});
  // The device is little-endian, so this serves narrower types too.
  return device.Upload(std::vector{
      reference::SaturateToRange(value, RangeOf(DataType::kInt64))});
}

absl::Status CheckTableSize(int64_t bytes) {
  if (bytes <= kMaxTableBytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrFormat(
      "its table of positions would take %s, but opencl allows %s",
      HumanBytes(bytes), HumanBytes(kMaxTableBytes)));
}

Planner Failing(absl::Status fault) {
  return [fault = std::move(fault)](const Operands&, Plan&) { return fault; };
}

}  // namespace assay::opencl
