#include "validator/targets/tflite_versions.h"

#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/elementwise.h"
#include "validator/ir/attributes/matrix.h"
#include "validator/ir/attributes/movement.h"
#include "validator/ir/attributes/recurrent.h"
#include "validator/ir/attributes/resize.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/targets/operator_table.h"

namespace assay {
namespace {

using enum DataType;

constexpr int kWeights = kLayerWeights;

// Hybrid layers with uint8 weights are as old as their operators.
bool IsInt8Hybrid(const NodeView& op) {
  return IsHybrid(op) && WeightsOf(op).dtype == kInt8;
}

bool IsPerAxisHybrid(const NodeView& op) {
  return IsInt8Hybrid(op) && HasPerAxisWeights(op);
}

template <typename Attributes>
bool IsAsymmetricHybrid(const NodeView& op) {
  return !IsBasicLstm(op) && IsInt8Hybrid(op) &&
         op.attrs<Attributes>().asymmetric_inputs;
}

bool HasSparseWeights(const NodeView& op) {
  return op.input(kWeights).sparsity != nullptr;
}

bool KeepsRank(const NodeView& op) {
  return op.attrs<FullyConnectedAttributes>().keep_rank;
}

bool HasBias(const NodeView& op) { return op.has_input(kLayerBias); }

bool HasNoBiasSlot(const NodeView& op) {
  return op.input_count() <= kLayerBias;
}

bool HasActivation(const NodeView& op) {
  return op.attrs<ConvAttributes>().activation != Activation::kNone;
}

bool IsUnquantized(const NodeView& op) {
  return DataOf(op).quantization.empty();
}

bool RescalesBothOperands(const NodeView& op) {
  return !op.attrs<BinaryAttributes>().shifts_int16;
}

bool Magnifies(const NodeView& mul) {
  const float output = mul.output().quantization.scale();
  return output > 0 && mul.input(0).quantization.scale() *
                               mul.input(1).quantization.scale() >=
                           output;
}

bool BroadcastsOver5Axes(const NodeView& op) {
  return op.output().shape.rank() > 4 &&
         ProvablyDiffer(op.input(0).shape, op.input(1).shape);
}

bool HasOtherThan4Axes(const NodeView& op) {
  return DataOf(op).shape.has_rank() && DataOf(op).shape.rank() != 4;
}

bool HasHalfPixels(const NodeView& op) {
  return op.attrs<ResizeAttributes>().half_pixel;
}

bool HasEndOffsets(const NodeView& op) {
  return op.attrs<StridedSliceAttributes>().end_is_offset;
}

bool TakesPerAxisScales(const NodeView& op) {
  return op.input(0).quantization.per_axis();
}

bool GivesPerAxisScales(const NodeView& op) {
  return op.output().quantization.per_axis();
}

template <DataType kType>
bool Gives(const NodeView& op) {
  return op.output(op.output_count() - 1).dtype == kType;
}

template <DataType kType>
bool TakesOrGives(const NodeView& op) {
  return InputIs<0, kType>(op) || Gives<kType>(op);
}

constexpr Feature kHybrid = {"float data and int8 weights", IsInt8Hybrid};
constexpr Feature kPerAxisHybrid = {"float data and per-channel int8 weights",
                                    IsPerAxisHybrid};
constexpr Feature kInt4Weights = {
    "int4 weights", InputIs<kWeights, kInt4>, {kInt8}};
constexpr Feature kPlainInt16 = {"plain int16 data", IsUnquantized, {kInt16}};
constexpr Feature kFiveAxes = {"more than 4 axes", RankExceeds<4>};
constexpr Feature kWideBroadcast = {"broadcasting over more than 4 axes",
                                    BroadcastsOver5Axes};
constexpr Feature kRescaledInt16 = {
    "int16 data of any scale", RescalesBothOperands, {kInt16}};
constexpr Feature kInt16Indices = {"int16 indices", InputIs<1, kInt16>};
template <typename Attributes>
constexpr Feature kAsymmetric = {"inputs that it quantizes asymmetrically",
                                 IsAsymmetricHybrid<Attributes>};

// An operator's first row that holds decides, as in TFLite's converter: with
// the highest version instead, files that it wrote would look mislabelled.
constexpr TfliteForm kForms[] = {
    {"CONV_2D DEPTHWISE_CONV_2D", 7, kInt4Weights},
    {"CONV_2D", 6, {"groups", IsGrouped}},
    {"CONV_2D", 5, kPerAxisHybrid},
    {"CONV_2D", 4, Data({kInt16})},
    {"CONV_2D DEPTHWISE_CONV_2D", 3, Data({kInt8})},
    {"CONV_2D", 2, kHybrid},
    {"DEPTHWISE_CONV_2D", 6, kPerAxisHybrid},
    {"DEPTHWISE_CONV_2D", 5, Data({kInt16})},
    {"DEPTHWISE_CONV_2D", 4, kHybrid},
    {"DEPTHWISE_CONV_2D", 2, {"dilation", IsDilated}},
    {"TRANSPOSE_CONV", 4, {"an activation", HasActivation}},
    {"TRANSPOSE_CONV", 3, {"a bias", HasBias}},
    {"TRANSPOSE_CONV", 2, {"int8 weights", InputIs<kWeights, kInt8>}},

    {"FULLY_CONNECTED", 14, {"int2 weights", InputIs<kWeights, kInt2>}},
    {"FULLY_CONNECTED",
     13,
     {"int16 data and int4 weights", InputIs<kWeights, kInt4>, {kInt16}}},
    {"FULLY_CONNECTED", 12, kPerAxisHybrid},
    {"FULLY_CONNECTED", 10, kInt4Weights},
    {"FULLY_CONNECTED", 8, {"sparse weights", HasSparseWeights}},
    {"FULLY_CONNECTED", 7, Data({kInt16})},
    {"FULLY_CONNECTED", 6, {"two inputs", HasNoBiasSlot}},
    {"FULLY_CONNECTED", 5, {"keep_num_dims", KeepsRank}},
    {"FULLY_CONNECTED", 4, Data({kInt8})},
    {"FULLY_CONNECTED", 9, kAsymmetric<FullyConnectedAttributes>},
    {"FULLY_CONNECTED", 3, kHybrid},
    {"BATCH_MATMUL", 4, kAsymmetric<MatMulAttributes>},

    {"LSTM", 4, kAsymmetric<RecurrentAttributes>},
    {"LSTM", 3, kHybrid},
    {"LSTM", 2, {"the basic kernel", IsBasicLstm}},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM",
     4,
     {"diagonal recurrent weights", HasDiagonalRecurrence}},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM RNN UNIDIRECTIONAL_SEQUENCE_RNN "
     "BIDIRECTIONAL_SEQUENCE_RNN BIDIRECTIONAL_SEQUENCE_LSTM",
     3, kAsymmetric<RecurrentAttributes>},
    {"SVDF", 4, kAsymmetric<SvdfAttributes>},
    {"SVDF", 3, Data({kInt8})},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM RNN UNIDIRECTIONAL_SEQUENCE_RNN "
     "BIDIRECTIONAL_SEQUENCE_RNN BIDIRECTIONAL_SEQUENCE_LSTM SVDF",
     2, kHybrid},

    {"ADD", 5, kPlainInt16},
    {"ADD SUB", 4, Data({kInt64})},
    {"ADD", 3, kRescaledInt16},
    {"SUB", 5, kRescaledInt16},
    {"MUL", 7, kPlainInt16},
    {"MUL", 7, Data({kUint32})},
    {"MUL", 6, Data({kComplex64})},
    {"MUL", 5, Data({kInt64})},
    {"MUL MAXIMUM MINIMUM NOT_EQUAL", 4, Data({kInt16})},
    {"MUL", 3, {"a multiplier of 1 or more", Magnifies, kEightBitTypes}},
    {"SUB MAXIMUM MINIMUM", 3, kWideBroadcast},
    {"DIV", 2, kWideBroadcast},
    {"FLOOR_DIV", 3, Data({kInt8, kInt16})},
    {"FLOOR_DIV", 2, Data({kFloat32})},
    {"EQUAL", 4, Data({kInt16})},
    {"EQUAL NOT_EQUAL", 3, Data({kString})},
    {"SELECT", 4, Data({kUint32})},
    {"SELECT", 3, kFiveAxes},
    {"SELECT_V2", 2, Data({kUint32})},
    {"ABS", 5, Data({kInt32})},
    {"ABS", 4, kPlainInt16},
    {"SIGN", 2, Data({kInt32})},
    {"ARG_MAX ARG_MIN", 3, Data({kBool})},

    {"CAST", 8, {"int2", TakesOrGives<kInt2>}},
    {"CAST", 7, {"bfloat16", TakesOrGives<kBfloat16>}},
    {"CAST", 6, Data({kInt4})},
    {"CAST", 5, {"float64", TakesOrGives<kFloat64>}},
    {"CAST", 5, {"float16", TakesOrGives<kFloat16>}},
    {"CAST", 4, {"uint16", TakesOrGives<kUint16>}},
    {"CAST", 3, {"int8", TakesOrGives<kInt8>}},
    {"CAST", 2, {"uint32", TakesOrGives<kUint32>}},
    {"QUANTIZE", 4, {"int4", TakesOrGives<kInt4>}},
    {"QUANTIZE", 3, {"per-channel scales", GivesPerAxisScales}},
    {"QUANTIZE", 2, {"an int16 output", Gives<kInt16>}},
    {"DEQUANTIZE", 7, Data({kInt2})},
    {"DEQUANTIZE", 6, Data({kInt4})},
    {"DEQUANTIZE", 5, {"per-channel scales", TakesPerAxisScales, {kInt8}}},
    {"DEQUANTIZE", 3, Data({kInt16, kFloat16})},

    {"GATHER SLICE TRANSPOSE", 7, Data({kInt4})},
    {"GATHER", 6, kInt16Indices},
    {"GATHER", 5, {"batch dimensions", HasBatchAxes}},
    {"GATHER_ND PAD PADV2", 5, Data({kBool})},
    {"GATHER_ND", 4, kInt16Indices},
    {"EMBEDDING_LOOKUP", 4, {"an int4 table", InputIs<1, kInt4>}},
    {"EMBEDDING_LOOKUP", 4, {"per-channel scales", HasPerAxisWeights}},
    {"SPARSE_TO_DENSE", 3, Data(kEightBitTypes)},
    {"SPARSE_TO_DENSE RANGE", 2, Data({kInt64})},
    {"TOPK_V2", 3, {"int16 indices", Gives<kInt16>}},
    {"TOPK_V2", 3, {"an int16 count", InputIs<1, kInt16>}},
    {"WHERE", 2, Data(TypeSet::All() - TypeSet{kBool})},
    {"TRANSPOSE", 6, {"more than 5 axes", RankExceeds<5>}},
    {"TRANSPOSE", 5, Data({kInt16})},
    {"SLICE", 6, Data({kUint32})},
    {"SLICE", 5, kFiveAxes},
    {"SLICE", 3, Data({kString})},
    {"STRIDED_SLICE", 8, {"ends as offsets", HasEndOffsets}},
    {"STRIDED_SLICE", 7, Data({kUint32})},
    {"STRIDED_SLICE", 6, {"an ellipsis or a new axis", HasEllipsisOrNewAxis}},
    {"STRIDED_SLICE", 5, Data({kString})},
    {"TRANSPOSE STRIDED_SLICE PAD PADV2", 4, kFiveAxes},
    {"GATHER SLICE SPLIT UNPACK DYNAMIC_UPDATE_SLICE RESIZE_BILINEAR "
     "RESIZE_NEAREST_NEIGHBOR SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND",
     4, Data({kInt16})},
    {"CONCATENATION PACK", 4, Data({kUint32})},
    {"GATHER TRANSPOSE STRIDED_SLICE UNPACK", 3, Data({kBool})},
    {"SPLIT", 3, Data({kInt32})},
    {"DYNAMIC_UPDATE_SLICE", 3, Data({kFloat16})},
    {"DYNAMIC_UPDATE_SLICE", 2, {"int64 indices", InputIs<2, kInt64>}},
    {"RESIZE_BILINEAR", 3, {"half-pixel centers", HasHalfPixels}},
    {"RESIZE_NEAREST_NEIGHBOR",
     3,
     {"aligned corners or half-pixel centers", HasCornerMode}},
    {"SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND",
     3,
     {"other than 4 axes", HasOtherThan4Axes}},
    {"FILL", 4, Data({kFloat16})},
    {"FILL BROADCAST_TO", 3, Data({kInt8, kInt16})},
    {"TILE REVERSE_V2", 3, Data({kInt8})},
    {"FILL REVERSE_V2", 2, Data({kBool})},
    {"FILL GATHER_ND SQUEEZE TILE", 2, Data({kString})},

    // Most operators gained int8 in version 2 and int16 in version 3.
    {"ABS AVERAGE_POOL_2D BATCH_MATMUL CONCATENATION GATHER_ND GREATER_EQUAL "
     "LESS LOGISTIC MAX_POOL_2D MEAN MIRROR_PAD PACK PAD PADV2 REDUCE_MAX "
     "REDUCE_MIN RELU RELU6 RSQRT SOFTMAX TANH TOPK_V2",
     3, Data({kInt16})},
    {"LEAKY_RELU", 2, Data({kInt16})},
    {"EXP FLOOR_MOD LOG REDUCE_PROD SQRT", 2, Data({kInt8, kInt16})},
    {"ABS GELU RELU UNPACK", 2, Data(kEightBitTypes)},
    {"ADD ARG_MAX ARG_MIN AVERAGE_POOL_2D BATCH_MATMUL BATCH_TO_SPACE_ND "
     "CONCATENATION DEPTH_TO_SPACE DEQUANTIZE EQUAL GATHER GREATER "
     "GREATER_EQUAL L2_NORMALIZATION LESS LESS_EQUAL LOGISTIC LOG_SOFTMAX "
     "MAXIMUM MAX_POOL_2D MEAN MINIMUM MIRROR_PAD MUL NOT_EQUAL PACK PAD PADV2 "
     "REDUCE_MAX REDUCE_MIN RELU6 RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR "
     "RSQRT SELECT SLICE SOFTMAX SPACE_TO_BATCH_ND SPACE_TO_DEPTH SPLIT "
     "SPLIT_V SQUARED_DIFFERENCE STRIDED_SLICE SUB SUM TANH TOPK_V2 TRANSPOSE",
     2, Data({kInt8})},
};

}  // namespace

const TfliteForm* FindTfliteForm(const NodeView& op) {
  static const auto& forms = *new OperatorTable<TfliteForm>(kForms);
  if (op.kind() == OpKind::kOpaque) return nullptr;
  for (const TfliteForm* form : forms.All(op.node().origin)) {
    if (form->feature.IsIn(op)) return form;
  }
  return nullptr;
}

}  // namespace assay
