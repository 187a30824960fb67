#include "validator/targets/armnn_layers.h"

#include <set>

#include "validator/ir/attributes/detection.h"
#include "validator/ir/attributes/recurrent.h"
#include "validator/ir/elements.h"
#include "validator/targets/onnx_features.h"
#include "validator/targets/operator_table.h"

namespace assay {
namespace {

using enum DataType;

constexpr TypeSet kFloats = {kFloat32, kFloat16, kBfloat16};
constexpr TypeSet kBasic = kFloats | kQuantizedTypes;
constexpr TypeSet kBasicOrInt32 = kBasic | TypeSet{kInt32};
constexpr TypeSet kMovable = kBasicOrInt32 | TypeSet{kBool};
constexpr TypeSet kEvery = kMovable | TypeSet{kInt64};

// The inputs from `first` to `last`.
constexpr uint32_t Inputs(int first, int last) {
  return (2U << last) - (1U << first);
}
constexpr uint32_t Input(int i) { return Inputs(i, i); }

constexpr ArmNnLayer kLayers[] = {
    {"RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1 LOGISTIC TANH ELU GELU LEAKY_RELU "
     "HARD_SWISH PRELU SOFTMAX RSQRT QUANTIZE DEQUANTIZE | Relu Sigmoid Tanh "
     "Elu Gelu LeakyRelu HardSwish Softplus PRelu Softmax",
     kBasic},
    {"LOG_SOFTMAX | LogSoftmax", kFloats},
    {"ABS EXP LOG NEG SQRT SIN CEIL ADD SUB MUL DIV POW MAXIMUM MINIMUM "
     "SQUARED_DIFFERENCE | Abs Exp Log Neg Sqrt Sin Ceil Add Sum Sub Mul Div "
     "Pow Max Min",
     kBasicOrInt32},
    {"LOGICAL_NOT LOGICAL_AND LOGICAL_OR | Not And Or", {kBool}},
    {"FLOOR EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL CAST "
     "FAKE_QUANT CONV_3D LOCAL_RESPONSE_NORMALIZATION | Floor Equal Less "
     "LessOrEqual Greater GreaterOrEqual Cast CastLike LRN Identity Dropout",
     kEvery},
    {"CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED BATCH_MATMUL AVERAGE_POOL_2D "
     "MAX_POOL_2D L2_POOL_2D custom:AveragePool3D custom:MaxPool3D "
     "SPACE_TO_DEPTH DEPTH_TO_SPACE | Gemm MatMul SpaceToDepth DepthToSpace",
     kBasic},
    // The filter and the output's shape.
    {"TRANSPOSE_CONV", kBasic, Input(1) | Input(3)},
    {"L2_NORMALIZATION | LpNormalization", kBasic, 0, 4},
    {"MEAN RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR | ReduceMean", kBasic,
     Input(1)},
    {"SUM REDUCE_MAX REDUCE_MIN REDUCE_PROD | ReduceSum ReduceMax ReduceMin "
     "ReduceProd",
     kBasicOrInt32, Input(1)},
    {"ARG_MIN ARG_MAX | ArgMin ArgMax", kBasicOrInt32 | TypeSet{kInt64},
     Input(1)},
    {"CONCATENATION UNPACK SQUEEZE RESHAPE | Concat Flatten", kMovable},
    {"SPLIT SPLIT_V EXPAND_DIMS | Split Reshape Squeeze Unsqueeze", kMovable,
     Inputs(1, 2)},
    {"PACK", kMovable, 0, 4},
    {"TRANSPOSE PAD PADV2 MIRROR_PAD | Transpose Pad", kEvery, Inputs(1, 3)},
    {"SLICE | Slice", kEvery, Inputs(1, 4), 4},
    {"STRIDED_SLICE", kBasic, Inputs(1, 3), 4},
    {"GATHER GATHER_ND SHAPE RANK | Gather GatherND", kBasicOrInt32},
    {"SCATTER_ND | ScatterND", kBasicOrInt32 - TypeSet{kBfloat16}},
    {"REVERSE_V2", kBasicOrInt32, 0, 4},
    {"TILE | Tile", kBasicOrInt32 - TypeSet{kBfloat16}, Input(1)},
    {"BROADCAST_TO | Expand", kEvery - TypeSet{kBfloat16, kBool}, Input(1)},
    {"SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND", kBasic, Inputs(1, 2)},
    {"FILL", kFloats | TypeSet{kInt32}, Input(1)},
    {"custom:TFLite_Detection_PostProcess", kBasic, Input(detection::kAnchors)},
    // Three layers: Lstm, QLstm for int8 and QuantizedLstm for uint8.
    {"LSTM", kBasic},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", {kFloat32, kInt8}},
    {"| LSTM", {kFloat32}, Inputs(1, 3)},
    {"| Conv AveragePool MaxPool GlobalAveragePool GlobalMaxPool", kBasic, 0,
     5},
    {"| ConvTranspose", kFloats, Input(1), 4},
    // Scales and zero points.
    {"| QLinearConv QLinearMatMul", kBasic, Inputs(2, 7), 4},
    {"| Clip QuantizeLinear DequantizeLinear BatchNormalization", kBasic,
     Inputs(1, 4)},
    {"| InstanceNormalization", kFloats, Inputs(1, 2), 4},
    {"| Resize Upsample", kBasic, Inputs(1, 3), 4},
};

bool GivesUnknownType(const NodeView& op) {
  return !kEvery.contains(op.output().dtype);
}

bool GivesNoInt32(const NodeView& op) { return op.output().dtype != kInt32; }

template <int kInput>
bool IndicesAreNotInt32(const NodeView& op) {
  return !InputIs<kInput, kInt32>(op);
}

bool IsNoMatrix(const Shape& shape) {
  return shape.has_rank() && shape.rank() != 2;
}

bool TakesNoMatrix(const NodeView& op) { return IsNoMatrix(op.input(0).shape); }

bool GivesNoMatrix(const NodeView& op) { return IsNoMatrix(op.output().shape); }

bool TakesNeither2Nor4Axes(const NodeView& op) {
  return TakesNoMatrix(op) && op.input(0).shape.rank() != 4;
}

bool RepeatsAxis(const NodeView& reduce) {
  const Tensor& axes = reduce.input(1);
  const int rank = reduce.input(0).shape.rank();
  if (rank == 0 || !axes.is_constant() || axes.sparsity != nullptr) {
    return false;
  }
  std::set<int64_t> seen;
  for (int64_t i = 0; i < Product(axes.shape.extents()); ++i) {
    const int64_t axis = LoadInteger(axes.dtype, axes.data.data(), i);
    if (!seen.insert(axis < 0 ? axis + rank : axis).second) return true;
  }
  return false;
}

// Arm NN can also take the new shape from the output.
bool HasRunTimeShape(const NodeView& reshape) {
  return reshape.has_input(1) && !reshape.input(1).is_constant() &&
         !reshape.output().shape.is_static();
}

bool SkipsAxes(const NodeView& strided_slice) {
  const Shape& input = strided_slice.input(0).shape;
  return input.has_rank() &&
         ProvablyDiffer(strided_slice.input(1).shape.ElementCount(),
                        input.rank());
}

bool LacksBackgroundClass(const NodeView& op) {
  const Dims& scores = op.input(detection::kScores).shape.dims();
  return !scores.empty() &&
         scores.back().is(op.attrs<DetectionAttributes>().classes);
}

bool RescalesHiddenState(const NodeView& op) {
  const std::vector<TensorId>& intermediates = op.node().intermediates;
  return !op.has_input(lstm::kProjection) &&
         intermediates.size() == lstm::kWideIntermediates &&
         !SameQuantization(
             op.output(),
             op.subgraph().tensors[intermediates[lstm::kHiddenIntermediate]]);
}

bool RescalesStates(const NodeView& op) {
  return IsBasicLstm(op) &&
         (!SameQuantization(op.input(basic_lstm::kOutputState),
                            op.output(basic_lstm::kOutput)) ||
          !SameQuantization(op.input(basic_lstm::kCellState),
                            op.output(basic_lstm::kNewCellState)));
}

constexpr Gap kGaps[] = {
    {"SOFTMAX", {"an output of another type", ChangesType}},
    {"CAST QUANTIZE | Cast CastLike QuantizeLinear",
     {"an output of a type that it does not have", GivesUnknownType}},
    {"FAKE_QUANT", {"other than 2 axes", TakesNoMatrix}},
    {"FULLY_CONNECTED",
     {"an input of other than 2 or 4 axes", TakesNeither2Nor4Axes}},
    {"FULLY_CONNECTED", {"an output of other than 2 axes", GivesNoMatrix}},
    {"MEAN SUM REDUCE_MAX REDUCE_MIN REDUCE_PROD",
     {"a repeated axis", RepeatsAxis}},
    {"RESHAPE", {"a shape that is known only at run time", HasRunTimeShape}},
    {"STRIDED_SLICE", {"other than one entry for each axis", SkipsAxes}},
    {"GATHER GATHER_ND", {"indices that are not int32", IndicesAreNotInt32<1>}},
    {"SCATTER_ND", {"indices that are not int32", IndicesAreNotInt32<0>}},
    {"GATHER", {"batch dimensions", HasBatchAxes}},
    {"SHAPE", {"an output that is not int32", GivesNoInt32}},
    {"custom:TFLite_Detection_PostProcess",
     {"no score for the background", LacksBackgroundClass}},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM",
     {"diagonal recurrent weights", HasDiagonalRecurrence}},
    {"LSTM",
     {"an unprojected output that is quantized unlike the hidden state",
      RescalesHiddenState,
      {kInt8}}},
    {"LSTM", {"states whose quantization changes", RescalesStates, {kUint8}}},
    {"| LSTM", {"a backward direction", RunsBackward}},
};

}  // namespace

TypeSet ArmNnConstantTypes() { return kBasicOrInt32; }

const ArmNnLayer* FindArmNnLayer(const NodeView& op) {
  static const auto& layers = *new OperatorTable<ArmNnLayer>(kLayers);
  return layers.First(op.node().origin, op.graph().format);
}

std::vector<Feature> ArmNnGaps(const NodeView& op) {
  static const auto& gaps = *new OperatorTable<Gap>(kGaps);
  std::vector<Feature> features;
  for (const Gap* gap : gaps.All(op.node().origin, op.graph().format)) {
    features.push_back(gap->feature);
  }
  return features;
}

}  // namespace assay
