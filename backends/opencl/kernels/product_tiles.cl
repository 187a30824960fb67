// A product in tiles, which for a convolution is an implicit GEMM. Follows
// product.cl. The host defines, all as multiples of kLanes:
//   TILE_ROWS, TILE_COLUMNS  what a group computes
//   ITEM_ROWS, ITEM_COLUMNS  what a work-item keeps in registers
//   TILE_DEPTH               the terms that local memory holds at a time
// and HALF_PRODUCTS, as 1 to multiply and add those terms in float16.

#define ITEMS_DOWN (TILE_ROWS / ITEM_ROWS)
#define ITEMS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)
#define ITEMS (ITEMS_DOWN * ITEMS_ACROSS)
#define ITEM_VECTORS (ITEM_COLUMNS / kLanes)

// Neighbouring work-items fetch the neighbouring vectors of one row or column.
#define STEP_VECTORS (TILE_DEPTH / kLanes)
#define LINES_AT_ONCE (ITEMS / STEP_VECTORS)
#define ROW_FETCHES ((TILE_ROWS + LINES_AT_ONCE - 1) / LINES_AT_ONCE)
#define COLUMN_FETCHES ((TILE_COLUMNS + LINES_AT_ONCE - 1) / LINES_AT_ONCE)

// In vectors, from one term of a tile to the next. The spare one spreads the
// writes over the banks.
#define ROW_PITCH (TILE_ROWS / kLanes + 1)
#define COLUMN_PITCH (TILE_COLUMNS / kLanes + 1)

#if HALF_PRODUCTS
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define Tiled half
#elif BYTES
#define Tiled int
#else
#define Tiled float
#endif
#define Tiled4 JOIN(Tiled, 4)

// Transposes, so that a term's rows or columns can be read as vectors.
INLINE void put_in_tile(Value4 values, local Tiled4* tile, uint pitch,
                        uint vector, uint line) {
  local Tiled* to = (local Tiled*)(tile + vector * kLanes * pitch) + line;
  to[0] = values.s0;
  to[kLanes * pitch] = values.s1;
  to[2 * kLanes * pitch] = values.s2;
  to[3 * kLanes * pitch] = values.s3;
}

#define FOR_EACH_SUM(i, j) UNROLLED(i, ITEM_ROWS) UNROLLED(j, ITEM_VECTORS)
#if ON_CPU
#define FOR_EACH_TERM(k) _Pragma("unroll 1") for (int k = 0; k < TILE_DEPTH; ++k)
#else
#define FOR_EACH_TERM(k) UNROLLED(k, TILE_DEPTH)
#endif

// A work-item's vectors alternate with those of the others, so that neighbours
// read neighbouring banks and write neighbouring results.
BULKY void add_terms(local const Tiled4* rows, local const Tiled4* columns,
                     Sum4 sums[ITEM_ROWS][ITEM_VECTORS]) {
#if HALF_PRODUCTS
  half4 running[ITEM_ROWS][ITEM_VECTORS];
  FOR_EACH_SUM(i, j) running[i][j] = 0;
#else
  Sum4 running[ITEM_ROWS][ITEM_VECTORS];
  FOR_EACH_SUM(i, j) running[i][j] = sums[i][j];
#endif
  FOR_EACH_TERM(k) {
    UNROLLED(i, ITEM_ROWS / kLanes) {
      const Tiled4 a = rows[k * ROW_PITCH + i * ITEMS_DOWN];
      UNROLLED(j, ITEM_VECTORS) {
        const Tiled4 b = columns[k * COLUMN_PITCH + j * ITEMS_ACROSS];
        running[kLanes * i][j] += MULTIPLY(a.s0000, b);
        running[kLanes * i + 1][j] += MULTIPLY(a.s1111, b);
        running[kLanes * i + 2][j] += MULTIPLY(a.s2222, b);
        running[kLanes * i + 3][j] += MULTIPLY(a.s3333, b);
      }
    }
  }
#if HALF_PRODUCTS
  FOR_EACH_SUM(i, j) sums[i][j] += convert_float4(running[i][j]);
#else
  FOR_EACH_SUM(i, j) sums[i][j] = running[i][j];
#endif
}

// One work-item's part in filling the tiles.
typedef struct {
  Row rows[ROW_FETCHES];
  Column columns[COLUMN_FETCHES];
  Stored4 inputs[ROW_FETCHES];
  Stored4 weights[COLUMN_FETCHES];
} Fetcher;

INLINE uint fetched_line(uint item, int fetch) {
  return item / STEP_VECTORS + fetch * LINES_AT_ONCE;
}

INLINE bool is_fetched(uint item, int fetch, uint lines) {
  return lines % LINES_AT_ONCE == 0 || fetched_line(item, fetch) < lines;
}

BULKY void fetch(const Product* p, const Tensors* t, uint item, Term term,
                 Fetcher* f) {
  UNROLLED(i, ROW_FETCHES) {
    if (is_fetched(item, i, TILE_ROWS)) {
      f->inputs[i] = fetch_input(p, t, f->rows[i], term);
    }
  }
  UNROLLED(i, COLUMN_FETCHES) {
    if (is_fetched(item, i, TILE_COLUMNS)) {
      f->weights[i] = fetch_weights(p, t, f->columns[i], term);
    }
  }
}

// PoCL loses track of a local array that a function gets on every call.
ALWAYS_INLINE void fill_tiles(const Product* p, uint item, const Fetcher* f,
                              local Tiled4* rows, local Tiled4* columns) {
  const uint vector = item % STEP_VECTORS;
  UNROLLED(i, ROW_FETCHES) {
    if (is_fetched(item, i, TILE_ROWS)) {
      put_in_tile(centre(f->inputs[i], (Stored4)f->rows[i].zero, p->input),
                  rows, ROW_PITCH, vector, fetched_line(item, i));
    }
  }
  UNROLLED(i, COLUMN_FETCHES) {
    if (is_fetched(item, i, TILE_COLUMNS)) {
      put_in_tile(
          centre(f->weights[i], (Stored4)f->columns[i].zero, p->weights),
          columns, COLUMN_PITCH, vector, fetched_line(item, i));
    }
  }
}

// One group's share.
typedef struct {
  uint slice;
  uint batch;
  uint first_row;
  uint first_column;
} Tile;

INLINE Tile find_tile(const Product* p) {
  const uint across = (p->columns + TILE_COLUMNS - 1) / TILE_COLUMNS;
  const uint down = (p->rows + TILE_ROWS - 1) / TILE_ROWS;
  const uint group = get_group_id(0);
  const uint matrix = group / across / down;
  const Tile tile = {matrix / p->batches, matrix % p->batches,
                     group / across % down * TILE_ROWS,
                     group % across * TILE_COLUMNS};
  return tile;
}

BULKY void store_row(const Product* p, const Tensors* t, Tile tile, Batch batch,
                     uint across, uint index, const Sum4* sums) {
  const Row row = row_at(p, t, batch, index);
  UNROLLED(j, ITEM_VECTORS) {
    const uint column =
        tile.first_column + (j * ITEMS_ACROSS + across) * kLanes;
    if (column < p->columns && p->slices > 1) {
      ((global Sum4*)t->output)[partial_index(p, tile.slice, tile.batch, index,
                                              column)] = sums[j];
    } else if (column < p->columns) {
      finish(p, t, row, target_at(p, batch, row, column), sums[j]);
    }
  }
}

// With more than one slice, the output takes their sums for add_slices().
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply_tiles(
    PRODUCT_ARGUMENTS) {
  local Tiled4 row_tile[TILE_DEPTH * ROW_PITCH];
  local Tiled4 column_tile[TILE_DEPTH * COLUMN_PITCH];
  const Tensors t = PRODUCT_TENSORS;
  const Tile tile = find_tile(&p);
  const Batch batch = batch_at(&p, tile.batch);
  const uint item = get_local_id(0);
  const uint down = item / ITEMS_ACROSS;
  const uint across = item % ITEMS_ACROSS;
  const bool has_results = tile.first_row + down * kLanes < p.rows &&
                           tile.first_column + across * kLanes < p.columns;

  Fetcher fetcher;
  UNROLLED(i, ROW_FETCHES) {
    fetcher.rows[i] = row_at(&p, &t, batch,
                             min(tile.first_row + fetched_line(item, i), p.rows - 1));
  }
  UNROLLED(i, COLUMN_FETCHES) {
    fetcher.columns[i] =
        column_at(&p, &t, batch, tile.first_column + fetched_line(item, i));
  }
  Sum4 sums[ITEM_ROWS][ITEM_VECTORS];
  FOR_EACH_SUM(i, j) sums[i][j] = 0;

  const uint begin = tile.slice * p.slice_vectors;
  const uint end = min(begin + p.slice_vectors, p.vectors);
  Term term = term_at(&p, begin + item % STEP_VECTORS);
  fetch(&p, &t, item, term, &fetcher);
  for (uint vector = begin; vector < end; vector += STEP_VECTORS) {
    fill_tiles(&p, item, &fetcher, row_tile, column_tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    // The next terms are on their way while these are added.
    term = next_term(&p, term, STEP_VECTORS,
                     vector + STEP_VECTORS + item % STEP_VECTORS);
    fetch(&p, &t, item, term, &fetcher);
    if (has_results) add_terms(row_tile + down, column_tile + across, sums);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  // The rows move up in turn, so that they stay in registers although the code
  // that finishes one is there only once.
#pragma unroll 1
  for (uint done = 0; done < ITEM_ROWS; ++done) {
    const uint row = tile.first_row +
                     (done / kLanes * ITEMS_DOWN + down) * kLanes +
                     done % kLanes;
    if (row < p.rows) store_row(&p, &t, tile, batch, across, row, sums[0]);
    UNROLLED(i, ITEM_ROWS - 1) {
      UNROLLED(j, ITEM_VECTORS) sums[i][j] = sums[i + 1][j];
    }
  }
}
