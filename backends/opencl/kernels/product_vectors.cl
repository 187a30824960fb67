// The products that would leave most of a tile empty. Follows product.cl.

// One vector of the output. Columns change fastest, and then batches, which is
// the order of a convolution's channels.
typedef struct {
  uint batch_index;
  uint column;
  Batch batch;
  Row row;
} Spot;

// False past the end.
INLINE bool find_spot(const Product* p, const Tensors* t, uint index,
                      Spot* spot) {
  const uint line = index / vector_count(p->columns);
  if (line / p->batches >= p->rows) return false;
  spot->batch_index = line % p->batches;
  spot->column = index % vector_count(p->columns) * kLanes;
  spot->batch = batch_at(p, spot->batch_index);
  spot->row = row_at(p, t, spot->batch, line / p->batches);
  return true;
}

INLINE void finish_spot(const Product* p, const Tensors* t, const Spot* spot,
                        Sum4 sums) {
  finish(p, t, spot->row, target_at(p, spot->batch, spot->row, spot->column),
         sums);
}

// Sums every `distance`-th vector of terms from `first` on.
BULKY Sum4 sum_terms(const Product* p, const Tensors* t, const Spot* spot,
                      uint first, uint distance) {
  Column columns[kLanes];
  Sum4 sums[kLanes];
  UNROLLED(i, kLanes) {
    columns[i] = column_at(p, t, spot->batch, spot->column + i);
    sums[i] = 0;
  }
  Term term = term_at(p, first);
  for (uint vector = first; vector < p->vectors; vector += distance) {
    const Value4 x = centre(fetch_input(p, t, spot->row, term),
                            (Stored4)spot->row.zero, p->input);
    UNROLLED(i, kLanes) {
      const Value4 weights = centre(fetch_weights(p, t, columns[i], term),
                                    (Stored4)columns[i].zero, p->weights);
      sums[i] += MULTIPLY(x, weights);
    }
    term = next_term(p, term, distance, vector + distance);
  }
  const Sum4 first_two = (Sum4)(sums[0].lo + sums[0].hi, sums[1].lo + sums[1].hi);
  const Sum4 last_two = (Sum4)(sums[2].lo + sums[2].hi, sums[3].lo + sums[3].hi);
  return (Sum4)(first_two.even + first_two.odd, last_two.even + last_two.odd);
}

// One work-item for each vector of the output.
KERNEL multiply_directly(PRODUCT_ARGUMENTS) {
  const Tensors t = PRODUCT_TENSORS;
  Spot spot;
  if (!find_spot(&p, &t, get_global_id(0), &spot)) return;
  finish_spot(&p, &t, &spot, sum_terms(&p, &t, &spot, 0, 1));
}

Sum4 add_sums(Sum4 a, Sum4 b) { return a + b; }
DEFINE_GROUP_REDUCTION(sum_over_group, Sum4, add_sums)

// One group for each vector of the output. It reads each column in one run.
KERNEL multiply_vectors(PRODUCT_ARGUMENTS) {
  local Sum4 slots[GROUP_SIZE];
  const Tensors t = PRODUCT_TENSORS;
  Spot spot;
  find_spot(&p, &t, get_group_id(0), &spot);
  const Sum4 sums = sum_over_group(
      sum_terms(&p, &t, &spot, get_local_id(0), GROUP_SIZE), slots);
  if (get_local_id(0) == 0) finish_spot(&p, &t, &spot, sums);
}

// The input is what multiply_tiles() left. One work-item for each vector of the
// output.
KERNEL add_slices(PRODUCT_ARGUMENTS) {
  const Tensors t = PRODUCT_TENSORS;
  Spot spot;
  if (!find_spot(&p, &t, get_global_id(0), &spot)) return;
  Sum4 sums = 0;
  for (uint slice = 0; slice < p.slices; ++slice) {
    sums += READ(Sum4, input)[partial_index(&p, slice, spot.batch_index,
                                            spot.row.index, spot.column)];
  }
  finish_spot(&p, &t, &spot, sums);
}

// For one axis of batches, each with one column of depth 1. A work-item takes a
// vector of batches, for up to kPixelRun neighbours along x.
KERNEL multiply_depthwise(PRODUCT_ARGUMENTS) {
  const Tensors t = PRODUCT_TENSORS;
  const struct BatchAxis channels = p.batch[0];
  const uint width = p.x.sweep.output;
  const uint runs = (width + kPixelRun - 1) / kPixelRun;
  const uint item = get_global_id(0);
  const uint run = item / vector_count(p.batches);
  if (run / runs >= p.rows / width) return;
  const uint channel = item % vector_count(p.batches) * kLanes;
  const uint left = p.batches - channel;
  const uint first_x = run % runs * kPixelRun;
  const uint pixels = min(width - first_x, (uint)kPixelRun);
  const Batch batch = batch_at(&p, channel);
  const Row row = row_at(&p, &t, batch, run / runs * width + first_x);
  const Stored4 zeros =
      (Stored4)(weight_zero(&p, &t, channel),
                weight_zero(&p, &t, channel + min(1u, left - 1)),
                weight_zero(&p, &t, channel + min(2u, left - 1)),
                weight_zero(&p, &t, channel + min(3u, left - 1)));

  Sum4 sums[kPixelRun];
  UNROLLED(i, kPixelRun) sums[i] = 0;
  Term term = {0, 0, 0, 0, 1};
  for (term.z = 0; term.z < p.z.sweep.taps; ++term.z) {
    for (term.y = 0; term.y < p.y.sweep.taps; ++term.y) {
      for (term.x = 0; term.x < p.x.sweep.taps; ++term.x) {
        const Value4 weights =
            centre(gather_weights(&t, batch.weights + weight_offset(&p, term),
                                  channels.weight_step, left, 0),
                   zeros, p.weights);
        UNROLLED(i, kPixelRun) {
          Row pixel = row;
          pixel.x += i * p.x.sweep.stride;
          uint at;
          if (find_input(&p, pixel, term, &at) && i < pixels) {
            const Value4 x =
                centre(gather_stored(t.input, at, channels.input_step, left, 0),
                       (Stored4)row.zero, p.input);
            sums[i] += MULTIPLY(x, weights);
          }
        }
      }
    }
  }

  Target to = {row.output, channels.output_step, channel, left};
#pragma unroll 1
  for (uint done = 0; done < pixels; ++done) {
    finish(&p, &t, row, to, sums[0]);
    to.at += p.x.output_step;
    UNROLLED(i, kPixelRun - 1) sums[i] = sums[i + 1];
  }
}
