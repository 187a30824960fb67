#ifndef ASSAY_BACKENDS_OPENCL_KERNELS_PARAMETERS_H_
#define ASSAY_BACKENDS_OPENCL_KERNELS_PARAMETERS_H_

// What the host tells the kernels. This file is both C++ and OpenCL C, and
// every field has 32 bits so that the two lay it out alike.

#ifdef __cplusplus
namespace assay::opencl {
#endif

enum {
  // The elements in a vector.
  kLanes = 4,
  // Of an operator that steps through its operands by strides.
  kMaxAxes = 6,
  // The spatial axes of a pool.
  kPoolAxes = 3,
  // The side of the square that a group transposes.
  kTransposeTile = 32,
};

// As reference::Multiplier.
struct FixedMultiplier {
  int mantissa;
  int shift;
};

// How a result is stored. `min` and `max` are stored values, and `real_min` and
// `real_max` take their place for floats.
struct OutputRange {
  int zero_point;
  int min;
  int max;
  float real_min;
  float real_max;
};

// A window along one spatial axis. Positions wrap modulo 2^32, so one
// comparison with `input` finds the padding on both sides.
struct Sweep {
  unsigned input;
  unsigned output;
  unsigned taps;
  unsigned stride;
  unsigned dilation;
  unsigned pad;
};

// The float input of a hybrid layer, as rows that are quantized one by one.
struct RowParameters {
  unsigned rows;
  unsigned length;
  int asymmetric;
};
struct RowQuantization {
  float scale;
  float inverse_scale;
  int zero_point;
};

// The positions of a window that lie inside the input, along one spatial axis.
struct PoolSpan {
  unsigned first;
  unsigned count;
  // This axis's factor of what an average divides by.
  unsigned divisor;
};
struct PoolAxis {
  unsigned input;
  unsigned output;
  unsigned dilation;
  // Where the axis starts in the table, which has a span for each output.
  unsigned spans;
};
struct PoolParameters {
  // Innermost first.
  struct PoolAxis axes[kPoolAxes];
  unsigned pixels;
  unsigned channels;
  float power;
  struct OutputRange output;
};

struct SoftmaxParameters {
  unsigned rows;
  unsigned length;
  float beta;
};

// A box of elements, as rows along its innermost axis.
struct Box {
  unsigned rows;
  int rank;
  // Innermost first.
  unsigned extents[kMaxAxes];
};
// In elements of one tensor, for each axis of a box. Negative ones wrap.
struct Strides {
  unsigned along[kMaxAxes];
};

// A box, and how it lies in one tensor.
struct Walk {
  struct Box box;
  struct Strides strides;
};

// How the elements of an integer tensor are stored.
struct IntegerType {
  int bytes;
  int is_signed;
};

struct BinaryOperand {
  // 0 where the operand is broadcast.
  struct Strides strides;
  // The rest is as reference::AlignedInput.
  int zero_point;
  int left_shift;
  struct FixedMultiplier multiplier;
};
struct BinaryParameters {
  // The output.
  struct Box box;
  struct BinaryOperand a;
  struct BinaryOperand b;
  struct FixedMultiplier multiplier;
  struct OutputRange output;
};

struct MapParameters {
  unsigned count;
  // As UnaryAttributes. Of a quantized output, `alpha` is the scale.
  float alpha;
  float beta;
  struct OutputRange output;
};

struct CastParameters {
  unsigned count;
  struct IntegerType from;
  int to_bool;
  // As CastAttributes::narrow_integers_wrap.
  int wraps;
};

// For an operator with a value for each channel.
struct ChannelParameters {
  // The output, and from its elements to their channels.
  struct Walk channels;
  // Of an integer input and its zero points.
  struct IntegerType from;
  float epsilon;
};

struct CopyParameters {
  struct Box box;
  struct Strides from;
  struct Strides to;
  unsigned from_first;
  unsigned to_first;
};

struct SelectParameters {
  // The output, and how each operand broadcasts to it.
  struct Box box;
  struct Strides operands[3];
};

// What lies beyond the edges of a padded axis.
enum { kMarginValue, kMarginEdge, kMarginCycle };
struct PadAxis {
  unsigned before;
  unsigned extent;
  // Of kMarginCycle: after `extent` positions, the rest of the period runs back
  // from position `turn`.
  unsigned period;
  unsigned turn;
};
struct PadParameters {
  // The output, and the input's strides.
  struct Walk walk;
  unsigned first;
  struct PadAxis axes[kMaxAxes];
  int margin;
};

// One spatial axis of kSpaceToBatch or kBatchToSpace.
struct BlockAxis {
  unsigned space;
  unsigned blocks;
  unsigned block;
  unsigned margin;
};
struct BlockParameters {
  // The output, as pixels by channels.
  struct Box box;
  unsigned images;
  struct BlockAxis y;
  struct BlockAxis x;
};

// Rows of `width` indices, each of which names one slice of a tensor.
struct Indexing {
  struct IntegerType type;
  int width;
  unsigned extents[kMaxAxes];
  int negative_indices;
};
// What a kernel leaves for the host about an index that is out of range.
struct IndexFault {
  int found;
  unsigned element;
  unsigned low_bits;
  int high_bits;
  int least;
  int extent;
};
// Data is [outer, slices, length], and the output [outer, picks, length].
struct GatherParameters {
  struct Box box;
  struct Indexing indexing;
  unsigned slices;
  unsigned picks;
  // How many of `outer` in a row share their indices.
  unsigned sharers;
};
struct GatherElementsParameters {
  // The indices, and the data's strides with 0 for the indexed axis.
  struct Walk walk;
  struct Indexing indexing;
  unsigned count;
  unsigned stride;
};
struct ClaimParameters {
  struct Indexing indexing;
  unsigned rows;
};

// Lines of `length` elements. A team of work-items shares each line.
struct Teams {
  // To the first element of each line, and from there to the others.
  struct Walk lines;
  struct Walk elements;
  unsigned count;
  unsigned length;
  // A power of two, at most the size of a group.
  unsigned size;
  // From one member to the next in the group: 1, or the teams in a group.
  unsigned gap;
};

struct ReduceParameters {
  struct Teams teams;
  // The magnitude that a float maximum or minimum starts from.
  float extreme;
  // Of an arg-reduction.
  int largest;
  int last;
  int long_indices;
  // Of integers with scales.
  int input_zero_point;
  struct FixedMultiplier multiplier;
  struct OutputRange output;
};

struct NormParameters {
  struct Teams teams;
  // From the input's elements to theirs.
  struct Walk scale;
  struct Walk bias;
  float epsilon;
  // Of a softmax.
  float beta;
  int logarithm;
  // Of a standardization.
  int centered;
  // Of a division by length.
  int order;
};

// Both tensors are [outer, extent, inner].
struct LocalResponseParameters {
  unsigned count;
  unsigned extent;
  unsigned inner;
  unsigned before;
  unsigned after;
  float bias;
  float alpha;
  float beta;
};

// From [outer, from, inner] to [outer, to, inner].
struct FilterParameters {
  unsigned count;
  unsigned from;
  unsigned to;
  unsigned inner;
};
struct FilterTap {
  unsigned index;
  float weight;
};

struct BilinearParameters {
  // The output, as pixels by channels.
  struct Box box;
  unsigned input_height;
  unsigned input_width;
  unsigned height;
  unsigned width;
};

#ifdef __cplusplus
}  // namespace assay::opencl
#endif

#endif  // ASSAY_BACKENDS_OPENCL_KERNELS_PARAMETERS_H_
