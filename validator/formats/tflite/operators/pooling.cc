#include "validator/ir/attributes/pooling.h"

#include <utility>

#include "absl/strings/str_join.h"
#include "base/text.h"
#include "validator/formats/tflite/flex_options.h"
#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"
#include "validator/formats/tflite/operators/layer_options.h"

namespace assay::tflite {
namespace {

template <PoolFunction kFunction>
absl::Status ImportPool2d(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Pool>(fb::Options::Pool));
  PoolAttributes attributes = {
      .function = kFunction,
      .extents = {options->window_h(), options->window_w()}};
  ASSIGN_OR_RETURN(attributes.window,
                   ReadWindow(options->padding(),
                              {{options->stride_h()}, {options->stride_w()}}));
  ASSIGN_OR_RETURN(attributes.activation,
                   OperatorReader::ClampActivation(options->activation()));
  node.attributes = std::move(attributes);
  return absl::OkStatus();
}

// The numbers for depth, height and width, from a list with one for each axis.
absl::StatusOr<std::vector<int64_t>> SpatialNumbers(const FlexOptions& options,
                                                    const char* key) {
  ASSIGN_OR_RETURN(const std::vector<int64_t> numbers, options.Integers(key));
  if (numbers.size() == 5 && numbers.front() == 1 && numbers.back() == 1)
    return std::vector(numbers.begin() + 1, numbers.end() - 1);
  return Fault(Rule::kPool3d,
               "option %s is [%s] but must be [1,depth,height,width,1]", key,
               absl::StrJoin(numbers, ","));
}

absl::StatusOr<SlidingWindow> ReadVolumeWindow(const FlexOptions& options) {
  ASSIGN_OR_RETURN(const std::string_view format,
                   options.String("data_format"));
  if (format != "NDHWC") {
    return Fault(Rule::kPool3d, "option data_format is %s but must be NDHWC",
                 Quote(format));
  }
  ASSIGN_OR_RETURN(const std::string_view padding, options.String("padding"));
  if (padding != "SAME" && padding != "VALID") {
    return Fault(Rule::kPool3d,
                 "option padding is %s but must be SAME or VALID",
                 Quote(padding));
  }
  ASSIGN_OR_RETURN(const auto strides, SpatialNumbers(options, "strides"));
  return SlidingWindow{.same_padding = padding == "SAME",
                       .axes = {{strides[0]}, {strides[1]}, {strides[2]}}};
}

template <PoolFunction kFunction>
absl::Status ImportPool3d(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const FlexOptions options,
                   FlexOptions::Parse(reader.custom_options()));
  PoolAttributes attributes = {.function = kFunction};
  ASSIGN_OR_RETURN(attributes.window, ReadVolumeWindow(options));
  ASSIGN_OR_RETURN(attributes.extents, SpatialNumbers(options, "ksize"));
  node.attributes = std::move(attributes);
  return absl::OkStatus();
}

constexpr OperandLimits kPool3dTypes = {
    .types = {DataType::kFloat32, DataType::kInt8, DataType::kInt16}};

constexpr OperatorRow kRows[] = {
    {"AVERAGE_POOL_2D", OpKind::kPool, Rule::kPool2d, 1, 1,
     ImportPool2d<PoolFunction::kAverage>},
    {"MAX_POOL_2D", OpKind::kPool, Rule::kPool2d, 1, 1,
     ImportPool2d<PoolFunction::kMax>},
    {"L2_POOL_2D", OpKind::kPool, Rule::kPool2d, 1, 1,
     ImportPool2d<PoolFunction::kL2>},
    {"AveragePool3D", OpKind::kPool, Rule::kPool3d, 1, 1,
     ImportPool3d<PoolFunction::kAverage>, kPool3dTypes},
    {"MaxPool3D", OpKind::kPool, Rule::kPool3d, 1, 1,
     ImportPool3d<PoolFunction::kMax>, kPool3dTypes},
};

}  // namespace

std::span<const OperatorRow> PoolingRows() { return kRows; }

}  // namespace assay::tflite
