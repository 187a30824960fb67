#include "validator/ops/views.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "validator/ir/attributes/shape.h"
#include "validator/ir/movement_geometry.h"
#include "validator/ops/copying.h"
#include "validator/ops/shape_operands.h"

namespace assay {
namespace {

constexpr int kInput = 0;
constexpr int kExtents = 1;
constexpr int kAxes = 1;

absl::Status SetView(OpContext& op, Shape shape) {
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), std::move(shape)));
  if (std::optional<Dims> elements = op.TrackedElements(kInput)) {
    op.SetOutputElements(0, *std::move(elements));
  }
  return absl::OkStatus();
}

absl::StatusOr<Dims> RequestedExtents(OpContext& op) {
  const auto& stated = op.attrs<ReshapeAttributes>().extents;
  if (op.has_input(kExtents)) {
    ASSIGN_OR_RETURN(const Dims operand, op.RankedShape(kExtents));
    if (operand.size() == 1 || !stated) return IntegerVector(op, kExtents);
  }
  return Shape::Of(*stated).dims();
}

// Puts the input's extent in place of each 0. A symbol is taken not to be 0,
// and the runtime refuses an empty request that then belies a known extent.
absl::Status CopyForZeros(const OpContext& op, const Shape& requested,
                          Dims& output) {
  const Shape& input = op.shape(kInput);
  for (int axis = 0; axis < requested.rank(); ++axis) {
    if (!requested[axis].is(0)) continue;
    if (input.has_rank() && axis >= input.rank()) {
      return op.Fail(
          "%s has shape %s, and so no axis %d for the 0 in %s to copy",
          op.Name(kInput), input, axis, requested);
    }
    output[axis] = input.has_rank() ? input[axis] : Dim();
  }
  return absl::OkStatus();
}

// The two sides of a reshape, without the symbols that they share. What is left
// is often constant, however many axes are open.
struct Factors {
  Factors(const Shape& from, Dims to)
      : input(from.has_rank() ? from.dims() : Dims(1)), output(std::move(to)) {
    for (Dim& a : input) {
      for (Dim& b : output) Cancel(a, b);
    }
  }

  static void Cancel(Dim& a, Dim& b) {
    const Dim whole = a;
    for (const uint16_t id : whole.symbols()) {
      if (std::ranges::count(b.symbols(), id) == 0) continue;
      a = FloorDiv(a, Dim::Symbol(id));
      b = FloorDiv(b, Dim::Symbol(id));
    }
  }

  // Whether no choice of the open extents makes the two equal.
  bool CannotMatch() const {
    const Dim count = Product(input);
    Dim known = 1;
    for (const Dim& factor : output) {
      if (!factor.is_unknown()) known = known * CoefficientOf(factor);
    }
    return ProvablyDiffer(Product(output), count) ||
           (count.is_constant() && known.value() > 0 &&
            count.value() % known.value() != 0);
  }

  Dims input;
  Dims output;
};

// The extent that gives `others` as many elements as `input`.
Dim RemainingExtent(const Shape& input, const Dims& others) {
  if (!Product(others).is(0)) {
    const Factors factors(input, others);
    return FloorDiv(Product(factors.input), Product(factors.output));
  }
  const auto nonzero_count = [](Dims dims) {
    std::erase(dims, Dim(0));
    return Product(dims);
  };
  if (!input.is_static()) return {};
  return FloorDiv(nonzero_count(input.dims()), nonzero_count(others));
}

// Works out the extent that is -1, or else the only one that is not known.
absl::Status FillOpenExtent(const OpContext& op, const Shape& requested,
                            Dims& output) {
  const bool has_zero = Product(output).is(0);
  auto open = std::ranges::find(output, Dim(-1));
  if (open == output.end()) {
    if (has_zero || std::ranges::count(output, Dim()) != 1)
      return absl::OkStatus();
    open = std::ranges::find(output, Dim());
  } else if (has_zero && !op.attrs<ReshapeAttributes>().open_ignores_zeros) {
    return op.Fail(
        "%s has shape %s and is reshaped to %s, but beside an extent of 0 the "
        "-1 could stand for anything",
        op.Name(kInput), op.shape(kInput), requested);
  }
  *open = 1;
  *open = RemainingExtent(op.shape(kInput), output);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<int64_t>> SqueezedAxes(OpContext& op) {
  if (!op.has_input(kAxes)) return op.attrs<SqueezeAttributes>().axes;
  RETURN_IF_ERROR(op.ShapeOfRank(kAxes, 1).status());
  return op.Integers(kAxes);
}

absl::Status CheckNewAxes(const OpContext& op) {
  RETURN_IF_ERROR(op.CheckType(kAxes, kIndexTypes));
  if (!op.typed_by_schema()) return op.CheckOneElement(kAxes);
  return op.ShapeOfRank(kAxes, 0, 1).status();
}

}  // namespace

absl::Status InferReshape(OpContext& op) {
  RETURN_IF_ERROR(CheckCopies(op, kInput));
  ASSIGN_OR_RETURN(const Shape requested, RequestedExtents(op));
  Dims output = requested.dims();
  if (std::ranges::count(output, Dim(-1)) > 1 ||
      std::ranges::any_of(output, [](Dim d) { return d.value_or(0) < -1; })) {
    return op.Fail(
        "%s is reshaped to %s, but the only negative extent allowed is one -1",
        op.Name(kInput), requested);
  }
  ForgetNegativeSymbols(output);
  if (op.attrs<ReshapeAttributes>().zero_copies) {
    RETURN_IF_ERROR(CopyForZeros(op, requested, output));
  }
  RETURN_IF_ERROR(FillOpenExtent(op, requested, output));
  const Shape& input = op.shape(kInput);
  if (Factors(input, output).CannotMatch()) {
    return op.Fail(
        "%s has shape %s, with %s elements, which do not fit shape %s",
        op.Name(kInput), input, input.ElementCount(), requested);
  }
  RETURN_IF_ERROR(SetView(op, std::move(output)));
  return PostponeUnlessConstant(requested.dims());
}

absl::Status InferSqueeze(OpContext& op) {
  RETURN_IF_ERROR(CheckCopies(op, kInput));
  ASSIGN_OR_RETURN(const std::vector<int64_t> axes, SqueezedAxes(op));
  ASSIGN_OR_RETURN(Dims dims, op.RankedShape(kInput));
  std::vector<bool> dropped(dims.size());
  for (const int64_t given : axes) {
    ASSIGN_OR_RETURN(const int axis, op.Axis(given, dims.size()));
    if (ProvablyDiffer(dims[axis], 1)) {
      return op.Fail(
          "axis %d of %s has extent %s, but only an extent of 1 can be removed",
          axis, op.Name(kInput), dims[axis]);
    }
    dropped[axis] = true;
  }
  Dims output;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (axes.empty() && !ProvablyDiffer(dims[axis], 1)) {
      if (!dims[axis].is(1)) return OpContext::Postpone();
    } else if (!dropped[axis]) {
      output.push_back(dims[axis]);
    }
  }
  return SetView(op, std::move(output));
}

absl::Status InferExpandDims(OpContext& op) {
  RETURN_IF_ERROR(CheckCopiesStrictly(op, kInput));
  RETURN_IF_ERROR(CheckNewAxes(op));
  ASSIGN_OR_RETURN(const Dims input, op.RankedShape(kInput));
  ASSIGN_OR_RETURN(const Dims axes, op.SymbolicIntegers(kAxes));
  Dims output(input.size() + axes.size());
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), output));
  RETURN_IF_ERROR(PostponeUnlessConstant(axes));
  for (const Dim& given : axes) {
    ASSIGN_OR_RETURN(const int axis, op.Axis(given.value(), output.size()));
    if (output[axis].is(1)) {
      return op.Fail("%s lists axis %d twice", op.Name(kAxes), axis);
    }
    output[axis] = 1;
  }
  auto next = input.begin();
  for (Dim& extent : output) {
    if (!extent.is(1)) extent = *next++;
  }
  return SetView(op, std::move(output));
}

absl::Status InferFlatten(OpContext& op) {
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), Shape::OfRank(2)));
  ASSIGN_OR_RETURN(const Dims input, op.RankedShape(kInput));
  const int given = op.attrs<FlattenAttributes>().axis;
  const int rank = static_cast<int>(input.size());
  if (given < -rank || given > rank) {
    return Fault(
        Rule::kAxis,
        "the axis is %d, but %s has rank %d, so it must be in [%d, %d]", given,
        op.Name(kInput), rank, -rank, rank);
  }
  const int axis = AxisFromFront(given, rank);
  return SetView(op, {Product(std::span(input).first(axis)),
                      Product(std::span(input).subspan(axis))});
}

}  // namespace assay
