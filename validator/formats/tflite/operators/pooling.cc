#include "validator/ir/attributes/pooling.h"

#include <utility>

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

constexpr OperatorRow kRows[] = {
    {"AVERAGE_POOL_2D", OpKind::kPool, Rule::kPool2d, 1, 1,
     ImportPool2d<PoolFunction::kAverage>},
    {"MAX_POOL_2D", OpKind::kPool, Rule::kPool2d, 1, 1,
     ImportPool2d<PoolFunction::kMax>},
    {"L2_POOL_2D", OpKind::kPool, Rule::kPool2d, 1, 1,
     ImportPool2d<PoolFunction::kL2>},
};

}  // namespace

std::span<const OperatorRow> PoolingRows() { return kRows; }

}  // namespace assay::tflite
