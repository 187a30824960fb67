#include "validator/batching/row_flow.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "validator/batching/free_axes.h"

namespace assay {
namespace {

using Roles = std::span<const RowRole>;

absl::Status Obstacle(const std::string& clause) {
  return absl::FailedPreconditionError(clause);
}

absl::Status NotApart() {
  return Obstacle("does not provably keep the rows apart");
}

absl::Status UsesCount() {
  return Obstacle("may give results that depend on the number of rows");
}

bool CountsRows(Dim dim) {
  return std::ranges::count(dim.symbols(), kRowCountSymbol) > 0;
}

bool Has(Roles roles, RowRole::Kind kind) {
  return std::ranges::count(roles, kind, &RowRole::kind) > 0;
}

// Unknown unless `divisor` divides `dim` whatever the symbols are.
Dim ExactDiv(Dim dim, Dim divisor) {
  const Dim quotient = FloorDiv(dim, divisor);
  return ProvablyEqual(quotient * divisor, dim) ? quotient : Dim();
}

std::optional<int> OnlyAxisThatCountsRows(const Dims& dims) {
  if (std::ranges::count_if(dims, CountsRows) != 1) return std::nullopt;
  return static_cast<int>(std::ranges::find_if(dims, CountsRows) -
                          dims.begin());
}

// Whether an element of the output that is not known can only have come from
// elements that do not count rows.
bool IsUnknownForOtherReasons(const OpContext& op, Roles inputs, size_t index,
                              size_t count) {
  const auto all_inputs = [&](const auto& holds) {
    for (int i = 0; i < op.input_count(); ++i) {
      if (op.has_input(i) && !holds(i, op.TrackedElements(i))) return false;
    }
    return true;
  };
  switch (op.kind()) {
    case OpKind::kConcat:
    case OpKind::kStack:
      return true;
    case OpKind::kGather:
    case OpKind::kSlice:
    case OpKind::kStridedSlice:
    case OpKind::kAxisSlice:
    case OpKind::kIdentity:
    case OpKind::kReshape:
    case OpKind::kSqueeze:
    case OpKind::kExpandDims:
      return all_inputs([](int i, const std::optional<Dims>& elements) {
        return i == 0 || (elements && Shape(*elements).is_static());
      });
    case OpKind::kUnary:
    case OpKind::kBinary:
    case OpKind::kSelect:
    case OpKind::kCast:
      return all_inputs([&](int i, const std::optional<Dims>& elements) {
        return inputs[i].kind == RowRole::kShared ||
               (elements->size() == count && !CountsRows((*elements)[index]));
      });
    default:
      return false;
  }
}

// Of arithmetic on shapes.
absl::StatusOr<RowRole> RoleOfSizes(const OpContext& op, Roles inputs,
                                    const Value& output) {
  if (!output.elements) return UsesCount();
  const Dims& elements = *output.elements;
  for (size_t i = 0; i < elements.size(); ++i) {
    if (elements[i].is_unknown() &&
        !IsUnknownForOtherReasons(op, inputs, i, elements.size()))
      return UsesCount();
  }
  return RowRole{std::ranges::any_of(elements, CountsRows) ? RowRole::kSizes
                                                           : RowRole::kShared};
}

// Of an operator that reads its first input as a flat list.
absl::StatusOr<RowRole> RoleWhenRegrouped(const OpContext& op, Roles inputs,
                                          const Dims& output) {
  const RowRole& from = inputs[0];
  const std::optional<int> axis = OnlyAxisThatCountsRows(output);
  if (from.kind != RowRole::kRows || Has(inputs.subspan(1), RowRole::kRows) ||
      !axis)
    return NotApart();
  const Dim before =
      Product(std::span(op.shape(0).dims()).first(from.axis)) * from.outer;
  const Dim outer = ExactDiv(before, Product(std::span(output).first(*axis)));
  const Dim inner =
      ExactDiv(output[*axis], outer * Dim::Symbol(kRowCountSymbol));
  if (inner.is_unknown() || CountsRows(inner)) return NotApart();
  return RowRole{RowRole::kRows, *axis, outer};
}

// Where the inputs put the rows in the first output.
struct Placement {
  int axis = kNotFree;
  Dim outer = 1;
  // Unknown where only a list of extents says how many rows there are.
  Dim extent;
};

absl::StatusOr<Placement> PlaceRows(OpContext& op, Roles inputs) {
  Placement placed;
  for (int i = 0; i < op.input_count(); ++i) {
    if (inputs[i].kind != RowRole::kRows) continue;
    const Placement own = {OutputAxisOf(op, i, inputs[i].axis), inputs[i].outer,
                           op.shape(i)[inputs[i].axis]};
    if (own.axis == kNotFree) {
      return Obstacle(absl::StrCat("may combine the rows of ", op.Name(i),
                                   ", along axis ", inputs[i].axis));
    }
    if (placed.axis != kNotFree &&
        (own.axis != placed.axis || own.outer != placed.outer ||
         own.extent != placed.extent))
      return Obstacle("may pair different rows of its inputs");
    placed = own;
  }
  return placed;
}

// A list of extents may repeat something for each row, and no more.
absl::Status PlaceSizes(OpContext& op, Roles inputs, Placement& placed) {
  const int operand = ExtentsOperandOf(op.kind());
  if (operand < 0 || !op.has_input(operand) ||
      inputs[operand].kind != RowRole::kSizes)
    return absl::OkStatus();
  const Dims extents = *op.TrackedElements(operand);
  const std::optional<int> place = OnlyAxisThatCountsRows(extents);
  if (!place) return UsesCount();
  const int axis =
      *place + op.outputs()[0].shape.rank() - static_cast<int>(extents.size());
  const bool repeats = op.kind() == OpKind::kFill ||
                       op.kind() == OpKind::kBroadcastTo ||
                       op.kind() == OpKind::kTile;
  if (placed.axis == kNotFree && repeats && axis >= 0) placed.axis = axis;
  return placed.axis == axis ? absl::OkStatus() : UsesCount();
}

// Otherwise a row's result would depend on its position.
absl::Status CheckSharedAreRepeated(OpContext& op, Roles inputs, int axis) {
  for (int i = 0; i < op.input_count(); ++i) {
    if (!op.has_input(i) || inputs[i].kind != RowRole::kShared) continue;
    for (int own = 0; own < op.shape(i).rank(); ++own) {
      if (!op.shape(i)[own].is(1) && OutputAxisOf(op, i, own) == axis) {
        return Obstacle(
            absl::StrCat("may give each row another part of ", op.Name(i)));
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<RowRole> RoleAlongFreeAxis(OpContext& op, Roles inputs,
                                          int output) {
  ASSIGN_OR_RETURN(Placement placed, PlaceRows(op, inputs));
  RETURN_IF_ERROR(PlaceSizes(op, inputs, placed));
  RETURN_IF_ERROR(CheckSharedAreRepeated(op, inputs, placed.axis));
  const Dims& dims = op.outputs()[output].shape.dims();
  const int axis = SameAxisIn(op, output, placed.axis);
  if (OnlyAxisThatCountsRows(dims) != axis ||
      std::ranges::count(dims[axis].symbols(), kRowCountSymbol) != 1 ||
      !(placed.extent.is_unknown() || placed.extent == dims[axis]))
    return NotApart();
  return RowRole{RowRole::kRows, axis, placed.outer};
}

bool AreRanked(OpContext& op) {
  for (int i = 0; i < op.input_count(); ++i) {
    if (op.has_input(i) && !op.shape(i).has_rank()) return false;
  }
  return op.outputs()[0].shape.has_rank();
}

}  // namespace

absl::StatusOr<RowRole> RoleOfOutput(OpContext& op, Roles inputs, int output) {
  const OpKind kind = op.kind();
  const Value& value = op.outputs()[output];
  const bool has_rows = Has(inputs, RowRole::kRows);
  if (!has_rows && !Has(inputs, RowRole::kSizes)) return RowRole();
  if (kind == OpKind::kShape || kind == OpKind::kRank ||
      kind == OpKind::kSize || (!has_rows && value.shape.is_static()))
    return RoleOfSizes(op, inputs, value);

  if (kind == OpKind::kDynamicQuantize)
    return Obstacle("finds one scale for all rows");
  for (int i = 0; i < op.input_count(); ++i) {
    if (inputs[i].kind == RowRole::kSizes && i != ExtentsOperandOf(kind))
      return UsesCount();
  }
  if (!AreRanked(op)) return NotApart();
  if (IsView(kind) || kind == OpKind::kFullyConnected)
    return RoleWhenRegrouped(op, inputs, value.shape.dims());
  return RoleAlongFreeAxis(op, inputs, output);
}

}  // namespace assay
