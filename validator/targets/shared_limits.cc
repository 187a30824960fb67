#include "validator/targets/shared_limits.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "validator/targets/onnx_features.h"
#include "validator/targets/operator_table.h"

namespace assay {
namespace {

constexpr Gap kOnnxGaps[] = {
    {"| Add Sub Mul Div Pow Abs Neg",
     {.phrase = "8-bit integers that have no scale",
      .data_types = kEightBitTypes}},
    {"| ConvTranspose", {"groups", HasGroups}},
    {"| ConvTranspose", {"dilation", IsDilated}},
    {"| AveragePool MaxPool", {"dilation", IsDilatedPool}},
    {"| MaxPool", {"indices", GivesIndices}},
    {"| LpNormalization", {"a p other than 2", IsNotEuclidean}},
    {"| QuantizeLinear DequantizeLinear",
     {"several scales for data that is not constant", HasSeveralScales}},
    {"| Resize", {"a cubic filter, antialiasing or a crop", IsElaborate}},
    {"| Pad", {"the mode edge or wrap", PadsByEdgeOrWrap}},
    {"| LSTM RNN", {"sequence lengths", HasSequenceLengths}},
};

}  // namespace

bool SharedLimits::CheckData(const NodeView& op, const Location& at,
                             TypeSet types, int max_rank) const {
  const Tensor& data = DataOf(op);
  if (!types.contains(data.dtype)) {
    demands_.Refuse(
        {rule_, at, absl::StrCat(runtime_, " lacks ", Data(types).Describe(op)),
         "it takes " + types.ToString()});
    return false;
  }
  if (data.shape.rank() > max_rank) {
    demands_.Refuse(
        {rule_, at,
         absl::StrFormat("%s lacks %s with more than %d axes", runtime_,
                         OperatorName(op.node().origin), max_rank),
         "its data has shape " + data.shape.ToString()});
    return false;
  }
  return true;
}

bool SharedLimits::CheckAbsent(const NodeView& op, const Location& at,
                               const Feature& feature) const {
  if (!feature.IsIn(op)) return true;
  demands_.Refuse(
      {rule_, at, absl::StrCat(runtime_, " lacks ", feature.Describe(op))});
  return false;
}

bool SharedLimits::CheckOnnxForm(const NodeView& op, const Location& at) const {
  static const auto& gaps = *new OperatorTable<Gap>(kOnnxGaps);
  return std::ranges::all_of(
      gaps.All(op.node().origin, op.graph().format),
      [&](const Gap* gap) { return CheckAbsent(op, at, gap->feature); });
}

void SharedLimits::CheckEncoding(const Tensor& tensor, const Location& at,
                                 Rule rule) const {
  if (tensor.sparsity != nullptr) {
    demands_.Refuse(
        {rule, at, absl::StrCat(runtime_, " lacks sparse tensors")});
  }
  if (tensor.quantization.blocks) {
    demands_.Refuse(
        {rule, at, absl::StrCat(runtime_, " lacks blockwise quantization")});
  }
  if (HasUnusualPerAxisScales(tensor)) {
    demands_.Refuse(
        {Rule::kTensorPerChannel, at,
         absl::StrCat(runtime_,
                      " takes a scale for each channel only of int8 with zero "
                      "points of 0"),
         absl::StrFormat("this is %s with %s", TypeName(tensor.dtype),
                         tensor.dtype == DataType::kInt8
                             ? "other zero points"
                             : tensor.quantization.ToString()),
         "Quantize the tensor to symmetric int8, or with one scale."});
  }
}

void SharedLimits::RefuseOperator(const NodeView& op, const Location& at,
                                  Rule rule) const {
  const Origin& origin = op.node().origin;
  const bool unknown_form = op.kind() == OpKind::kOpaque && !origin.custom;
  demands_.Refuse(
      {rule, at,
       absl::StrCat(runtime_, " lacks ", unknown_form ? "this form of " : "",
                    OperatorName(origin))});
}

}  // namespace assay
