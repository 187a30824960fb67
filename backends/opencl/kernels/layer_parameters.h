#ifndef ASSAY_BACKENDS_OPENCL_KERNELS_LAYER_PARAMETERS_H_
#define ASSAY_BACKENDS_OPENCL_KERNELS_LAYER_PARAMETERS_H_

// As parameters.h, for the kernels of products, attention and recurrent cells.
// A `step` is a distance in elements. Indices wrap modulo 2^32, so it may stand
// for a negative one.

#ifdef __cplusplus
#include "backends/opencl/kernels/parameters.h"

namespace assay::opencl {
#endif

enum {
  kBatchAxes = 4,
  // The neighbouring pixels that one work-item of a depthwise layer takes.
  kPixelRun = 4,
};

// The functions that a layer applies to its own results.
enum {
  kApplyNothing,
  kApplyRelu,
  kApplyLeakyRelu,
  kApplyThresholdedRelu,
  kApplyElu,
  kApplyCelu,
  kApplyShrink,
  kApplyGelu,
  kApplyGeluTanh,
  kApplyHardSigmoid,
  kApplyHardSwish,
  kApplySwish,
  kApplyMish,
  kApplySoftplus,
  kApplySoftsign,
  kApplyLogistic,
  kApplyAffine,
  kApplyScaledTanh,
};
// function(clamp(x, min, max))
struct LayerFunction {
  float min;
  float max;
  int function;
  float alpha;
  float beta;
};

// Output position p and tap t meet at input position p * stride - pad + t *
// dilation.
struct ProductAxis {
  struct Sweep sweep;
  unsigned input_step;
  unsigned weight_step;
  unsigned output_step;
};

struct BatchAxis {
  unsigned extent;
  unsigned input_step;
  unsigned weight_step;
  unsigned output_step;
};

struct ProductOperand {
  unsigned first;
  // To the next image of the input, or the next column of the weights.
  unsigned line_step;
  unsigned depth_step;
  // Of bytes: 0x80 if they are signed, and the zero point unless a tensor holds
  // it. That tensor has one for each channel if `zero_step` is 1.
  unsigned sign_bit;
  int zero_point;
  unsigned zero_step;
};

// What becomes of a sum.
enum {
  // function(alpha * sum + beta * bias + residual)
  kFinishReal,
  // The same, once the sum is scaled for its row and channel.
  kFinishHybrid,
  // The rest add an integer bias.
  kFinishSum,
  kFinishFixedPoint,
  kFinishFloatScale,
};
struct ProductResult {
  unsigned first;
  unsigned image_step;
  unsigned column_step;
  int finish;
  float alpha;
  float beta;
  unsigned bias_first;
  unsigned bias_row_step;
  unsigned bias_channel_step;
  unsigned scale_step;
  struct LayerFunction function;
  struct OutputRange range;
};

// For each batch, row and column, a sum over taps and depth of input times
// weight. A row is a pixel of an image, and a plain matrix has images of one
// pixel. The groups of a convolution are batches.
struct ProductParameters {
  unsigned batches;
  unsigned rows;
  unsigned columns;
  unsigned depth;
  struct ProductAxis z;
  struct ProductAxis y;
  struct ProductAxis x;
  // Innermost first.
  struct BatchAxis batch[kBatchAxes];
  // A column's channel is batch * batch_channels + column.
  unsigned batch_channels;
  // Of a hybrid layer: the input elements that share a RowQuantization.
  unsigned quantized_length;
  struct ProductOperand input;
  struct ProductOperand weights;
  struct ProductResult output;
  // The vectors of all taps, each of which has whole ones, and how they are
  // shared out among groups.
  unsigned vectors;
  unsigned slices;
  unsigned slice_vectors;
};

// What scales the integer sum of one channel.
struct ChannelScale {
  struct FixedMultiplier multiplier;
  float scale;
};

// Scores [samples, heads, queries, keys], of some of the queries.
struct ScoreParameters {
  unsigned heads;
  unsigned queries;
  unsigned keys;
  unsigned first_query;
  unsigned past_keys;
  // Around a query's own position.
  unsigned keys_before;
  unsigned keys_after;
  float cap;
  int caps_first;
  int bool_mask;
  unsigned mask_length;
  unsigned mask_sample_step;
  unsigned mask_head_step;
  unsigned mask_query_step;
  unsigned mask_key_step;
};

// Past and new keys or values, as [samples, heads, length, size].
struct HistoryParameters {
  unsigned count;
  unsigned heads;
  unsigned past_length;
  unsigned new_length;
  unsigned size;
  unsigned new_head_step;
  unsigned new_token_step;
};

// Of a recurrent layer. A state lies as [directions, batch, units].
struct SequenceShape {
  unsigned directions;
  unsigned batch;
  unsigned units;
  unsigned steps;
  // The first direction that starts at the last step.
  unsigned first_reversed;
};
// Where a sample's row lies in a tensor.
struct SequenceSteps {
  unsigned first;
  unsigned time_step;
  unsigned sample_step;
  unsigned direction_step;
};

struct StateParameters {
  struct SequenceShape shape;
  struct SequenceSteps from;
  struct SequenceSteps to;
};

// Which of an LSTM's input and forget gates is 1 less the other.
enum { kUncoupled, kForgetFollows, kInFollows };

// The products of the input and of the state have rows of [gates, units], with
// the gates in the order of a kGatedRecurrent.
struct CellParameters {
  struct SequenceShape shape;
  unsigned gates;
  struct SequenceSteps input;
  struct SequenceSteps sequence;
  // Of the gates, of the candidate and of the cell on its way out.
  struct LayerFunction forward[3];
  struct LayerFunction backward[3];
  float cell_clip;
  int coupling;
  int resets_product;
};

// The results of a function for each int16, by its bits.
enum { kLogisticTable, kTanhTable, kCellTanhTable, kFixedTableSize = 65536 };

// As the reference's int8 LSTM with 16-bit products.
struct IntegerCellParameters {
  struct CellParameters cell;
  struct FixedMultiplier from_input[4];
  struct FixedMultiplier from_state[4];
  struct FixedMultiplier to_hidden;
  int hidden_zero_point;
  int cell_exponent;
  int least_cell;
  int most_cell;
};

#ifdef __cplusplus
}  // namespace assay::opencl
#endif

#endif  // ASSAY_BACKENDS_OPENCL_KERNELS_LAYER_PARAMETERS_H_
