#include <span>

#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kGraphSingleWriter, Severity::kError,
     "At most one operator writes each tensor.",
     "The second write replaces the first, and the tensor that it was meant "
     "for is never written.",
     "Give each operator's result a tensor of its own."},
    {Rule::kGraphExecutionOrder, Severity::kError,
     "An operator reads only inputs, constants, variables, empty tensors, and "
     "what earlier operators wrote. A custom operator may also list scratch "
     "tensors.",
     "Operators run in the order of the file, so this one would read memory "
     "that nothing has written.",
     "Sort the operators so that each follows those that it reads from, and "
     "give constants their data."},
    {Rule::kGraphWriteToSource, Severity::kError,
     "No operator writes a constant, a variable, an input of its subgraph, or "
     "its own input. It may write the state that a later recurrent operator "
     "starts from.",
     "That crashes on read-only weights, or changes a value that is still to "
     "be read.",
     "Give the operator's result a tensor of its own."},
    {Rule::kGraphSourceNode, Severity::kWarning,
     "An operator without inputs is a known source of values, such as "
     "VAR_HANDLE.",
     "Its inputs may have been lost in an edit.",
     "Check that the operator is meant to take nothing."},
    {Rule::kGraphIoList, Severity::kError,
     "Each output of a subgraph gets a value, and the main graph has an "
     "output. A TFLite model without one is a warning.",
     "The caller would receive memory that nothing has written.",
     "List the tensor that holds the result as the output."},
    {Rule::kGraphDangling, Severity::kWarning,
     "Something reads each input and each operator's result, and each tensor "
     "is used.",
     "Unused parts cost time and space, and often show that an edit connected "
     "the wrong tensor.",
     "Remove what is unused, or connect it."},
    {Rule::kGraphVariableUse, Severity::kError,
     "A recurrent operator's state is held in variable tensors. Reading a "
     "resource variable that nothing has assigned is a warning.",
     "State is updated in place, and has to start from a known value.",
     "Mark state tensors as variables, and assign a resource variable before "
     "it is read."},
    {Rule::kGraphSubgraphIndex, Severity::kError,
     "Each subgraph that an operator calls exists. One that nothing can reach "
     "is a warning, and its operators are not checked.",
     "The call has nothing to run.",
     "Correct the index, or remove the unused subgraph."},
    {Rule::kGraphSubgraphCycle, Severity::kError,
     "No subgraph calls itself, directly or through others.",
     "Preparing the model would recurse until the stack overflows.",
     "Express the repetition as a WHILE loop."},
    {Rule::kFlowCondition, Severity::kError,
     "The condition of a branch or a loop is one bool, for TFLite's WHILE with "
     "shape [] or [1]. The index of a case is one int32, and a trip count one "
     "int64.",
     "There would be no single answer to branch on.",
     "Reduce it to one element."},
    {Rule::kFlowIfSignature, Severity::kError,
     "Each branch yields as many outputs as the operator has. In TFLite it "
     "takes the operator's inputs after the condition, and in ONNX none.",
     "Arguments or results would be left without a tensor.",
     "Give all branches the operator's own inputs and outputs."},
    {Rule::kFlowWhileSignature, Severity::kError,
     "A loop yields as many tensors as it takes. Its condition maps them to "
     "one, its body maps them to as many, and the two are different subgraphs.",
     "The loop's state could not be carried from one turn to the next.",
     "Pass the whole state through both the condition and the body."},
    {Rule::kFlowCallSignature, Severity::kError,
     "A composite's decomposition has the composite's inputs and outputs. The "
     "subgraph of CALL_ONCE has none.",
     "Arguments or results would be left without a tensor.",
     "Give the subgraph the operator's own inputs and outputs."},
    {Rule::kFlowOperandMatch, Severity::kError,
     "An argument or a result has one type on both sides of a call.",
     "Bytes of one type would be read as another.",
     "Add a cast, or correct the tensor's type."},
    {Rule::kFlowUnboundedLoop, Severity::kWarning,
     "A loop's condition is not the constant true.",
     "The loop runs until the request's deadline or --max-run-seconds.",
     "Make the condition depend on the loop's state."},
    {Rule::kUnchecked, Severity::kWarning,
     "Assay knows the operator at its version. A custom, Flex or newer "
     "operator, one of another ONNX domain, or one on sequences, maps or "
     "optional values leaves the model valid and not runnable.",
     "Its shapes and options cannot be checked, and what follows it is checked "
     "against the shapes that the file declares.",
     "Export the model with standard operators on plain tensors only, or run "
     "it where this operator is installed."},
    {Rule::kDeclaredShape, Severity::kWarning,
     "The shape that the file declares for a result is the one that the "
     "operator gives. The operator's is used.",
     "LiteRT and ONNX Runtime recompute shapes too, but other runtimes trust "
     "the file, and a difference often follows from a wrong stride or size.",
     "Check the operator's options, then write the declared shapes again."},
    {Rule::kDensify, Severity::kError,
     "DENSIFY reads a sparse float32, float16 or int8 constant, and yields its "
     "type.",
     "There is nothing else that it can expand.",
     "Remove the operator, or restore the tensor's sparsity."},
    {Rule::kVariable, Severity::kError,
     "A handle is one resource, and a variable is assigned and read with one "
     "type.",
     "The read would fail, or take bytes of one type for another.",
     "Take handles from VAR_HANDLE, and keep each variable to one type."},
    {Rule::kRequestArity, Severity::kError,
     "A request gives each of the model's inputs once, with its type, and "
     "names only inputs, outputs and signatures that exist.",
     "Values are never converted or guessed.",
     "Take names and types from the model's report."},
    {Rule::kRequestDimensions, Severity::kError,
     "An input has the rank and the fixed extents of the model's.",
     "The weights fit only those.",
     "Reshape or resize the input; only an extent shown as open may vary."},
    {Rule::kRequestUnspecified, Severity::kError,
     "An input's shape has no negative extent.",
     "The -1 in a model's metadata stands for a size that the request has to "
     "choose.",
     "Give the input's real shape."},
    {Rule::kRequestLength, Severity::kError,
     "An input has exactly the bytes that its shape and type take, or for "
     "strings exactly that many strings.",
     "The data was cut short, or is of another type than stated.",
     "Send the array's raw bytes, row-major and without padding."},
    {Rule::kRequestTiming, Severity::kError,
     "A run ends before the request's deadline, and within --max-run-seconds.",
     "A loop whose end depends on data may never end.",
     "Check the input that controls the loop, or allow more time."},
    {Rule::kRequestPool, Severity::kError,
     "A tensor in shared memory names a region that its caller has registered, "
     "and a region is a part of an existing object with at least one byte.",
     "There would be no memory to read or write.",
     "Create the object and register the region before the request."},
    {Rule::kRequestRange, Severity::kError,
     "A tensor in shared memory lies within its region, and an output fits the "
     "bytes that it is given.",
     "The server would read or write memory that was not meant for it.",
     "Check the offset and the byte size, or register a larger region."},
    {Rule::kRequestOverlap, Severity::kError,
     "An output in shared memory shares no byte with an input or another "
     "output, "
     "through whatever region.",
     "One tensor would overwrite another.",
     "Give each output a range of its own."},
};

}  // namespace

std::span<const RuleInfo> GraphRules() { return kRules; }

}  // namespace assay
