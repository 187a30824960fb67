#include "validator/ir/attributes/conversion.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "validator/ir/elements.h"
#include "validator/ir/numerals.h"
#include "validator/ops/common.h"
#include "validator/ops/data_checks.h"
#include "validator/ops/families.h"
#include "validator/ops/scale_checks.h"

namespace assay {
namespace {

using enum DataType;

absl::Status CheckTargetType(const OpContext& op, TypeSet allowed) {
  const DataType target = op.output().dtype;
  if (allowed.contains(target)) return absl::OkStatus();
  return op.Fail("%s is %s, but this operator turns %s only into %s",
                 op.OutputName(), TypeName(target), TypeName(op.type(0)),
                 allowed.ToString());
}

// Of a constant, as far as the first kMaxElementsCheckedAtUpload characters.
absl::Status CheckNumerals(const OpContext& op) {
  const std::byte* strings = op.Constant(0);
  const DataType target = op.output().dtype;
  if (strings == nullptr || op.type(0) != kString || target == kString)
    return absl::OkStatus();
  int64_t room = kMaxElementsCheckedAtUpload;
  for (int64_t i = 0; i < op.shape(0).ElementCount().value(); ++i) {
    const auto text = LoadUnaligned<std::string_view>(strings, i);
    room -= std::ssize(text);
    if (room < 0) break;
    if (!ParseNumeral(text, target)) {
      return op.Fail("element %d of %s is %s, which cannot be read as %s", i,
                     op.Name(0), Quote(text), TypeName(target));
    }
  }
  return absl::OkStatus();
}

// Exporters also write shapes and axes as constants of other types than the
// tracked ones, and cast them.
std::optional<Dims> WholeElements(const OpContext& op) {
  if (kTrackedTypes.contains(op.type(0))) return op.TrackedElements(0);
  const std::byte* data = op.Constant(0);
  const int64_t count = op.shape(0).ElementCount().value_or(0);
  if (data == nullptr || count > kMaxTrackedElements ||
      !(kIntegerTypes | kFloatTypes).contains(op.type(0))) {
    return std::nullopt;
  }
  Dims elements(count);
  for (int64_t i = 0; i < count; ++i) {
    const double value = LoadNumber(op.type(0), data, i);
    if (value == std::trunc(value) && std::abs(value) <= INT32_MAX)
      elements[i] = static_cast<int64_t>(value);
  }
  return elements;
}

absl::Status InferCast(OpContext& op) {
  constexpr TypeSet kTypes = (kIntegerTypes - TypeSet{kUint64}) | kFloatTypes |
                             TypeSet{kBool, kComplex64};
  if (!op.typed_by_schema()) {
    RETURN_IF_ERROR(op.CheckType(0, kTypes));
    RETURN_IF_ERROR(CheckTargetType(
        op, op.type(0) == kFloat32 ? kTypes : kTypes - kPackedTypes));
  }
  RETURN_IF_ERROR(op.SetOutput(0, op.output().dtype, op.shape(0)));
  if (std::optional<Dims> elements = WholeElements(op))
    op.SetOutputElements(0, *std::move(elements));
  return CheckNumerals(op);
}

absl::Status InferBitcast(OpContext& op) {
  constexpr TypeSet kTypes = TypeSet::All() - kPackedTypes -
                             TypeSet{kUnknown, kString, kResource, kVariant};
  if (!op.typed_by_schema()) {
    RETURN_IF_ERROR(op.CheckType(0, kTypes));
    RETURN_IF_ERROR(CheckTargetType(op, kTypes));
  }
  const DataType target = op.output().dtype;
  const int from = BitWidth(op.type(0));
  const int to = BitWidth(target);
  ASSIGN_OR_RETURN(Dims dims, op.RankedShape(0));
  if (from > to) dims.emplace_back(from / to);
  if (from < to) {
    if (dims.empty() || ProvablyDiffer(dims.back(), to / from)) {
      return op.Fail(
          "%s has shape %s, but making %s from %s needs a last extent of %d",
          op.Name(0), op.shape(0), TypeName(target), TypeName(op.type(0)),
          to / from);
    }
    dims.pop_back();
  }
  return op.SetOutput(0, target, std::move(dims));
}

// The file's shape was checked against the scales, but the real one may differ.
absl::Status CheckChannels(const OpContext& op, const Quantization& channels,
                           const std::string& name) {
  const Shape& shape = op.shape(0);
  if (!shape.has_rank() ||
      (channels.axis < shape.rank() &&
       !ProvablyDiffer(shape[channels.axis], std::ssize(channels.scales)))) {
    return absl::OkStatus();
  }
  return Fault(Rule::kTensorPerChannel, "%s has %s, but its shape is %s", name,
               channels.ToString(), shape);
}

TypeSet QuantizeTargets(DataType source) {
  switch (source) {
    case kFloat16:
    case kFloat32:
      return kQuantizedTypes | TypeSet{kInt4, kUint4};
    case kInt32:
      return {kInt8, kInt16};
    case kInt16:
      return {kInt8, kInt16, kInt32};
    default:
      return kQuantizedTypes;
  }
}

absl::Status InferQuantize(OpContext& op) {
  RETURN_IF_ERROR(
      op.CheckType(0, kQuantizedTypes | TypeSet{kInt32, kFloat16, kFloat32}));
  RETURN_IF_ERROR(CheckTargetType(op, QuantizeTargets(op.type(0))));
  const Tensor& output = op.output();
  RETURN_IF_ERROR(op.SetOutput(0, output.dtype, op.shape(0)));
  if (!kFloatTypes.contains(op.type(0))) {
    if (op.type(0) == output.dtype) RETURN_IF_ERROR(CheckInt16IsSymmetric(op));
    return CheckOperandScales(op, 1);
  }
  if (!output.quantization.per_axis() || kPackedTypes.contains(output.dtype))
    return CheckQuantizedOutput(op);
  if (std::ranges::min(output.quantization.scales) == 0) {
    return Fault(Rule::kTensorScale,
                 "%s has a scale of 0, but this operator divides by each",
                 op.OutputName());
  }
  return CheckChannels(op, output.quantization, op.OutputName());
}

absl::Status InferDequantize(OpContext& op) {
  RETURN_IF_ERROR(
      op.CheckType(0, kPackedTypes | kQuantizedTypes | TypeSet{kFloat16}));
  RETURN_IF_ERROR(op.SetOutput(0, kFloat32, op.shape(0)));
  const Tensor& input = op.input(0);
  if (input.dtype == kFloat16) return absl::OkStatus();
  // Only a constant is sure to have the shape that its blocks were checked on.
  if (input.quantization.blocks && input.is_constant()) return absl::OkStatus();
  if (input.quantization.per_axis() && input.dtype != kInt16)
    return CheckChannels(op, input.quantization, op.Name(0));
  RETURN_IF_ERROR(CheckInt16IsSymmetric(op));
  return CheckQuantizedInput(op, 0);
}

absl::Status InferFakeQuantize(OpContext& op) {
  const auto& [min, max, bits, narrow_range] =
      op.attrs<FakeQuantizeAttributes>();
  RETURN_IF_ERROR(op.CheckType(0, {kFloat32}));
  if (!(min < max) || !std::isfinite(max - min)) {
    return op.Fail(
        "the range is [%g, %g], but min must be below max and both finite", min,
        max);
  }
  if (bits < 1 || bits > 16)
    return op.Fail("num_bits is %d but must be from 1 to 16", bits);
  if (narrow_range)
    return op.Fail("narrow_range is set, but only a converter can apply it");
  return op.SetOutput(0, kFloat32, op.shape(0));
}

constexpr OpDefinition kOps[] = {
    {OpKind::kCast, InferCast},
    {OpKind::kBitcast, InferBitcast},
    {OpKind::kQuantize, InferQuantize},
    {OpKind::kDequantize, InferDequantize},
    {OpKind::kFakeQuantize, InferFakeQuantize},
};

}  // namespace

std::span<const OpDefinition> ConversionOps() { return kOps; }

}  // namespace assay
