#include "validator/ir/attributes/shape.h"

#include <utility>

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/copied_types.h"
#include "validator/formats/tflite/operators/default_attributes.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

absl::StatusOr<std::vector<int64_t>> CopyAxisList(
    OperatorReader& reader, const flatbuffers::Vector<int32_t>* list) {
  constexpr int kMostEntries = 8;
  if (list != nullptr && list->size() > kMostEntries) {
    return Fault(Rule::kReshape,
                 "the options list %d axes, but TFLite reads at most %d",
                 list->size(), kMostEntries);
  }
  return reader.Copy(list);
}

// LiteRT takes the shape from the second operand only if that is an int32
// vector when the operator runs. Converters declare no axes for a result whose
// rank they do not know.
bool MayHoldShape(const Tensor& operand) {
  if (operand.faulty) return true;
  const size_t rank = operand.stated_extents.size();
  return operand.dtype == DataType::kInt32 &&
         (rank == 1 || (rank == 0 && !operand.is_constant()));
}

absl::Status ImportReshape(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Reshape>(fb::Options::Reshape));
  ASSIGN_OR_RETURN(Extents extents, CopyAxisList(reader, options->shape()));
  // Old converters could not write an empty list for a scalar.
  if (extents == Extents{0}) extents.clear();
  node.attributes = ReshapeAttributes{std::move(extents)};
  if (node.inputs.size() == 2 && !MayHoldShape(reader.tensor(node.inputs[1]))) {
    node.inputs.pop_back();
  }
  return absl::OkStatus();
}

absl::Status ImportSqueeze(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Squeeze>(fb::Options::Squeeze));
  ASSIGN_OR_RETURN(auto axes, CopyAxisList(reader, options->axes()));
  node.attributes = SqueezeAttributes{std::move(axes)};
  return absl::OkStatus();
}

absl::Status ImportShape(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::ResultType>(fb::Options::Shape));
  ASSIGN_OR_RETURN(const DataType type, OperatorReader::Type(options->type()));
  node.attributes = ShapeAttributes();
  const DataType declared = reader.tensor(node.outputs[0]).dtype;
  // Any other type is for the kind's check, which knows of earlier faults.
  if (type == declared || !kIndexTypes.contains(declared))
    return absl::OkStatus();
  return Fault(Rule::kShape, "the options ask for %s but the output is %s",
               TypeName(type), TypeName(declared));
}

absl::Status ImportOneHot(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::OneHot>(fb::Options::OneHot));
  if (options->axis() < -1) {
    return Fault(Rule::kAxis,
                 "the axis is %d, but -1 is the only negative one that this "
                 "operator takes",
                 options->axis());
  }
  node.attributes = OneHotAttributes{options->axis()};
  return absl::OkStatus();
}

constexpr TypeSet kPlainNumberTypes = kIndexTypes | TypeSet{DataType::kFloat32};

constexpr OperatorRow kRows[] = {
    {"RESHAPE", OpKind::kReshape, Rule::kReshape, {1, 2}, 1, ImportReshape},
    {"SQUEEZE",
     OpKind::kSqueeze,
     Rule::kReshape,
     1,
     1,
     ImportSqueeze,
     {.max_rank = 8}},
    {"EXPAND_DIMS", OpKind::kExpandDims, Rule::kReshape, 2, 1},
    {"SHAPE", OpKind::kShape, Rule::kShape, 1, 1, ImportShape},
    {"RANK", OpKind::kRank, Rule::kShape, 1, 1},
    {"BROADCAST_ARGS", OpKind::kBroadcastShapes, Rule::kShape, 2, 1},
    {"FILL",
     OpKind::kFill,
     Rule::kFill,
     2,
     1,
     nullptr,
     {.input = 1, .types = kWordOrStringTypes}},
    {"ZEROS_LIKE",
     OpKind::kZerosLike,
     Rule::kFill,
     1,
     1,
     nullptr,
     {.types = kPlainNumberTypes}},
    {"RANGE",
     OpKind::kRange,
     Rule::kRange,
     3,
     1,
     WithDefault<RangeAttributes>,
     {.types = kPlainNumberTypes}},
    {"ONE_HOT",
     OpKind::kOneHot,
     Rule::kOneHot,
     4,
     1,
     ImportOneHot,
     {.input = 2, .types = kBasicTypes | TypeSet{DataType::kBool}}},
};

}  // namespace

std::span<const OperatorRow> ShapeRows() { return kRows; }

}  // namespace assay::tflite
