// Sums and means over any axes. One work-item for each vector of the output.

#if QUANTIZED
// Unsigned, so that a sum which overflows wraps as the reference's does.
typedef uint4 Sum4;

Sum4 term(T4 x, const struct SumParameters* p) {
  return as_uint4(convert_int4(x) - p->input_zero_point);
}
T finish(uint sum, const struct SumParameters* p) {
  return store_steps(rescale(as_int(sum), p->multiplier), p->output);
}
#else
typedef float4 Sum4;

Sum4 term(T4 x, const struct SumParameters* p) { return x; }
T finish(float sum, const struct SumParameters* p) { return sum / p->divisor; }
#endif

KERNEL sum_terms(struct SumParameters p, IN(input), OUT(output)) {
  Cell cell;
  if (!find_cell(&p.box, &cell)) return;
  const uint first = cell_start(&p.box, &p.strides, &cell);
  Sum4 sums = 0;
  for (uint row = 0; row < p.terms.rows; ++row) {
    const uint start = first + row_start(&p.terms, &p.term_strides, row);
    for (uint i = 0; i < p.terms.extents[0]; ++i) {
      const uint at = start + i * p.term_strides.along[0];
      sums += term(load_vector(READ(T, input), at, cell.left), &p);
    }
  }
  store_vector(MAP_LANES(finish, sums, &p), WRITE(T, output), cell.dense_index,
               cell.left);
}
