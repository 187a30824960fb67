#include "validator/ops/op_context.h"

#include <algorithm>
#include <utility>

#include "validator/ir/elements.h"
#include "validator/ir/reach.h"
#include "validator/ops/constant_elements.h"
#include "validator/report/findings.h"

namespace assay {
namespace {

// Generous, as the sizes of a split have one element for each output.
constexpr int64_t kMaxShapeOperandElements = 1 << 16;

}  // namespace

OpContext::OpContext(const NodeView& node, std::span<const Value* const> inputs,
                     SubgraphInference* subgraphs)
    : NodeView(node),
      inputs_(inputs),
      subgraphs_(subgraphs),
      outputs_(node.output_count()) {}

std::string OpContext::Name(int input) const {
  return TensorLabel(subgraph(), node().inputs[input]);
}

std::string OpContext::OutputName(int output) const {
  return TensorLabel(subgraph(), node().outputs[output]);
}

void OpContext::Warn(absl::Status fault) {
  if (!fault.ok()) warnings_.push_back(std::move(fault));
}

absl::Status OpContext::Postpone() {
  return {absl::StatusCode::kUnavailable, ""};
}

bool OpContext::IsPostponed(const absl::Status& status) {
  return absl::IsUnavailable(status);
}

absl::Status OpContext::CheckType(int input, TypeSet allowed) const {
  if (allowed.contains(type(input))) return absl::OkStatus();
  return Fail("%s is %s but must be %s", Name(input), TypeName(type(input)),
              allowed.ToString());
}

absl::Status OpContext::CheckSameType(int input, int other_input) const {
  if (type(input) == type(other_input)) return absl::OkStatus();
  return Fail("%s is %s but %s is %s; they must have one type", Name(input),
              TypeName(type(input)), Name(other_input),
              TypeName(type(other_input)));
}

absl::Status OpContext::CheckOutputType(int output, TypeSet allowed) const {
  const DataType declared = NodeView::output(output).dtype;
  if (allowed.contains(declared)) return absl::OkStatus();
  return Fail("%s is %s but the result is %s", OutputName(output),
              TypeName(declared), allowed.ToString());
}

absl::StatusOr<Dims> OpContext::RankedShape(int input) const {
  if (!shape(input).has_rank()) return Postpone();
  return shape(input).dims();
}

absl::StatusOr<Dims> OpContext::ShapeOfRank(int input, int rank) const {
  if (!shape(input).has_rank()) return Dims(rank);
  return ShapeOfRank(input, rank, rank);
}

absl::StatusOr<Dims> OpContext::ShapeOfRank(int input, int least_rank,
                                            int most_rank) const {
  const Shape& found = shape(input);
  if (found.has_rank() &&
      (found.rank() < least_rank || found.rank() > most_rank)) {
    const bool too_few = found.rank() < least_rank;
    const char* bound = too_few ? "at least " : "at most ";
    return Fail("%s has shape %s, of rank %d, but must have rank %s%d",
                Name(input), found, found.rank(),
                least_rank == most_rank ? "" : bound,
                too_few ? least_rank : most_rank);
  }
  return RankedShape(input);
}

absl::StatusOr<int> OpContext::Axis(int64_t axis, int rank) const {
  if (axis < -rank || axis >= rank) {
    return Fault(Rule::kAxis,
                 "axis %d is outside [%d, %d), the axes of a tensor of rank %d",
                 axis, -rank, rank, rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

const std::byte* OpContext::Constant(int input) const {
  const Tensor& tensor = NodeView::input(input);
  return tensor.is_constant() && !tensor.sparsity ? tensor.data.data()
                                                  : nullptr;
}

const std::byte* OpContext::Contents(int input) {
  if (const std::byte* constant = Constant(input)) return constant;
  if (inputs_[input]->computed != nullptr)
    computed_inputs_read_.push_back(input);
  return inputs_[input]->computed;
}

std::optional<Dims> OpContext::TrackedElements(int input) const {
  return Constant(input) == nullptr
             ? inputs_[input]->elements
             : ElementsOfConstant(NodeView::input(input));
}

absl::StatusOr<int64_t> OpContext::SmallCount(int input) const {
  const Dim count = shape(input).ElementCount();
  if (!count.is_constant()) return Postpone();
  if (count.value() > kMaxShapeOperandElements) {
    return Fail(
        "%s has %s elements, but an operand that gives axes or sizes has at "
        "most %d",
        Name(input), count, kMaxShapeOperandElements);
  }
  return count.value();
}

absl::StatusOr<Dims> OpContext::SymbolicIntegers(int input) {
  RETURN_IF_ERROR(CheckType(input, kIntegerTypes - kPackedTypes));
  ASSIGN_OR_RETURN(const int64_t count, SmallCount(input));
  Dims elements = inputs_[input]->elements.value_or(Dims(count));
  if (std::ranges::all_of(elements, &Dim::is_constant)) return elements;
  if (const std::byte* contents = Contents(input)) {
    for (int64_t i = 0; i < count; ++i)
      elements[i] = LoadInteger(type(input), contents, i);
  }
  return elements;
}

absl::StatusOr<std::vector<int64_t>> OpContext::Integers(int input) {
  ASSIGN_OR_RETURN(const Shape elements, SymbolicIntegers(input));
  if (!elements.is_static()) return Postpone();
  return elements.extents();
}

absl::StatusOr<int64_t> OpContext::Integer(int input) {
  RETURN_IF_ERROR(CheckType(input, kIntegerTypes - kPackedTypes));
  RETURN_IF_ERROR(CheckOneElement(input));
  ASSIGN_OR_RETURN(const std::vector<int64_t> elements, Integers(input));
  return elements[0];
}

absl::StatusOr<double> OpContext::Number(int input) {
  if (!kFloatTypes.contains(type(input))) {
    ASSIGN_OR_RETURN(const int64_t value, Integer(input));
    return static_cast<double>(value);
  }
  RETURN_IF_ERROR(CheckOneElement(input));
  const std::byte* contents = Contents(input);
  if (contents == nullptr) return Postpone();
  return LoadNumber(type(input), contents, 0);
}

absl::StatusOr<std::vector<double>> OpContext::Numbers(int input) {
  RETURN_IF_ERROR(CheckType(input, kFloatTypes));
  ASSIGN_OR_RETURN(const int64_t count, SmallCount(input));
  std::vector<double> numbers(count);
  if (count == 0) return numbers;
  const std::byte* contents = Contents(input);
  if (contents == nullptr) return Postpone();
  for (int64_t i = 0; i < count; ++i)
    numbers[i] = LoadNumber(type(input), contents, i);
  return numbers;
}

absl::Status OpContext::CheckOneElement(int input) const {
  if (!ProvablyDiffer(shape(input).ElementCount(), 1)) return absl::OkStatus();
  return Fail("%s has shape %s but must hold one element", Name(input),
              shape(input));
}

absl::Status OpContext::SetOutput(int output, DataType type, Shape shape) {
  RETURN_IF_ERROR(CheckOutputType(output, {type}));
  for (const Dim& dim : shape.dims()) {
    if (dim.value_or(0) < 0) {
      return Fail("%s would have shape %s, but no extent may be negative",
                  OutputName(output), shape);
    }
  }
  if (Reach(shape.dims()) > graph().max_elements) {
    return Fault(
        Rule::kTensorSizeOverflow,
        "%s would have shape %s, but a tensor holds at most %d elements",
        OutputName(output), shape, graph().max_elements);
  }
  outputs_[output] = {.shape = std::move(shape)};
  return absl::OkStatus();
}

absl::Status OpContext::SetDataDependentOutput(int output, DataType type,
                                               Shape known) {
  data_dependent_ = true;
  return SetOutput(output, type, std::move(known));
}

void OpContext::SetOutputElements(int output, Dims elements) {
  const DataType type = NodeView::output(output).dtype;
  Value& value = outputs_[output];
  if (!kTrackedTypes.contains(type) ||
      std::ssize(elements) > kMaxTrackedElements ||
      !value.shape.ElementCount().is(std::ssize(elements))) {
    return;
  }
  for (Dim& element : elements) {
    if (type == DataType::kBool) {
      element = element.is_constant() ? Dim(element.value() != 0) : Dim();
    } else if (element.value_or(0) > RangeOf(type).max ||
               element.value_or(0) < RangeOf(type).min) {
      // The kernel wraps around.
      element = Dim();
    }
  }
  value.elements = std::move(elements);
}

std::vector<Value> OpContext::InferSubgraph(int index,
                                            std::span<const Value> inputs) {
  if (subgraphs_ == nullptr)
    return std::vector<Value>(callee(index).outputs.size());
  return subgraphs_->Infer(node().subgraphs[index], inputs);
}

}  // namespace assay
