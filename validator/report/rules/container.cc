#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kFileFormat, Severity::kError,
     "The file is not empty, and is not a Git LFS pointer, a web page, an "
     "archive, a pickle or another framework's model.",
     "The format is told from the content, whatever the file's name, and these "
     "hold nothing that Assay can run.",
     "Give Assay the .onnx or .tflite file itself."},
    {Rule::kLimitModelSize, Severity::kError,
     "The model's files stay within --max-model-bytes and --max-model-files.",
     "A model is held in memory while it is checked and run.",
     "Raise the limit that the message names, or shrink the model."},
    {Rule::kLimitGraphSize, Severity::kError,
     "The graph, with ONNX functions written out, stays within --max-operators "
     "and --max-tensors. What the file stores once and uses many times unfolds "
     "to at most 4 times its size for TFLite, and to 16 times and 256 MiB for "
     "ONNX.",
     "Time and memory for validation grow with the graph.",
     "Raise the limit that the message names, or split the model."},
    {Rule::kLimitRank, Severity::kError,
     "No tensor, declared or inferred, has more axes than --max-rank.",
     "Work on a tensor's shape grows with its rank.",
     "Merge axes, or raise --max-rank."},
    {Rule::kLimitNesting, Severity::kError,
     "Subgraphs call subgraphs no deeper than --max-nesting.",
     "Each level takes stack while the model is checked and run.",
     "Flatten the calls, or raise --max-nesting."},
    {Rule::kTfliteIdentifier, Severity::kError,
     "A file that is no ONNX model has \"TFL3\" as bytes 4 to 7.",
     "LiteRT takes nothing else for a model.",
     "Check that this is the .tflite or .onnx file, and that it was copied in "
     "binary mode."},
    {Rule::kTfliteFlatbuffer, Severity::kError,
     "Every table, list and string that Assay reads lies whole and aligned "
     "within the file.",
     "Reading a field of a truncated or damaged file would read outside it.",
     "Download or export the file again, and compare its size and hash with "
     "the original's."},
    {Rule::kTfliteSchemaVersion, Severity::kError, "The schema version is 3.",
     "Other versions lay their fields out differently, and LiteRT refuses "
     "them.",
     "Convert the model again with a current converter."},
    {Rule::kTfliteSections, Severity::kError,
     "The file has a list of buffers and at least one subgraph, each with a "
     "list of tensors. A missing list of operators, inputs or outputs is a "
     "warning.",
     "LiteRT cannot build an interpreter without them.",
     "Convert the model again; if a tool edited it afterwards, that tool is at "
     "fault."},
    {Rule::kTfliteBufferZero, Severity::kWarning, "Buffer 0 is empty.",
     "Index 0 means that a tensor has no data, so anything stored there is "
     "never read.",
     "Put an empty buffer first, and move the data to another."},
    {Rule::kTfliteBufferIndex, Severity::kError,
     "Each tensor's buffer index is in range. Tensors may share a buffer.",
     "The tensor's data cannot be found.",
     "Convert the model again; if a tool edited it afterwards, that tool is at "
     "fault."},
    {Rule::kTfliteTensorIndex, Severity::kError,
     "The inputs, outputs and intermediates of operators and subgraphs are "
     "tensors of their subgraph. Only an optional input may be -1.",
     "A kernel would read or write a tensor that does not exist.",
     "Convert the model again; if a tool edited it afterwards, that tool is at "
     "fault."},
    {Rule::kTfliteOpcode, Severity::kError,
     "Each operator refers to an entry of the table of codes. An entry is a "
     "builtin with a version of 1 or more, or a custom operator with a name. "
     "The 32 codes after the newest that Assay knows count as newer operators, "
     "which are valid and not runnable.",
     "No kernel can be found for the operator.",
     "Convert the model again; if a tool edited it afterwards, that tool is at "
     "fault."},
    {Rule::kTfliteOptions, Severity::kError,
     "An operator's options are of its own kind, and their enums hold values "
     "that the operator takes. Absent options count as zeroes.",
     "LiteRT ignores options of another kind, and an activation that it lacks, "
     "and so silently computes something else.",
     "Write the options table that belongs to the operator."},
    {Rule::kTfliteBufferOffset, Severity::kError,
     "Data stored after the flatbuffer, as in models over 2 GB, lies within "
     "the file. An external buffer is listed, and its tensor has no data of "
     "its own.",
     "The weights would be read from past the end of the file.",
     "Check that the whole file was copied."},
    {Rule::kTfliteStringBuffer, Severity::kError,
     "A string constant's buffer is a count equal to its number of elements, "
     "then offsets that ascend from the end of that header to the end of the "
     "buffer, then the text.",
     "A string would be read from outside its buffer.",
     "Convert the model again; if a tool edited it afterwards, that tool is at "
     "fault."},
    {Rule::kTfliteSparsity, Severity::kError,
     "A sparse constant's traversal order, block map, levels, segments and "
     "indices describe a tensor of its shape, and its buffer holds the stored "
     "elements. Only DENSIFY, and operators that take sparse weights, read it.",
     "Expanding it would read or write out of bounds.",
     "Convert the model again, or without sparsity."},
    {Rule::kTfliteSignature, Severity::kError,
     "A signature has a key, and its subgraph and tensors are in range. It is "
     "a warning if it repeats a name, or if its tensors are not its subgraph's "
     "inputs and outputs; in that case it cannot be called.",
     "Callers find inputs and outputs by these names.",
     "Update the signature after editing the graph, or remove it."},
    {Rule::kTfliteMetadata, Severity::kError,
     "Each metadata entry has a name, and a buffer in range. A repeated name "
     "is a warning.",
     "Tools read labels and the least runtime version from these entries.",
     "Write the metadata again, or remove the entry."},
    {Rule::kTensorType, Severity::kError,
     "A tensor's element type is one that the format defines.",
     "The size and the meaning of its elements are unknown.",
     "Convert the model again; if a tool edited it afterwards, that tool is at "
     "fault."},
    {Rule::kTensorLifetime, Severity::kError,
     "A tensor has one source of values: neither a variable nor a subgraph's "
     "input has constant data.",
     "The runtime would write into the model's read-only weights.",
     "Point the tensor at buffer 0, or make it a plain constant."},
    {Rule::kTensorDimensions, Severity::kError,
     "No extent is negative, except to say that it is open: in TFLite's shape "
     "signature, or in the shape that ONNX declares for a value. A shape "
     "signature that contradicts the shape is a warning, and the shape is "
     "used.",
     "The tensor's size cannot be computed.",
     "Write the real extents in the shape."},
    {Rule::kTensorSizeOverflow, Severity::kError,
     "The extents above 1 of a tensor, declared or inferred, multiply to less "
     "than 2^31 in TFLite, and to at most 2^56 in ONNX. Assay runs only "
     "tensors of under 2^31 elements.",
     "LiteRT counts elements in 32 bits and ONNX Runtime bytes in 64, so "
     "either would allocate too little.",
     "Correct the shape, or split the tensor."},
    {Rule::kTensorBufferSize, Severity::kError,
     "A constant's buffer has the bytes that its shape and type take, with "
     "4-bit and 2-bit elements packed. Surplus bytes are a warning.",
     "A kernel would read past the end of the weights.",
     "Make the shape, the type and the data agree."},
    {Rule::kTensorScale, Severity::kError,
     "A scale is finite and above 0, or for a 32-bit or 64-bit bias not "
     "negative, and an operand that is computed with as a quantized number has "
     "one. A channel of weights that holds only zeros may have "
     "scale 0. In ONNX, scales of blocks and of 4-bit and 2-bit integers may "
     "be 0 or negative. A scale on a float or bool tensor is a warning.",
     "Requantization divides by scales, so the results are garbage.",
     "Quantize the model again with a representative data set, and check that "
     "data for NaN and for ranges of zero width."},
    {Rule::kTensorZeroPoint, Severity::kError,
     "Each scale has one zero point, within the range of the tensor's type. An "
     "int16 zero point other than 0 is a warning, or an error where the "
     "operator needs 0.",
     "Kernels hold zero points in the tensor's own type, so one out of range "
     "wraps around.",
     "Quantize the model again. After a change between int8 and uint8, shift "
     "the zero point by 128."},
    {Rule::kTensorPerChannel, Severity::kError,
     "The quantized axis exists, there is one scale or one for each index of "
     "that axis, and only operands that can have several scales do.",
     "A channel would take another's scale, or one from outside the list.",
     "Give one scale for each channel, and name the axis that they run along."},
    {Rule::kTensorBlockQuant, Severity::kError,
     "A tensor quantized in blocks is an integer constant whose block size "
     "divides its last extent, and its scales and zero points are constants "
     "with one element for each block. In ONNX the last block may be shorter, "
     "and the scales have the tensor's shape but for the blocked axis.",
     "A block would take a scale from outside its table.",
     "Quantize the weights again."},
    {Rule::kTensorNonFinite, Severity::kWarning,
     "With --check-weights: no floating-point constant holds NaN or infinity.",
     "NaN spreads to every output that depends on it. Infinity is sometimes "
     "meant, as in an attention mask.",
     "Look for divergence in training, or for overflow in a conversion to "
     "float16."},
};

}  // namespace

std::span<const RuleInfo> ContainerRules() { return kRules; }

}  // namespace assay
