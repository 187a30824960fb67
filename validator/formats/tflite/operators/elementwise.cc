#include "validator/ir/attributes/elementwise.h"

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

using enum BinaryFunction;
using enum DataType;
using enum UnaryFunction;

using Import = absl::Status (*)(OperatorReader&, Node&);

template <UnaryFunction kFunction>
absl::Status Unary(OperatorReader& /*reader*/, Node& node) {
  node.attributes = UnaryAttributes{.function = kFunction};
  return absl::OkStatus();
}

absl::Status LeakyRelu(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::LeakyRelu>(fb::Options::LeakyRelu));
  node.attributes =
      UnaryAttributes{.function = kLeakyRelu, .alpha = options->alpha()};
  return absl::OkStatus();
}

absl::Status Gelu(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Gelu>(fb::Options::Gelu));
  node.attributes =
      UnaryAttributes{.function = options->approximate() ? kGeluTanh : kGelu};
  return absl::OkStatus();
}

template <BinaryFunction kFunction, bool kBroadcasts = true>
absl::Status Binary(OperatorReader& /*reader*/, Node& node) {
  node.attributes =
      BinaryAttributes{.function = kFunction, .broadcasts = kBroadcasts};
  return absl::OkStatus();
}

template <BinaryFunction kFunction>
absl::Status StableHlo(OperatorReader& /*reader*/, Node& node) {
  node.attributes = BinaryAttributes{
      .function = kFunction, .broadcasts = false, .plain_integers = true};
  return absl::OkStatus();
}

template <BinaryFunction kFunction, fb::Options kTag>
absl::Status AddOrSub(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::AddOrSub>(kTag));
  ASSIGN_OR_RETURN(const Activation activation,
                   OperatorReader::ClampActivation(options->activation()));
  node.attributes = BinaryAttributes{
      .function = kFunction,
      .activation = activation,
      .shifts_int16 = reader.has_options() && options->power_of_two_int16()};
  return absl::OkStatus();
}

template <BinaryFunction kFunction, fb::Options kTag>
absl::Status MulOrDiv(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::Fused>(kTag));
  ASSIGN_OR_RETURN(const Activation activation,
                   OperatorReader::ClampActivation(options->activation()));
  node.attributes =
      BinaryAttributes{.function = kFunction, .activation = activation};
  return absl::OkStatus();
}

absl::Status AddN(OperatorReader& /*reader*/, Node& node) {
  node.attributes = SumAttributes{};
  return absl::OkStatus();
}

template <bool kBroadcasts>
absl::Status Select(OperatorReader& /*reader*/, Node& node) {
  node.attributes = SelectAttributes{.broadcasts = kBroadcasts};
  return absl::OkStatus();
}

absl::Status Bucketize(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Bucketize>(fb::Options::Bucketize));
  if (reader.has_options() && options->boundaries() == nullptr)
    return Fault(Rule::kBucketize, "the options have no list of boundaries");
  BucketizeAttributes attributes;
  ASSIGN_OR_RETURN(attributes.boundaries,
                   reader.Copy<float>(options->boundaries()));
  node.attributes = std::move(attributes);
  return absl::OkStatus();
}

constexpr OperatorRow UnaryRow(const char* name, Import import, TypeSet types,
                               Rule rule = Rule::kUnary) {
  return {name, OpKind::kUnary, rule, 1, 1, import, {.types = types}};
}

constexpr OperatorRow ActivationRow(const char* name, Import import,
                                    TypeSet types) {
  return UnaryRow(name, import, types, Rule::kActivation);
}

constexpr OperatorRow BinaryRow(const char* name, Import import, TypeSet types,
                                Rule rule = Rule::kBinary) {
  return {name, OpKind::kBinary, rule, 2, 1, import, {.types = types}};
}

template <BinaryFunction kFunction>
constexpr OperatorRow CompareRow(const char* name, TypeSet types) {
  return BinaryRow(name, Binary<kFunction>, types, Rule::kCompare);
}

constexpr TypeSet kFloat = {kFloat32};
constexpr TypeSet kHalf = {kFloat16};
constexpr TypeSet kUpToFloat = kFloatTypes - TypeSet{kFloat64};
constexpr TypeSet kFloatOrInt = {kFloat32, kInt32};
constexpr TypeSet kFloatOr8Bit = kFloat | kEightBitTypes;
constexpr TypeSet kFloatOrQuantized = kFloat | kQuantizedTypes;
constexpr TypeSet kFloatOrSigned = {kFloat32, kInt8, kInt16};
constexpr TypeSet kArithmetic = kFloatOrQuantized | kIndexTypes;
constexpr TypeSet kOrdered = kArithmetic | kHalf;
constexpr TypeSet kEquatable = kOrdered | TypeSet{kBool, kString};
constexpr TypeSet kUpTo32Bits =
    kQuantizedTypes | TypeSet{kUint16, kInt32, kUint32};
constexpr TypeSet kBits = kUpTo32Bits | TypeSet{kBool, kInt64, kUint64};
constexpr TypeSet kStableHlo = kBits | TypeSet{kFloat16, kFloat32, kFloat64};

constexpr OperatorRow kRows[] = {
    ActivationRow("RELU", Unary<kRelu>, kFloatOrQuantized),
    ActivationRow("RELU6", Unary<kRelu6>, kFloatOrQuantized),
    ActivationRow("RELU_N1_TO_1", Unary<kReluN1To1>, kFloatOr8Bit),
    ActivationRow("RELU_0_TO_1", Unary<kRelu0To1>, kFloatOr8Bit),
    ActivationRow("LEAKY_RELU", LeakyRelu, kFloatOrQuantized),
    ActivationRow("ELU", Unary<kElu>, {kFloat32, kInt8}),
    ActivationRow("GELU", Gelu, kFloatOrQuantized | kHalf),
    ActivationRow("HARD_SWISH", Unary<kHardSwish>, kFloatOr8Bit),
    ActivationRow("LOGISTIC", Unary<kLogistic>, kUpToFloat | kQuantizedTypes),
    ActivationRow("TANH", Unary<kTanh>, kUpToFloat | kQuantizedTypes),

    UnaryRow("ABS", Unary<kAbs>, kFloatOrSigned | kFloatOrInt),
    UnaryRow("NEG", Unary<kNeg>, kUpToFloat | kFloatOrSigned | kIndexTypes),
    UnaryRow("EXP", Unary<kExp>, kFloatOrSigned),
    UnaryRow("LOG", Unary<kLog>, kFloatOrSigned),
    UnaryRow("SQRT", Unary<kSqrt>, kFloatOrSigned),
    UnaryRow("RSQRT", Unary<kRsqrt>, kFloatOrSigned),
    UnaryRow("SQUARE", Unary<kSquare>, kFloat),
    UnaryRow("SIN", Unary<kSin>, kFloat | kHalf),
    UnaryRow("COS", Unary<kCos>, kFloat | kHalf),
    UnaryRow("CEIL", Unary<kCeil>, kFloat),
    UnaryRow("FLOOR", Unary<kFloor>, kUpToFloat, Rule::kFloor),
    UnaryRow("ROUND", Unary<kRound>, kUpToFloat),
    UnaryRow("SIGN", Unary<kSign>, {kFloat32, kFloat64, kInt32}),
    UnaryRow("LOGICAL_NOT", Unary<kLogicalNot>, {kBool}),

    BinaryRow("ADD", AddOrSub<kAdd, fb::Options::Add>, kArithmetic | kHalf),
    BinaryRow("SUB", AddOrSub<kSub, fb::Options::Sub>, kArithmetic),
    BinaryRow("MUL", MulOrDiv<kMul, fb::Options::Mul>,
              kArithmetic | TypeSet{kFloat16, kUint32, kComplex64}),
    BinaryRow("DIV", MulOrDiv<kDiv, fb::Options::Div>,
              kFloatOrInt | kQuantizedTypes),
    BinaryRow("POW", Binary<kPow>, kFloatOrInt),
    BinaryRow("MAXIMUM", Binary<kMaximum>, kArithmetic | kUpToFloat),
    BinaryRow("MINIMUM", Binary<kMinimum>, kArithmetic | kUpToFloat),
    BinaryRow("SQUARED_DIFFERENCE", Binary<kSquaredDifference>,
              {kFloat32, kInt8, kInt32}),
    BinaryRow("FLOOR_DIV", Binary<kFloorDiv>, kFloatOrSigned | kFloatOrInt),
    BinaryRow("FLOOR_MOD", Binary<kFloorMod>, kFloatOrSigned | kIndexTypes),
    BinaryRow("ATAN2", Binary<kAtan2, /*kBroadcasts=*/false>, kFloatTypes),
    BinaryRow("PRELU", Binary<kPrelu>, kFloatOrQuantized, Rule::kPrelu),
    BinaryRow("BITWISE_XOR", Binary<kBitwiseXor>, kUpTo32Bits),
    BinaryRow("RIGHT_SHIFT", Binary<kShiftRight>, kUpTo32Bits),
    BinaryRow("LOGICAL_AND", Binary<kLogicalAnd>, {kBool}, Rule::kLogical),
    BinaryRow("LOGICAL_OR", Binary<kLogicalOr>, {kBool}, Rule::kLogical),
    BinaryRow("STABLEHLO_ADD", StableHlo<kAdd>, kStableHlo),
    BinaryRow("STABLEHLO_MULTIPLY", StableHlo<kMul>, kStableHlo),
    BinaryRow("STABLEHLO_MAXIMUM", StableHlo<kMaximum>, kStableHlo),
    BinaryRow("STABLEHLO_MINIMUM", StableHlo<kMinimum>, kStableHlo),
    BinaryRow("STABLEHLO_AND", StableHlo<kBitwiseAnd>, kBits),
    BinaryRow("STABLEHLO_SHIFT_LEFT", StableHlo<kShiftLeft>,
              {kInt8, kInt16, kInt32}),

    CompareRow<kEqual>("EQUAL", kEquatable),
    CompareRow<kNotEqual>("NOT_EQUAL", kEquatable),
    CompareRow<kLess>("LESS", kOrdered | kUpToFloat),
    CompareRow<kLessEqual>("LESS_EQUAL", kOrdered),
    CompareRow<kGreater>("GREATER", kOrdered | kUpToFloat),
    CompareRow<kGreaterEqual>("GREATER_EQUAL", kOrdered),

    {"ADD_N",
     OpKind::kSum,
     Rule::kBinary,
     {2, Arity::kAny},
     1,
     AddN,
     {.types = kFloatOrInt}},
    {"SELECT", OpKind::kSelect, Rule::kSelect, 3, 1, Select<false>},
    {"SELECT_V2", OpKind::kSelect, Rule::kSelect, 3, 1, Select<true>},
    {"BUCKETIZE", OpKind::kBucketize, Rule::kBucketize, 1, 1, Bucketize},
};

}  // namespace

std::span<const OperatorRow> ElementwiseRows() { return kRows; }

}  // namespace assay::tflite
