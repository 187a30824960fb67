// Convolution, depthwise convolution and fully connected layers, channels last.
// With HYBRID, the input is what quantize_rows() made of a float tensor.
//
// Neighbouring work-items take neighbouring vectors of output channels. They
// therefore read weights and write results in one contiguous run, and in a
// dense convolution all read the same inputs.

#if HYBRID
#define Stored char
#else
#define Stored T
#endif
#define Stored4 JOIN(Stored, 4)

#if QUANTIZED || HYBRID
// Unsigned, so that a sum which overflows wraps as the reference's does.
typedef uint Sum;
typedef uint4 Sum4;
Sum widen(Stored x, int zero_point) { return x - zero_point; }
Sum4 widen4(Stored4 x, int zero_point) {
  return as_uint4(convert_int4(x) - zero_point);
}
#else
typedef float Sum;
typedef float4 Sum4;
Sum widen(Stored x, int zero_point) { return x; }
Sum4 widen4(Stored4 x, int zero_point) { return x; }
#endif

#if QUANTIZED
typedef struct IntegerChannel Channel;
#else
typedef struct FloatChannel Channel;
#endif

typedef struct {
  global const Stored* input;
  global const Stored4* weights;
  global const Channel* channels;
  // Only with HYBRID: one for each batch.
  global const struct RowQuantization* rows;
  global T* output;
} Tensors;

#define LAYER_ARGUMENTS                                                    \
  struct ConvParameters p, IN(input), IN(weights), IN(channels), IN(rows), \
      OUT(output)
#define LAYER_TENSORS                                                    \
  {READ(Stored, input), READ(Stored4, weights), READ(Channel, channels), \
   READ(struct RowQuantization, rows), WRITE(T, output)}

int input_zero_point(const struct ConvParameters* p, const Tensors* t,
                     uint batch) {
  return HYBRID ? t->rows[batch].zero_point : p->input_zero_point;
}

T finish(const struct ConvParameters* p, const Tensors* t, uint batch,
         uint channel, Sum sum) {
#pragma OPENCL FP_CONTRACT OFF
  const Channel c = t->channels[channel];
#if QUANTIZED
  return store_steps(rescale(as_int(sum + c.bias), c.multiplier), p->output);
#elif HYBRID
  const float scale = t->rows[batch].scale * c.scale;
  return activate(as_int(sum) * scale + c.bias, p->output);
#else
  return activate(sum + c.bias, p->output);
#endif
}

// The output channels that one vector of weights feeds.
typedef struct {
  uint group;
  uint first;
  // From `first` to the end of the group.
  uint left;
} Columns;

Columns columns_of(const struct ConvParameters* p, uint vector) {
  const uint group = vector / p->group_vectors;
  const uint within = vector % p->group_vectors * kLanes;
  const Columns columns = {group, group * p->group_channels + within,
                           p->group_channels - within};
  return columns;
}

void store_sums(const struct ConvParameters* p, const Tensors* t, uint batch,
                uint pixel, Columns columns, Sum4 sums) {
  const uint4 channel =
      columns.first + min((uint4)(0, 1, 2, 3), (uint4)(columns.left - 1));
  const T4 results = (T4)(finish(p, t, batch, channel.s0, sums.s0),
                          finish(p, t, batch, channel.s1, sums.s1),
                          finish(p, t, batch, channel.s2, sums.s2),
                          finish(p, t, batch, channel.s3, sums.s3));
  store_vector(results, t->output, pixel * p->output_channels + columns.first,
               columns.left);
}

// Unrolled, so that arrays over a block's pixels stay in registers.
#define FOR_EACH_PIXEL(i) \
  _Pragma("unroll") for (int i = 0; i < kPixelBlock; ++i)

// One work-item's share: one vector of channels for kPixelBlock pixels.
typedef struct {
  uint first_pixel;
  uint vector;
  Columns columns;
  Corner corners[kPixelBlock];
  int zero_points[kPixelBlock];
  Sum4 sums[kPixelBlock];
} Block;

// False for a work-item past the end. A block that is cut short repeats the
// last pixel.
bool start_block(const struct ConvParameters* p, const Tensors* t,
                 Block* block) {
  const uint item = get_global_id(0);
  block->first_pixel = item / p->vectors * kPixelBlock;
  if (block->first_pixel >= p->pixels) return false;
  block->vector = item % p->vectors;
  block->columns = columns_of(p, block->vector);
  FOR_EACH_PIXEL(i) {
    const uint pixel = min(block->first_pixel + i, p->pixels - 1);
    block->corners[i] = corner_of(pixel, p->y, p->x);
    block->zero_points[i] = input_zero_point(p, t, block->corners[i].batch);
    block->sums[i] = 0;
  }
  return true;
}

void store_block(const struct ConvParameters* p, const Tensors* t,
                 const Block* block) {
  FOR_EACH_PIXEL(i) {
    const uint pixel = block->first_pixel + i;
    if (pixel < p->pixels) {
      store_sums(p, t, block->corners[i].batch, pixel, block->columns,
                 block->sums[i]);
    }
  }
}

#define IN_PADDING UINT_MAX

// The index of the first input channel under one tap of a window.
uint locate_tap(const struct ConvParameters* p, Corner corner, uint tap_y,
                uint tap_x) {
  const uint y = corner.y + tap_y * p->y.dilation;
  const uint x = corner.x + tap_x * p->x.dilation;
  if (y >= p->y.input || x >= p->x.input) return IN_PADDING;
  return ((corner.batch * p->y.input + y) * p->x.input + x) * p->input_channels;
}

Sum4 load_weights(const struct ConvParameters* p, const Tensors* t, uint row,
                  uint vector) {
  return widen4(t->weights[row * p->vectors + vector], p->weight_zero_point);
}

// Adds one tap to a block, for a depth of whole vectors. Each round is 8 loads
// for 64 multiply-adds.
void add_tap_by_vectors(const struct ConvParameters* p, const Tensors* t,
                        uint first_row, const uint* taps, Block* block) {
  global const Stored* input = t->input + block->columns.group * p->depth;
  for (uint k = 0; k < p->depth; k += kLanes) {
    const Sum4 w0 = load_weights(p, t, first_row + k, block->vector);
    const Sum4 w1 = load_weights(p, t, first_row + k + 1, block->vector);
    const Sum4 w2 = load_weights(p, t, first_row + k + 2, block->vector);
    const Sum4 w3 = load_weights(p, t, first_row + k + 3, block->vector);
    FOR_EACH_PIXEL(i) {
      const Sum4 x = taps[i] == IN_PADDING
                         ? (Sum4)0
                         : widen4(*(global const Stored4*)(input + taps[i] + k),
                                  block->zero_points[i]);
      block->sums[i] =
          block->sums[i] + x.s0 * w0 + x.s1 * w1 + x.s2 * w2 + x.s3 * w3;
    }
  }
}

// The same for any depth, such as an image's three colours.
void add_tap_by_elements(const struct ConvParameters* p, const Tensors* t,
                         uint first_row, const uint* taps, Block* block) {
  global const Stored* input = t->input + block->columns.group * p->depth;
  for (uint k = 0; k < p->depth; ++k) {
    const Sum4 w = load_weights(p, t, first_row + k, block->vector);
    FOR_EACH_PIXEL(i) {
      const Sum x = taps[i] == IN_PADDING
                        ? 0
                        : widen(input[taps[i] + k], block->zero_points[i]);
      block->sums[i] += x * w;
    }
  }
}

KERNEL convolve(LAYER_ARGUMENTS) {
  const Tensors t = LAYER_TENSORS;
  Block block;
  if (!start_block(&p, &t, &block)) return;
  for (uint tap_y = 0; tap_y < p.y.taps; ++tap_y) {
    for (uint tap_x = 0; tap_x < p.x.taps; ++tap_x) {
      uint taps[kPixelBlock];
      FOR_EACH_PIXEL(i) {
        taps[i] = locate_tap(&p, block.corners[i], tap_y, tap_x);
      }
      const uint first_row = (tap_y * p.x.taps + tap_x) * p.depth;
      if (p.depth % kLanes == 0) {
        add_tap_by_vectors(&p, &t, first_row, taps, &block);
      } else {
        add_tap_by_elements(&p, &t, first_row, taps, &block);
      }
    }
  }
  store_block(&p, &t, &block);
}

// The input under each lane of `columns`, which is the channel `sources`.
Stored4 load_depthwise(const struct ConvParameters* p,
                       global const Stored* input, uint tap, Columns columns,
                       uint4 sources) {
  if (p->input_channels == p->output_channels) {
    return JOIN(load_, Stored4)(input, tap + columns.first, columns.left);
  }
  const uint4 at = tap + sources;
  return (Stored4)(input[at.s0], input[at.s1], input[at.s2], input[at.s3]);
}

// The weights are packed as one group of depth 1, so that a vector spans
// several input channels.
KERNEL convolve_depthwise(LAYER_ARGUMENTS) {
  const Tensors t = LAYER_TENSORS;
  Block block;
  if (!start_block(&p, &t, &block)) return;
  const uint multiplier = p.output_channels / p.input_channels;
  const uint4 sources =
      min((block.columns.first + (uint4)(0, 1, 2, 3)) / multiplier,
          (uint4)(p.input_channels - 1));
  for (uint tap_y = 0; tap_y < p.y.taps; ++tap_y) {
    for (uint tap_x = 0; tap_x < p.x.taps; ++tap_x) {
      const Sum4 w =
          load_weights(&p, &t, tap_y * p.x.taps + tap_x, block.vector);
      FOR_EACH_PIXEL(i) {
        const uint tap = locate_tap(&p, block.corners[i], tap_y, tap_x);
        if (tap == IN_PADDING) continue;
        const Stored4 x =
            load_depthwise(&p, t.input, tap, block.columns, sources);
        block.sums[i] += widen4(x, block.zero_points[i]) * w;
      }
    }
  }
  store_block(&p, &t, &block);
}

#define COLUMNS (GROUP_SIZE < kColumnBlock ? GROUP_SIZE : kColumnBlock)
#define SLICES (GROUP_SIZE / COLUMNS)

// A fully connected layer with too few rows to fill a device. A group takes
// COLUMNS vectors of one row, and splits the depth among its work-items.
KERNEL multiply_vector(LAYER_ARGUMENTS) {
  local Sum4 partial[SLICES][COLUMNS];
  const Tensors t = LAYER_TENSORS;
  const uint row = get_group_id(0) % p.pixels;
  const uint column = get_local_id(0) % COLUMNS;
  const uint slice = get_local_id(0) / COLUMNS;
  const uint vector = get_group_id(0) / p.pixels * COLUMNS + column;

  Sum4 sums = 0;
  if (vector < p.vectors) {
    const int zero_point = input_zero_point(&p, &t, row);
    for (uint k = slice; k < p.depth; k += SLICES) {
      sums += widen(t.input[row * p.depth + k], zero_point) *
              load_weights(&p, &t, k, vector);
    }
  }
  partial[slice][column] = sums;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (slice == 0 && vector < p.vectors) {
    for (uint other = 1; other < SLICES; ++other) {
      sums += partial[other][column];
    }
    store_sums(&p, &t, row, row, columns_of(&p, vector), sums);
  }
}
