#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kGraphEmpty, Severity::kTarget,
     "For NNAPI, each subgraph that can be reached has an operator.",
     "NNAPI refuses a model or a subgraph without operations, though TFLite "
     "runs it.",
     "Remove the subgraph, or pass its values through an operator."},
    {Rule::kFlowUnknownSize, Severity::kTarget,
     "For NNAPI, every tensor that a WHILE loop carries has a known size.",
     "Only NNAPI's own runtime interprets such a loop. No driver takes it, at "
     "any feature level.",
     "Fix the input shapes, and keep each loop variable in one shape."},
    {Rule::kVersionFeatureLevel, Severity::kTarget,
     "Each operation, in the form that the model uses, is within the target's "
     "NNAPI feature level.",
     "A device at a lower level refuses the operation.",
     "Ask for a later feature level, or replace the operator with older "
     "ones."},
    {Rule::kVersionOperand, Severity::kTarget,
     "Each tensor's type is within the target's NNAPI feature level. Level 1 "
     "has float32, int32 and uint8. Level 3 adds float16, bool, 16-bit "
     "integers, symmetric or per-channel int8 and unknown ranks. Level 4 adds "
     "asymmetric int8. No level has other types, sparse tensors or blockwise "
     "scales.",
     "A device refuses a model with an operand that it cannot describe.",
     "Convert the model with types that the target has, or ask for a feature "
     "level that has this one."},
    {Rule::kVersionOpSupported, Severity::kTarget,
     "Some version of the target, NNAPI or TFLite's standard resolver, has "
     "each operator, custom ones included. The targets tflite and onnx take "
     "only models in their own format.",
     "TFLite refuses to load the model. NNAPI leaves the operator, and the "
     "copies around it, to the CPU.",
     "Replace the operator with ones that the target has."},
    {Rule::kVersionMinRuntime, Severity::kTarget,
     "The target's TFLite release has each operator at the version that the "
     "model uses. With or without a target, it is a warning if an operator's "
     "stated version, or the file's min_runtime_version, is below what is "
     "used.",
     "An older runtime refuses the model when it loads. If the file states too "
     "little, that runtime fails later or computes something else.",
     "Ship a later runtime, or convert the model without the newer forms."},
    {Rule::kVersionOpset, Severity::kTarget,
     "The opset that an ONNX model imports for the default domain is at most "
     "the target's.",
     "A runtime refuses a model that imports a later opset than it knows, "
     "even if none of the model's operators has changed since.",
     "Export the model for the target's opset, or convert it with "
     "onnx.version_converter."},
    {Rule::kTargetArmnn, Severity::kTarget,
     "Arm NN has a layer for each operator, and the layer takes its types, "
     "ranks and options, with constants as parameters. A finding's id ends in "
     "the operator's family, as in target/armnn-conv2d.",
     "Arm NN is stricter than TFLite and ONNX. Its parser refuses the model, "
     "and its "
     "delegate leaves the operator to the CPU.",
     "Rewrite the operator in a form that Arm NN takes. Converting with fixed "
     "input shapes turns most parameters into constants."},
    {Rule::kTargetNnapi, Severity::kTarget,
     "NNAPI takes each operation's types, rank and options at some feature "
     "level. Also, a subgraph lists each input and output once, and no input "
     "or constant as an output. The id of a finding about an operator ends in "
     "its family, as in target/nnapi-gather.",
     "NNAPI is stricter than TFLite and ONNX, and no later feature level "
     "helps.",
     "Rewrite the operator in a form that NNAPI takes."},
};

}  // namespace

std::span<const RuleInfo> TargetRules() { return kRules; }

}  // namespace assay
