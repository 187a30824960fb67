#include "validator/ir/attributes/elementwise.h"

#include <cmath>
#include <limits>

#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

using enum BinaryFunction;
using enum UnaryFunction;

using Import = absl::Status (*)(NodeReader&, Node&);

template <UnaryFunction kFunction>
absl::Status Unary(NodeReader& /*reader*/, Node& node) {
  node.attributes = UnaryAttributes{.function = kFunction};
  return absl::OkStatus();
}

struct Parameter {
  const char* name = nullptr;
  float otherwise = 0;
};

absl::StatusOr<float> ReadFinite(NodeReader& reader, Parameter parameter) {
  if (parameter.name == nullptr) return parameter.otherwise;
  const float value = reader.Float(parameter.name, parameter.otherwise);
  if (std::isfinite(value)) return value;
  return Fault(Rule::kActivation, "%s is %g but must be finite", parameter.name,
               value);
}

absl::Status Parametric(NodeReader& reader, Node& node, UnaryFunction function,
                        Parameter alpha, Parameter beta = {}) {
  UnaryAttributes attributes = {.function = function};
  ASSIGN_OR_RETURN(attributes.alpha, ReadFinite(reader, alpha));
  ASSIGN_OR_RETURN(attributes.beta, ReadFinite(reader, beta));
  node.attributes = attributes;
  return absl::OkStatus();
}

// For a function whose one parameter is 1 by default.
template <UnaryFunction kFunction>
absl::Status WithAlpha(NodeReader& reader, Node& node) {
  return Parametric(reader, node, kFunction, {"alpha", 1});
}

absl::Status LeakyRelu(NodeReader& reader, Node& node) {
  return Parametric(reader, node, kLeakyRelu, {"alpha", 0.01F});
}

absl::Status Selu(NodeReader& reader, Node& node) {
  return Parametric(reader, node, kSelu, {"alpha", 1.67326324F},
                    {"gamma", 1.05070099F});
}

absl::Status HardSigmoid(NodeReader& reader, Node& node) {
  return Parametric(reader, node, kHardSigmoid, {"alpha", 0.2F},
                    {"beta", 0.5F});
}

absl::Status Shrink(NodeReader& reader, Node& node) {
  return Parametric(reader, node, kShrink, {"lambd", 0.5F}, {"bias", 0});
}

UnaryAttributes ReadGelu(NodeReader& reader) {
  const bool exact = reader.Choice("approximate", {"none", "tanh"}) == 0;
  return {.function = exact ? kGelu : kGeluTanh};
}

absl::Status Gelu(NodeReader& reader, Node& node) {
  node.attributes = ReadGelu(reader);
  return absl::OkStatus();
}

absl::Status IsInf(NodeReader& reader, Node& node) {
  node.attributes =
      UnaryAttributes{.function = kIsInf,
                      .detects_positive = reader.Flag("detect_positive", true),
                      .detects_negative = reader.Flag("detect_negative", true)};
  return absl::OkStatus();
}

absl::Status Clip(NodeReader& reader, Node& node) {
  if (reader.version() >= 11) return absl::OkStatus();
  const float low = reader.Float("min", std::numeric_limits<float>::lowest());
  const float high = reader.Float("max", std::numeric_limits<float>::max());
  if (!(low <= high)) {
    return Fault(Rule::kActivation, "min is %g but must be at most max, %g",
                 low, high);
  }
  const DataType type = reader.input_type(0);
  node.inputs.push_back(reader.FloatAsOperand("min", low, type));
  node.inputs.push_back(reader.FloatAsOperand("max", high, type));
  return absl::OkStatus();
}

template <BinaryFunction kFunction>
absl::Status Binary(NodeReader& /*reader*/, Node& node) {
  node.attributes = BinaryAttributes{.function = kFunction};
  return absl::OkStatus();
}

absl::Status Pow(NodeReader& /*reader*/, Node& node) {
  node.attributes =
      BinaryAttributes{.function = kPow, .negative_exponents = true};
  return absl::OkStatus();
}

// The specification broadcasts only the slopes, but ONNX Runtime both operands.
absl::Status Prelu(NodeReader& /*reader*/, Node& node) {
  node.attributes =
      BinaryAttributes{.function = kPrelu, .slopes_may_widen = true};
  return absl::OkStatus();
}

absl::Status Mod(NodeReader& reader, Node& node) {
  const int32_t truncates = reader.Int("fmod");
  if (truncates != 0 && truncates != 1)
    return reader.Fail("fmod is %d but must be 0 or 1", truncates);
  const DataType type = reader.input_type(0);
  const bool floats = kFloatTypes.contains(type);
  if (truncates == 0 && floats && reader.version() < 28) {
    return Fault(Rule::kBinary,
                 "fmod is 0, but before opset 28 it must be 1 for %s operands",
                 TypeName(type));
  }
  const BinaryFunction floors = floats ? kSignedFloorMod : kFloorMod;
  node.attributes =
      BinaryAttributes{.function = truncates == 1 ? kTruncatedMod : floors};
  return absl::OkStatus();
}

absl::Status BitShift(NodeReader& reader, Node& node) {
  const bool left = reader.Choice("direction", {"LEFT", "RIGHT"}) == 0;
  node.attributes =
      BinaryAttributes{.function = left ? kShiftLeft : kShiftRightOrFill};
  return absl::OkStatus();
}

BinaryAttributes Gated(UnaryAttributes gate) {
  return {.function = kGatedMul, .broadcasts = false, .gate = gate};
}

absl::Status SwiGlu(NodeReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const float alpha, ReadFinite(reader, {"alpha", 1}));
  node.attributes = Gated({.function = kSwish, .alpha = alpha});
  return absl::OkStatus();
}

absl::Status GeGlu(NodeReader& reader, Node& node) {
  node.attributes = Gated(ReadGelu(reader));
  return absl::OkStatus();
}

template <BinaryFunction kOfIntegers, BinaryFunction kOfFloats = kOfIntegers,
          bool kAverages = false>
absl::Status Variadic(NodeReader& reader, Node& node) {
  const BinaryFunction function =
      kFloatTypes.contains(reader.input_type(0)) ? kOfFloats : kOfIntegers;
  const bool broadcasts = reader.version() >= 8;
  if (node.inputs.size() == 2 && !kAverages) {
    node.kind = OpKind::kBinary;
    node.attributes =
        BinaryAttributes{.function = function, .broadcasts = broadcasts};
  } else {
    node.attributes = SumAttributes{
        .function = function, .averages = kAverages, .broadcasts = broadcasts};
  }
  return absl::OkStatus();
}

absl::Status Where(NodeReader& /*reader*/, Node& node) {
  node.attributes = SelectAttributes{};
  return absl::OkStatus();
}

constexpr OperatorRow UnaryRow(const char* name, Import import,
                               Rule rule = Rule::kUnary) {
  return {name, OpKind::kUnary, rule, import};
}

constexpr OperatorRow ActivationRow(const char* name, Import import) {
  return UnaryRow(name, import, Rule::kActivation);
}

constexpr OperatorRow BinaryRow(const char* name, Import import,
                                Rule rule = Rule::kBinary) {
  return {name, OpKind::kBinary, rule, import};
}

constexpr OperatorRow kRows[] = {
    ActivationRow("Relu", Unary<kRelu>),
    ActivationRow("LeakyRelu", LeakyRelu),
    ActivationRow("Elu", WithAlpha<kElu>),
    ActivationRow("Selu", Selu),
    ActivationRow("Celu", WithAlpha<kCelu>),
    ActivationRow("ThresholdedRelu", WithAlpha<kThresholdedRelu>),
    ActivationRow("Shrink", Shrink),
    ActivationRow("Gelu", Gelu),
    ActivationRow("HardSigmoid", HardSigmoid),
    ActivationRow("HardSwish", Unary<kHardSwish>),
    ActivationRow("Swish", WithAlpha<kSwish>),
    ActivationRow("Mish", Unary<kMish>),
    ActivationRow("Softplus", Unary<kSoftplus>),
    ActivationRow("Softsign", Unary<kSoftsign>),
    ActivationRow("Sigmoid", Unary<kLogistic>),
    ActivationRow("Tanh", Unary<kTanh>),
    {"Clip", OpKind::kClip, Rule::kActivation, Clip},

    UnaryRow("Abs", Unary<kAbs>),
    UnaryRow("Neg", Unary<kNeg>),
    UnaryRow("Reciprocal", Unary<kReciprocal>),
    UnaryRow("Exp", Unary<kExp>),
    UnaryRow("Expm1", Unary<kExpm1>),
    UnaryRow("Log", Unary<kLog>),
    UnaryRow("Log1p", Unary<kLog1p>),
    UnaryRow("Erf", Unary<kErf>),
    UnaryRow("Sqrt", Unary<kSqrt>),
    UnaryRow("Sin", Unary<kSin>),
    UnaryRow("Cos", Unary<kCos>),
    UnaryRow("Tan", Unary<kTan>),
    UnaryRow("Asin", Unary<kAsin>),
    UnaryRow("Acos", Unary<kAcos>),
    UnaryRow("Atan", Unary<kAtan>),
    UnaryRow("Sinh", Unary<kSinh>),
    UnaryRow("Cosh", Unary<kCosh>),
    UnaryRow("Asinh", Unary<kAsinh>),
    UnaryRow("Acosh", Unary<kAcosh>),
    UnaryRow("Atanh", Unary<kAtanh>),
    UnaryRow("Ceil", Unary<kCeil>),
    UnaryRow("Round", Unary<kRound>),
    UnaryRow("Sign", Unary<kSign>),
    UnaryRow("BitwiseNot", Unary<kBitwiseNot>),
    UnaryRow("Floor", Unary<kFloor>, Rule::kFloor),
    UnaryRow("Not", Unary<kLogicalNot>),
    UnaryRow("IsNaN", Unary<kIsNan>),
    UnaryRow("IsInf", IsInf),

    BinaryRow("Add", Binary<kAdd>),
    BinaryRow("Sub", Binary<kSub>),
    BinaryRow("Mul", Binary<kMul>),
    BinaryRow("Div", Binary<kDiv>),
    BinaryRow("Pow", Pow),
    BinaryRow("Mod", Mod),
    BinaryRow("BitShift", BitShift),
    BinaryRow("BitwiseAnd", Binary<kBitwiseAnd>),
    BinaryRow("BitwiseOr", Binary<kBitwiseOr>),
    BinaryRow("BitwiseXor", Binary<kBitwiseXor>),
    BinaryRow("PRelu", Prelu, Rule::kPrelu),
    BinaryRow("SwiGLU", SwiGlu, Rule::kActivation),
    BinaryRow("GeGLU", GeGlu, Rule::kActivation),
    BinaryRow("And", Binary<kLogicalAnd>, Rule::kLogical),
    BinaryRow("Or", Binary<kLogicalOr>, Rule::kLogical),
    BinaryRow("Xor", Binary<kNotEqual>, Rule::kLogical),
    BinaryRow("Equal", Binary<kEqual>, Rule::kCompare),
    BinaryRow("Less", Binary<kLess>, Rule::kCompare),
    BinaryRow("LessOrEqual", Binary<kLessEqual>, Rule::kCompare),
    BinaryRow("Greater", Binary<kGreater>, Rule::kCompare),
    BinaryRow("GreaterOrEqual", Binary<kGreaterEqual>, Rule::kCompare),

    {"Sum", OpKind::kSum, Rule::kBinary, Variadic<kAdd>},
    {"Mean", OpKind::kSum, Rule::kBinary,
     Variadic<kAdd, kAdd, /*kAverages=*/true>},
    {"Max", OpKind::kSum, Rule::kBinary, Variadic<kMaximum, kMaximumOrNan>},
    {"Min", OpKind::kSum, Rule::kBinary, Variadic<kMinimum, kMinimumOrNan>},
    {"Where", OpKind::kSelect, Rule::kSelect, Where},
};

}  // namespace

std::span<const OperatorRow> ElementwiseRows() { return kRows; }

}  // namespace assay::onnx
