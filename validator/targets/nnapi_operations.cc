#include "validator/targets/nnapi_operations.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "validator/ir/attributes/recurrent.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/targets/features.h"
#include "validator/targets/onnx_features.h"
#include "validator/targets/operator_table.h"
#include "validator/targets/shared_limits.h"

namespace assay {
namespace {

using enum DataType;

constexpr TypeSet kFloats = {kFloat16, kFloat32};
constexpr TypeSet kUsual = kFloats | kEightBitTypes;
constexpr TypeSet kUsualOrInt32 = kUsual | TypeSet{kInt32};
constexpr int kInt8Level = 4;
constexpr double kBiasScaleTolerance = 1e-6;

// The level that brought an operation, and all that it has come to take.
struct Operation {
  const char* operators;
  int level;
  TypeSet types;
  int max_rank = kAnyRank;
};

constexpr Operation kOperations[] = {
    {"ADD MUL RESHAPE EMBEDDING_LOOKUP HASHTABLE_LOOKUP | Add Mul Sum Reshape "
     "Flatten Squeeze Unsqueeze BatchNormalization",
     1, kUsualOrInt32, 4},
    {"CONCATENATION RELU RELU6 RELU_N1_TO_1 LOGISTIC TANH SOFTMAX "
     "AVERAGE_POOL_2D MAX_POOL_2D SPACE_TO_DEPTH DEPTH_TO_SPACE DEQUANTIZE "
     "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED L2_NORMALIZATION "
     "RESIZE_BILINEAR LSTM | Concat Relu Clip Sigmoid Tanh Softmax AveragePool "
     "MaxPool GlobalAveragePool GlobalMaxPool SpaceToDepth DepthToSpace "
     "DequantizeLinear Conv QLinearConv Gemm MatMul QLinearMatMul "
     "LpNormalization Resize Upsample",
     1, kUsual, 4},
    {"FLOOR L2_POOL_2D LOCAL_RESPONSE_NORMALIZATION LSH_PROJECTION RNN SVDF | "
     "Floor LRN",
     1, kFloats, 4},
    {"| Identity Dropout", 1, TypeSet::All()},
    {"SUB | Sub", 2, kUsualOrInt32, 4},
    {"DIV | Div", 2, kFloats | TypeSet{kInt32}, 4},
    {"MEAN PAD SQUEEZE STRIDED_SLICE TRANSPOSE SPACE_TO_BATCH_ND "
     "BATCH_TO_SPACE_ND | ReduceMean Pad Slice Transpose",
     2, kUsual, 4},
    {"ARG_MIN ARG_MAX CAST EXPAND_DIMS GATHER MAXIMUM MINIMUM SELECT SLICE "
     "SPLIT TILE TOPK_V2 | ArgMin ArgMax Cast CastLike Gather Max Min Where "
     "Split Tile TopK",
     3, kUsualOrInt32},
    {"EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL | Equal Less "
     "LessOrEqual Greater GreaterOrEqual",
     3, kUsualOrInt32 | TypeSet{kBool}},
    {"LOGICAL_AND LOGICAL_OR LOGICAL_NOT | And Or Not", 3, {kBool}},
    {"REDUCE_ANY REDUCE_ALL", 3, {kBool}, 4},
    {"REDUCE_MIN REDUCE_MAX | ReduceMin ReduceMax", 3, kUsual, 4},
    {"SUM REDUCE_PROD | ReduceSum ReduceProd InstanceNormalization", 3, kFloats,
     4},
    {"PADV2 PRELU LEAKY_RELU QUANTIZE RESIZE_NEAREST_NEIGHBOR TRANSPOSE_CONV "
     "RSQRT | PRelu LeakyRelu QuantizeLinear",
     3, kUsual},
    {"| ConvTranspose", 3, kFloats, 4},
    {"ABS EXP LOG NEG POW SIN SQRT LOG_SOFTMAX UNIDIRECTIONAL_SEQUENCE_LSTM "
     "BIDIRECTIONAL_SEQUENCE_LSTM UNIDIRECTIONAL_SEQUENCE_RNN "
     "BIDIRECTIONAL_SEQUENCE_RNN | Abs Exp Log Neg Pow Sin Sqrt LogSoftmax "
     "LSTM RNN",
     3, kFloats},
    {"ELU | Elu", 4, kFloats},
    {"HARD_SWISH | HardSwish", 4, kUsual},
    {"FILL | ConstantOfShape", 4, kFloats | TypeSet{kInt32}},
    {"RANK IF WHILE | If", 4, TypeSet::All()},
    {"BATCH_MATMUL", 6, kUsualOrInt32 - TypeSet{kUint8}, 4},
    {"PACK", 6, kUsualOrInt32},
    {"MIRROR_PAD REVERSE_V2", 7, kUsualOrInt32},
};

bool Rescales(const NodeView& concat) {
  for (int i = 0; i < concat.input_count(); ++i) {
    if (!SameQuantization(concat.input(i), concat.output())) return true;
  }
  return false;
}

bool HasOddRank(const NodeView& op) { return DataOf(op).shape.rank() % 2 == 1; }

double ProductScale(const NodeView& layer) {
  return double{layer.input(kLayerInput).quantization.scale()} *
         layer.input(kLayerWeights).quantization.scale();
}

bool HasSmallOutputScale(const NodeView& layer) {
  return layer.output().quantization.scale() <= ProductScale(layer);
}

bool HasLayerNorm(const NodeView& op) {
  return !IsBasicLstm(op) && op.has_input(lstm::kNorm + lstm::kForgetGate);
}

bool GivesInt8(const NodeView& op) { return op.output().dtype == kInt8; }

// A form that came after its operation.
struct Addition {
  const char* operators;
  int level;
  Feature feature;
};

constexpr Addition kAdditions[] = {
    {"CONCATENATION", 3, {"rescaling", Rescales, kEightBitTypes}},
    {"SOFTMAX | Softmax", 3, {"1 or 3 axes", HasOddRank}},
    {"CONV_2D DEPTHWISE_CONV_2D | Conv QLinearConv",
     3,
     {"dilation", IsDilated}},
    {"CONV_2D | Conv QLinearConv", 3, {"groups", IsGrouped}},
    {"CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED",
     3,
     {"an output scale not above input scale times weight scale",
      HasSmallOutputScale, kEightBitTypes}},
    {"CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED LSTM RNN SVDF",
     3,
     {"float data and integer weights", IsHybrid}},
    {"TANH L2_NORMALIZATION RESIZE_BILINEAR SUB | Resize Upsample", 3,
     Data({kUint8})},
    {"LSTM", 3, {"layer normalization", HasLayerNorm}},
    {"LSTM", 3, {"the basic kernel", IsBasicLstm}},
    {"ADD MUL SUB DIV EMBEDDING_LOOKUP HASHTABLE_LOOKUP | Add Mul Sub Div", 4,
     Data({kInt32})},
    {"RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR",
     4,
     {"aligned corners or half-pixel centers", HasCornerMode}},
    {"RESHAPE | Reshape Flatten Squeeze Unsqueeze", 6, Data({kInt32})},
    {"RSQRT", 7, Data(kEightBitTypes)},
    {"| Clip", 3, {"bounds that no activation has", HasUnusualBounds}},
    {"| Softmax", 3, {"an axis other than the last", IsOffLastAxis}},
    {"| Pad", 3, {"a fill value", PadsWithValue}},
    {"| Resize Upsample", 3, {"nearest neighbours", TakesNearest}},
    {"| Resize", 4, {"aligned corners or half-pixel centers", MovesCorners}},
    {"| QuantizeLinear", kInt8Level, {"an int8 output", GivesInt8}},
    {"| MatMul QLinearMatMul",
     6,
     {"a batch of matrices on the right", HasBatchedWeights}},
    {"| Pad", 7, {"reflection", PadsByReflection}},
};

bool HasDilatedGroups(const NodeView& op) {
  return IsGrouped(op) && IsDilated(op);
}

bool BroadcastsBatches(const NodeView& op) {
  const Shape& a = op.input(0).shape;
  const Shape& b = op.input(1).shape;
  if (!a.has_rank() || !b.has_rank()) return false;
  if (a.rank() != b.rank()) return true;
  for (int axis = 0; axis < a.rank() - 2; ++axis) {
    if (ProvablyDiffer(a[axis], b[axis])) return true;
  }
  return false;
}

// One matrix on the right makes a fully connected layer.
bool BroadcastsWeights(const NodeView& op) {
  return HasBatchedWeights(op) && BroadcastsBatches(op);
}

bool GivesUnusualType(const NodeView& op) {
  return !kUsualOrInt32.contains(op.output().dtype);
}

// The forms that no level has.
constexpr Gap kGaps[] = {
    {"CONV_2D | Conv QLinearConv",
     {"both groups and dilation", HasDilatedGroups}},
    {"SOFTMAX", {"an output of another type", ChangesType}},
    {"CAST QUANTIZE | Cast CastLike QuantizeLinear",
     {"an output that is not float, int32 or 8-bit", GivesUnusualType}},
    {"GATHER", {"batch dimensions", HasBatchAxes}},
    {"STRIDED_SLICE", {"an ellipsis or a new axis", HasEllipsisOrNewAxis}},
    {"BATCH_MATMUL", {"batches that broadcast", BroadcastsBatches}},
    {"LSTM", {"the basic kernel on floats", IsBasicLstm, kFloats}},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM",
     {"diagonal recurrent weights", HasDiagonalRecurrence}},
    {"| MatMul QLinearMatMul", {"batches that broadcast", BroadcastsWeights}},
    {"| QLinearMatMul",
     {"a batch of uint8 matrices on the right", HasBatchedWeights, {kUint8}}},
    {"| AveragePool", {"padding that counts", AveragesPadding}},
    {"| Where", {"operands that broadcast", Broadcasts}},
};

void CheckBiasScale(const NodeView& op, const Location& at, Demands& demands) {
  if (!op.has_input(kLayerBias) || HasPerAxisWeights(op) ||
      ArithmeticOf(op) != LayerArithmetic::kQuantized) {
    return;
  }
  const double needed = ProductScale(op);
  const double found = op.input(kLayerBias).quantization.scale();
  if (std::abs(found - needed) <=
      kBiasScaleTolerance * std::min(found, needed)) {
    return;
  }
  demands.Refuse(
      {Rule::kBiasScale, at,
       "NNAPI needs a bias scale within one millionth of input scale times "
       "weight scale",
       absl::StrFormat("it is %.9g and the product is %.9g", found, needed),
       "Quantize the bias with exactly the product as its scale."});
}

}  // namespace

void AddNnapiOperation(const NodeView& op, const Location& at,
                       Demands& demands) {
  static const auto& operations = *new OperatorTable<Operation>(kOperations);
  static const auto& additions = *new OperatorTable<Addition>(kAdditions);
  static const auto& gaps = *new OperatorTable<Gap>(kGaps);

  const SharedLimits limits("NNAPI", Rule::kTargetNnapi, demands);
  const Origin& origin = op.node().origin;
  const std::string_view format = op.graph().format;
  const Operation* operation = operations.First(origin, format);
  if (operation == nullptr || op.kind() == OpKind::kOpaque) {
    return limits.RefuseOperator(op, at, Rule::kVersionOpSupported);
  }
  if (!limits.CheckData(op, at, operation->types, operation->max_rank)) return;
  if (!limits.CheckOnnxForm(op, at)) return;
  for (const Gap* gap : gaps.All(origin, format)) {
    if (!limits.CheckAbsent(op, at, gap->feature)) return;
  }
  if (op.kind() == OpKind::kConv || op.kind() == OpKind::kTransposeConv ||
      op.kind() == OpKind::kFullyConnected) {
    CheckBiasScale(op, at, demands);
  }

  demands.Require({operation->level},
                  {Rule::kVersionFeatureLevel, at, OperatorName(origin)});
  for (const Addition* addition : additions.All(origin, format)) {
    if (!addition->feature.IsIn(op)) continue;
    demands.Require({addition->level}, {Rule::kVersionFeatureLevel, at,
                                        addition->feature.Describe(op)});
  }
  // Symmetric int8 is an older operand, but only as weights. With another zero
  // point, the operand itself asks for this level.
  const Tensor& data = DataOf(op);
  if (data.dtype == kInt8 && data.quantization.zero_point() == 0 &&
      op.kind() != OpKind::kDequantize) {
    demands.Require({kInt8Level}, {Rule::kVersionFeatureLevel, at,
                                   Data({kInt8}).Describe(op)});
  }
}

}  // namespace assay
