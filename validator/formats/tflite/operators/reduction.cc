#include "validator/ir/attributes/reduction.h"

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

using enum DataType;
using enum Reduction;

template <Reduction kReduction>
absl::Status Reduce(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Reduce>(fb::Options::Reduce));
  node.attributes = ReduceAttributes{.reduction = kReduction,
                                     .keep_dims = options->keep_dims()};
  return absl::OkStatus();
}

template <Reduction kReduction, fb::Options kTag>
absl::Status ArgReduce(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::ResultType>(kTag));
  ASSIGN_OR_RETURN(const DataType type, OperatorReader::Type(options->type()));
  if (!kIndexTypes.contains(type)) {
    return Fault(Rule::kArgMinMax, "option output_type is %s but must be %s",
                 TypeName(type), kIndexTypes.ToString());
  }
  node.attributes = ArgReduceAttributes{.reduction = kReduction,
                                        .int64_indices = type == kInt64};
  return absl::OkStatus();
}

absl::Status CumSum(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::CumSum>(fb::Options::CumSum));
  node.attributes = CumSumAttributes{.exclusive = options->exclusive(),
                                     .reverse = options->reverse()};
  return absl::OkStatus();
}

template <Reduction kReduction>
absl::Status Segments(OperatorReader& /*reader*/, Node& node) {
  node.attributes = SegmentReduceAttributes{.reduction = kReduction};
  return absl::OkStatus();
}

template <Reduction kReduction>
constexpr OperatorRow ReduceRow(const char* name, TypeSet types) {
  return {name, OpKind::kReduce,    Rule::kReduce,   2,
          1,    Reduce<kReduction>, {.types = types}};
}

template <Reduction kReduction, fb::Options kTag>
constexpr OperatorRow ArgRow(const char* name) {
  return {name,
          OpKind::kArgReduce,
          Rule::kArgMinMax,
          2,
          1,
          ArgReduce<kReduction, kTag>,
          {.types = kEightBitTypes | TypeSet{kBool, kInt32, kFloat32}}};
}

template <Reduction kReduction>
constexpr OperatorRow SegmentRow(const char* name, int inputs) {
  return {name,
          OpKind::kSegmentReduce,
          Rule::kSegment,
          inputs,
          1,
          Segments<kReduction>,
          {.types = {kInt32, kFloat32}}};
}

constexpr TypeSet kNumbers = kQuantizedTypes | kIndexTypes | TypeSet{kFloat32};

constexpr OperatorRow kRows[] = {
    ReduceRow<kMean>("MEAN", kNumbers),
    ReduceRow<kSum>("SUM", kNumbers),
    ReduceRow<kProd>("REDUCE_PROD", kNumbers),
    ReduceRow<kMax>("REDUCE_MAX", kNumbers),
    ReduceRow<kMin>("REDUCE_MIN", kNumbers),
    ReduceRow<kAny>("REDUCE_ANY", {kBool}),
    ReduceRow<kAll>("REDUCE_ALL", {kBool}),
    ArgRow<kMax, fb::Options::ArgMax>("ARG_MAX"),
    ArgRow<kMin, fb::Options::ArgMin>("ARG_MIN"),
    {"CUMSUM",
     OpKind::kCumSum,
     Rule::kCumsum,
     2,
     1,
     CumSum,
     {.types = {kInt32, kInt64, kFloat32}}},
    SegmentRow<kSum>("SEGMENT_SUM", 2),
    SegmentRow<kSum>("UNSORTED_SEGMENT_SUM", 3),
    SegmentRow<kProd>("UNSORTED_SEGMENT_PROD", 3),
    SegmentRow<kMax>("UNSORTED_SEGMENT_MAX", 3),
    SegmentRow<kMin>("UNSORTED_SEGMENT_MIN", 3),
};

}  // namespace

std::span<const OperatorRow> ReductionRows() { return kRows; }

}  // namespace assay::tflite
