#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kRnn, Severity::kError,
     "With b batch, i features and u units, TFLite's input is float32 [b,i], "
     "with "
     "an axis of steps for a sequence; the weights are [u,i] and [u,u], both "
     "float32 or both 8-bit; the bias is [u] and the state [b,u]. A second "
     "input has the first one's steps and batch, and weights for both "
     "directions or neither. ONNX's RNN is as op/gru describes, with one gate "
     "for three and one activation for two.",
     "The runtime refuses the layer, or reads outside its weights or its "
     "state.",
     "Convert the model again with the batch size that it will run with, and "
     "weights from one layer."},
    {Rule::kGru, Severity::kError,
     "With d directions and a hidden size h of at least 1, the input is "
     "[steps,batch,features], the weights are [d,3h,features] and [d,3h,h], "
     "the bias is [d,6h] and the state [d,batch,h]; layout 1 puts the batch "
     "first. Sequence lengths are [batch], each from 0 to steps. Each "
     "direction has two known activations, and any clip is above 0.",
     "The runtime refuses the layer, or reads outside its weights, its state "
     "or its input.",
     "Set hidden_size and direction to those that the weights were trained "
     "with, and give the state the input's batch size."},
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
     "In TFLite it has 20 or 24 inputs and one output, and its input, states "
     "and output "
     "are float32 or quantized as op/qlstm describes. The lstm/* rules cover "
     "its weights. The basic kernel in float32 has the operands that "
     "op/quantized-lstm describes. In ONNX it has an input of rank 3, a hidden "
     "size of at least 1, three known activations for each direction, no clip "
     "of 0 or less, and no sequence length outside the steps.",
     "The runtime refuses the layer, or takes its bytes for another type.",
     "In TFLite, list every slot, with -1 for the parts that the layer lacks, "
     "and keep input, states and output in one precision. In ONNX, set the "
     "attributes to those that the layer was trained with."},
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
     "sequence LSTM may give diagonal recurrent weights as float32 [c]. ONNX "
     "stacks d directions and four gates: weights [d,4c,i] and [d,4c,c], a "
     "bias [d,8c], states [d,b,c] and sequence lengths [b].",
     "The runtime refuses the layer, or reads outside its weights or its "
     "states.",
     "Take all gates from one layer, and give the states the batch size that "
     "the model will run with."},
    {Rule::kLstmCifg, Severity::kError,
     "The input gate has weights, recurrent weights and a bias (inputs 1, 5 "
     "and 12), or none of them, which couples it to the forget gate (CIFG).",
     "The runtime refuses the layer, or crashes on the missing operand.",
     "Supply all three operands, or set all three to -1."},
    {Rule::kLstmPeephole, Severity::kError,
     "The input, forget and output gates all have peephole weights [c] (inputs "
     "9 to 11), or none has. A coupled input gate needs none. They have the "
     "weights' type. ONNX stacks them as [directions,3c].",
     "The runtime refuses the layer.",
     "Supply one peephole weight for each cell of each of these gates, or "
     "leave all three out."},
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

std::span<const RuleInfo> RecurrentRules() { return kRules; }

}  // namespace assay
