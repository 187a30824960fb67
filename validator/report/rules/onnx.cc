#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kOnnxIrVersion, Severity::kError,
     "The file parses as an ONNX model, has a graph, and states an IR version "
     "that Assay knows.",
     "Nothing else in a damaged file, or in one of an unknown layout, can be "
     "trusted.",
     "Export the model again, or set an IR version that its features allow."},
    {Rule::kOnnxOpsetImport, Severity::kError,
     "The model imports a plausible version of each domain that its operators "
     "are in. It is a warning if the domain is one that ONNX Runtime adds by "
     "itself, or is imported twice.",
     "The opset decides what each operator means.",
     "Add the domain to `opset_import`, with the version that the model was "
     "written for."},
    {Rule::kOnnxNames, Severity::kError,
     "Inputs and outputs have names, and no two operators of a graph share "
     "one. A graph or an initializer without a name, and a repeated metadata "
     "key, are warnings.",
     "Values are known only by name, and ONNX Runtime refuses a repeated "
     "operator name.",
     "Give each its own name. When merging graphs, put a prefix on the names "
     "of one."},
    {Rule::kOnnxValueInfo, Severity::kError,
     "Each input of the main graph has a type, and each declared type is the "
     "one that the operator gives. An output without a type, and an input or "
     "output without a shape, are warnings.",
     "ONNX Runtime refuses a type that contradicts the graph. Callers need the "
     "shapes to form a request.",
     "Correct the declaration, or clear `value_info` and run shape inference "
     "again."},
    {Rule::kOnnxInitializer, Severity::kError,
     "Initializers, dense or sparse, have distinct names, and one that is also "
     "an input fits that input's type and shape. An exact repeat is a warning.",
     "It would be open which value the operators get.",
     "Remove or rename one of the two, or correct the input's declaration."},
    {Rule::kOnnxSsa, Severity::kError,
     "Each name is defined once, and no operator writes a name that an outer "
     "graph has.",
     "It would be open which value a reader gets.",
     "Rename one of the two, and its readers."},
    {Rule::kOnnxTopologicalOrder, Severity::kError,
     "Each name that an operator reads is defined in its graph or an outer "
     "one, without a cycle, and each output is defined in its own graph. "
     "Operators that are only out of order are sorted, with a warning.",
     "There is no value to read.",
     "Connect the operator to an input, an initializer or another operator's "
     "output."},
    {Rule::kOnnxNodeSchema, Severity::kError,
     "A standard operator exists in the model's opset, has as many operands as "
     "it takes there, has each required attribute, and has no unknown one. It "
     "is a warning if only ONNX Runtime has the operator that early.",
     "Runtimes refuse such an operator. It often comes of changing a model's "
     "opset number without converting it.",
     "Export the model again, or change its opset with "
     "`onnx.version_converter`."},
    {Rule::kOnnxAttribute, Severity::kError,
     "Each attribute has a name of its own, the type that the operator takes, "
     "a value of only that type, and a length and a value that have a meaning. "
     "Only a function's body refers to other attributes.",
     "Runtimes refuse such an attribute, or read a value that was not meant.",
     "Set the attribute as the operator's specification describes it."},
    {Rule::kOnnxTensorData, Severity::kError,
     "A constant keeps its elements in one field, which suits its type, and "
     "has exactly as many as its shape takes.",
     "A runtime would read past the data, or give it another meaning.",
     "Write the tensor again with `onnx.numpy_helper.from_array`."},
    {Rule::kOnnxExternalData, Severity::kError,
     "An external constant names a file that came with the model, by a "
     "relative path without \"..\", and lies whole within it.",
     "Assay opens no file that a model names, so the weights must be in the "
     "upload.",
     "Keep the weight files beside the model, and check that they were copied "
     "whole."},
    {Rule::kOnnxSparseTensor, Severity::kError,
     "A sparse constant has a vector of values, and one index for each that is "
     "in range and above the one before.",
     "Expanding it would write outside the tensor, or one element twice.",
     "Sort the indices and remove repeats, or store the tensor dense."},
    {Rule::kOnnxFunction, Severity::kError,
     "A model's functions are at most 10,000, are defined once, have distinct "
     "inputs, outputs and attributes, call each other at most 100 deep and "
     "never in a circle, and get no more operands than they have. It is a "
     "warning if a function imports an opset in which one of its operators "
     "differs from the model's.",
     "A call is replaced by its function's body, which must be unambiguous and "
     "finite.",
     "Export the model again, or write its functions out with `onnx.inliner`."},
    {Rule::kConstant, Severity::kError,
     "A Constant operator has exactly one value.",
     "It would yield nothing, or it would be open what.",
     "Keep one of its `value` attributes."},
    {Rule::kFlowLoopSignature, Severity::kError,
     "The body of a Loop takes the turn, the condition and the carried values, "
     "and yields the condition, those values and one for each further output. "
     "The body of a Scan takes and yields its states, which keep their shapes, "
     "with one value for each scanned input or output. Scanned inputs have one "
     "length.",
     "What one turn yields is what the next one takes.",
     "Match the body's inputs and outputs to the operator's."},
};

}  // namespace

std::span<const RuleInfo> OnnxRules() { return kRules; }

}  // namespace assay
