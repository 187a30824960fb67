#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kReduceWindow, Severity::kError,
     "The initial value is one element of the input's type. There is a window "
     "size, a stride and a dilation of at least 1 for each axis, and padding "
     "crops no axis below 0. Elements are combined by one addition, "
     "multiplication, minimum, maximum, logical AND or logical OR.",
     "The windows are undefined, or the runtime has no kernel for the "
     "reduction.",
     "Give each list an element for each axis of the input, and reduce with "
     "one supported operator."},
    {Rule::kDetection, Severity::kError,
     "Box encodings are [1,N,4 or more], scores are [1,N,K] or [1,N,K+1] for K "
     "classes, and anchors are [N,4], in float32 or uint8; anchors have the "
     "encodings' type. The four outputs are float32. The IoU threshold is in "
     "(0, 1], the four scales are above 0, and the counts leave room for a "
     "detection.",
     "Boxes are decoded against the wrong anchors, scores are read for the "
     "wrong classes, or the runtime stops in mid-run.",
     "Export the detector again with the anchors and the number of classes "
     "that it was trained with."},
    {Rule::kNonMaxSuppression, Severity::kError,
     "Boxes are float32 [N,4] and scores float32 [N]. The number of results is "
     "an int32 scalar of at least 0. The thresholds and sigma are float32 "
     "scalars, and sigma is at least 0.",
     "The runtime refuses the operator.",
     "Pass the boxes and scores of one image and one class, and each setting "
     "as a scalar."},
    {Rule::kEmbedding, Severity::kError,
     "Ids are an int32 list of rows of a table of rank 2 or more. The output "
     "has the table's type, or is float for a symmetrically quantized table. A "
     "sparse lookup has a float32 table, and a weight and a position within "
     "the dense shape for each id.",
     "The lookup reads outside the table, or its bytes are taken for another "
     "type.",
     "Check that the table has a row for every id of the vocabulary, and that "
     "the output's type suits the table."},
    {Rule::kHashtable, Severity::kError,
     "A table maps int64 to string or string to int64, is named by one "
     "resource handle, and is filled with as many values as keys. "
     "HASHTABLE_LOOKUP takes int32 queries, ascending int32 keys and a row of "
     "values for each key.",
     "The runtime refuses the table, or a search misses keys that are there.",
     "Use one key type and one value type throughout, and give one value for "
     "each key; sort the keys of HASHTABLE_LOOKUP."},
    {Rule::kLshProjection, Severity::kError,
     "The seeds are float32 [functions,bits] with 1 to 32 bits, the input has "
     "at least one item, and the optional weights are float32, one for each "
     "item. The output is int32, and the projection is sparse or dense.",
     "A signature does not fit its output element, or weights are read past "
     "their end.",
     "Use fewer bits for each hash function, and give one weight for each "
     "item."},
    {Rule::kSkipGram, Severity::kError,
     "The input holds a string and the output is of strings. The n-gram size "
     "is at least 1 and the skip size at least 0.",
     "The runtime reads outside its buffers, or produces nothing.",
     "Pass one sentence, and set ngram_size and max_skip_size."},
    {Rule::kFft, Severity::kError,
     "The input is float32 of rank 2 or more, the lengths are two int32 powers "
     "of two, and the output is complex64.",
     "The runtime transforms no other length.",
     "Round each FFT length up to a power of two; the input is padded with "
     "zeros."},
    {Rule::kComplex, Severity::kError,
     "The input is complex64 with a float32 output, or complex128 with a "
     "float64 output.",
     "The runtime refuses the operator.",
     "Apply the operator to a complex tensor, and declare the output with the "
     "same precision."},
    {Rule::kRandom, Severity::kError,
     "Uniform and normal numbers are float32, in a shape that an int32 list "
     "gives. MULTINOMIAL takes float32 [batch,classes] logits and an int32 "
     "scalar count, and gives int32 or int64. A bit generator has a uint64 "
     "state of 2 elements, or 3 for Philox, and gives 32- or 64-bit integers. "
     "No extent is negative.",
     "The runtime refuses the operator.",
     "Draw in a supported type and cast the result; give shapes and counts as "
     "int32."},
    {Rule::kRnn, Severity::kError,
     "With b batch, i features and u units, the input is float32 [b,i], with "
     "an axis of steps for a sequence; the weights are [u,i] and [u,u], both "
     "float32 or both 8-bit; the bias is [u] and the state [b,u]. A second "
     "input has the first one's steps and batch, and weights for both "
     "directions or neither.",
     "The runtime refuses the layer, or reads outside its weights or its "
     "state.",
     "Convert the model again with the batch size that it will run with, and "
     "weights from one layer."},
    {Rule::kSvdf, Severity::kError,
     "With f filters and a memory of m steps, the input is [b,i], the weights "
     "are [f,i] and [f,m], the state is [b,f*m], and the rank divides f, with "
     "a bias for each f/rank. The int8 form has int16 time weights and state, "
     "an int32 bias and a fused RELU.",
     "The runtime refuses the layer, or reads outside its weights or its "
     "state.",
     "Make the number of filters a multiple of the rank, and size the state "
     "for the batch."},
    {Rule::kLstm, Severity::kError,
     "It has 20 or 24 inputs and one output, and its input, states and output "
     "are float32 or quantized as op/qlstm describes. The lstm/* rules cover "
     "its weights. The basic kernel in float32 has the operands that "
     "op/quantized-lstm describes.",
     "The runtime refuses the layer, or takes its bytes for another type.",
     "List every slot, with -1 for the parts that the layer lacks, and keep "
     "input, states and output in one precision."},
    {Rule::kSequenceLstm, Severity::kError,
     "It has the operands of op/lstm, or 48 inputs if bidirectional, and an "
     "input of [steps,batch,features] or [batch,steps,features]. A "
     "bidirectional layer is float32, has one output if they are merged and "
     "otherwise two, and has weights for a second input for every gate or "
     "none.",
     "The runtime refuses the layer, or reads outside its input.",
     "Give the input three axes in the order that time_major says, and list "
     "every slot, with -1 for the parts that the layer lacks."},
    {Rule::kQlstm, Severity::kError,
     "An int8 LSTM has int8 weights, output state and output; int16 peepholes, "
     "normalization gains and cell state; and int32 biases. The cell state's "
     "scale is a power of two from 2^-15 to 2^-9. It has 5 intermediates, or "
     "12 with coupled gates, layer normalization, a projection with a bias and "
     "a cell scale of 2^-15; those that it uses have a scale.",
     "The fixed-point arithmetic is defined for these formats only; with "
     "others the runtime refuses, crashes or gives meaningless numbers.",
     "Quantize the model again with a representative data set, so that the "
     "converter calibrates the LSTM's inner results."},
    {Rule::kQuantizedLstm, Severity::kError,
     "The basic kernel has 5 inputs and 4 outputs, weights [4c,i+c], a bias "
     "[4c] and states [b,c]. Input, output state and output are uint8 with "
     "scale 2^-7 and zero point 128; the weights are uint8, the bias int32, "
     "and the cell state int16 with scale 2^-11.",
     "The kernel assumes these formats, so any other gives wrong numbers.",
     "Quantize the activations to [-1, 127/128] and the cell state to [-16, "
     "16)."},
    {Rule::kLstmShapes, Severity::kError,
     "With b batch, i features, c cells and o outputs, every gate has weights "
     "[c,i] and recurrent weights [c,o] of one type, and a bias [c]. The "
     "states hold b*o and b*c elements. Both clips are at least 0. A float "
     "sequence LSTM may give diagonal recurrent weights as float32 [c].",
     "The runtime refuses the layer, or reads outside its weights or its "
     "states.",
     "Take all gates from one layer, and convert with the batch size that the "
     "model will run with: the states have a fixed size."},
    {Rule::kLstmCifg, Severity::kError,
     "The input gate has weights, recurrent weights and a bias (inputs 1, 5 "
     "and 12), or none of them, which couples it to the forget gate (CIFG).",
     "The runtime refuses the layer, or crashes on the missing operand.",
     "Supply all three operands, or set all three to -1."},
    {Rule::kLstmPeephole, Severity::kError,
     "The input, forget and output gates all have peephole weights [c] (inputs "
     "9 to 11), or none has. A coupled input gate needs none. They have the "
     "weights' type.",
     "The runtime refuses the layer.",
     "Supply one peephole weight for each cell of each of these gates, or set "
     "all three inputs to -1."},
    {Rule::kLstmProjection, Severity::kError,
     "Projection weights (input 16) are [o,c], in the weights' type. A "
     "projection bias (input 17) is [o], and needs them. Without them, o "
     "equals c.",
     "The runtime refuses the layer, or copies cells into a state of another "
     "size.",
     "Supply the projection weights, or remove the bias and make the recurrent "
     "weights square."},
    {Rule::kLstmLayerNorm, Severity::kError,
     "Every gate has layer normalization gains [c] (inputs 20 to 23), or none "
     "has. A coupled input gate has none.",
     "The runtime refuses the layer, or normalizes only some gates.",
     "Supply the gains of every gate that the layer has, and -1 for the "
     "others."},
};

}  // namespace

std::span<const RuleInfo> SpecializedRules() { return kRules; }

}  // namespace assay
