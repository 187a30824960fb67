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

struct PoolParameters {
  struct Sweep y;
  struct Sweep x;
  unsigned pixels;
  unsigned channels;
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
// In elements of one tensor, for each axis of a box.
struct Strides {
  unsigned along[kMaxAxes];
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
  // The slope of a leaky ReLU, or the scale of a quantized output.
  float factor;
  struct OutputRange output;
};

struct FillParameters {
  unsigned count;
};

// Where a dense tensor goes inside a larger one.
struct InsertParameters {
  struct Box box;
  struct Strides strides;
  unsigned first;
};

struct SumParameters {
  // The output, and where the first term of each element lies in the input.
  struct Box box;
  struct Strides strides;
  // From there to every term.
  struct Box terms;
  struct Strides term_strides;
  // For floats.
  float divisor;
  // For integers.
  int input_zero_point;
  struct FixedMultiplier multiplier;
  struct OutputRange output;
};

#ifdef __cplusplus
}  // namespace assay::opencl
#endif

#endif  // ASSAY_BACKENDS_OPENCL_KERNELS_PARAMETERS_H_
