#include "backends/cpu/simd/gemm.h"

#include <bit>
#include <cstring>
#include <type_traits>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/gemm.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/products-inl.h"
#include "backends/cpu/simd/sum_store-inl.h"
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

constexpr int kMaxVectors = kIsAvx512 ? 4 : 2;
// Half a vector costs half as much on processors that split AVX-512 in two.
constexpr bool kHasHalves = kIsAvx512;
constexpr int64_t kCacheLine = 64;

// The sums of a microkernel: kRows rows of kVectors vectors, of which the last
// is half as wide if kEndsInHalf.
template <class Product, int kRows, int kVectors, bool kEndsInHalf>
class Tile {
 public:
  using Sum = typename Product::Sum;

  explicit HWY_INLINE Tile(const Sum* biases) {
    ForEachColumn([&](auto d, auto& sums, int64_t column) ASSAY_INLINED {
      const auto bias =
          biases != nullptr ? hn::LoadU(d, biases + column) : hn::Zero(d);
      ASSAY_UNROLLED
      for (auto& sum : sums) sum = bias;
    });
  }

  // Adds the products of one word of each row.
  HWY_INLINE void Add(const std::byte* const (&rows)[kRows], int64_t at,
                      const Sum* weights) {
    const Last last;
    hn::Vec<D> whole[kVectors];
    ASSAY_UNROLLED
    for (int v = 0; v < kVectors - 1; ++v)
      whole[v] = hn::LoadU(D(), weights + v * kLanes);
    const hn::Vec<Last> rest = hn::LoadU(last, weights + kLastColumn);
    ASSAY_UNROLLED
    for (int r = 0; r < kRows; ++r) {
      Sum word;
      std::memcpy(&word, rows[r] + at, kWordBytes);
      ASSAY_UNROLLED
      for (int v = 0; v < kVectors - 1; ++v) {
        sums_[v][r] = Product::Add(sums_[v][r], hn::Set(D(), word), whole[v]);
      }
      last_[r] = Product::Add(last_[r], hn::Set(last, word), rest);
    }
  }

  HWY_INLINE void AddSpills(const std::byte* const (&rows)[kRows],
                            const GemmTask& task) {
    ForEachColumn([&](auto d, auto& sums, int64_t column) ASSAY_INLINED {
      HWY_UNROLL(1)
      for (const Spill& spill : task.spills[column / kLanes]) {
        const int64_t at = task.runs[spill.run] + spill.first_byte;
        const auto weights = hn::LoadU(d, spill.weights.data());
        ASSAY_UNROLLED
        for (int r = 0; r < kRows; ++r) {
          Sum word;
          std::memcpy(&word, rows[r] + at, kWordBytes);
          sums[r] = Product::Add(sums[r], hn::Set(d, word), weights);
        }
      }
    });
  }

  HWY_INLINE void Store(const SumStore& store, const SumPlace& place) {
    if constexpr (std::is_same_v<Sum, int32_t>) {
      if (store.requantization != nullptr) {
        ASSAY_UNROLLED
        for (int r = 0; r < kRows; ++r)
          sums_[kVectors - 1][r] = Widened(last_[r]);
        return StoreRequantized(store, place, sums_);
      }
    }
    ASSAY_UNROLLED
    for (int v = 0; v < kVectors - 1; ++v)
      StoreColumn<D>(store, place, v * kLanes, Whole(), sums_[v]);
    StoreLastColumn<Last>(store, place, kLastColumn, last_);
  }

 private:
  using D = hn::ScalableTag<Sum>;
  using Last = std::conditional_t<kEndsInHalf, hn::Half<D>, D>;
  static constexpr int64_t kLastColumn = (kVectors - 1) * kLanes;

  template <class Step>
  HWY_INLINE void ForEachColumn(const Step& step) {
    ASSAY_UNROLLED
    for (int v = 0; v < kVectors - 1; ++v) step(D(), sums_[v], v * kLanes);
    step(Last(), last_, kLastColumn);
  }

  static HWY_INLINE hn::Vec<D> Widened(hn::Vec<Last> v) {
    if constexpr (kEndsInHalf) {
      return hn::ZeroExtendVector(D(), v);
    } else {
      return v;
    }
  }

  // `last_` stands in for the last of `sums_`.
  hn::Vec<D> sums_[kVectors][kRows];
  hn::Vec<Last> last_[kRows];
};

// Walks through a task's `upcoming`, a step for each word that a tile
// multiplies.
struct Lookahead {
  HWY_INLINE void Step() {
    ASSAY_UNROLLED
    for (int i = 0; i < 2; ++i) {
      __builtin_prefetch(reinterpret_cast<const void*>(addresses[i]), /*rw=*/0,
                         /*locality=*/2);
      addresses[i] += pace;
    }
  }

  uintptr_t addresses[2];
  int64_t pace;
};

// Narrower tiles have no loads to spare.
constexpr bool LooksAhead(int vectors, bool ends_in_half) {
  return vectors > 1 && !ends_in_half;
}

template <int kRows, int kVectors>
HWY_INLINE void PrefetchFloats(const float* from, int64_t stride) {
  ASSAY_UNROLLED
  for (int r = 0; r < kRows; ++r) {
    ASSAY_UNROLLED
    for (int64_t i = 0; i < kVectors * kLanes; i += kCacheLine / kWordBytes)
      __builtin_prefetch(from + r * stride + i);
  }
}

// The microkernel: the sums stay in registers throughout.
template <class Product, int kRows, int kVectors, bool kEndsInHalf>
HWY_INLINE void MultiplyTile(const GemmTask& task, int64_t first_row,
                             Lookahead& lookahead) {
  using Sum = typename Product::Sum;
  const SumStore& store = task.store;
  if (std::is_same_v<Sum, float> && store.residual != nullptr) {
    PrefetchFloats<kRows, kVectors>(
        store.residual + first_row * store.residual_stride,
        store.residual_stride);
  }
  // Narrower tiles write in order, which the processor foresees.
  if constexpr (std::is_same_v<Sum, float> && kVectors == kMaxVectors) {
    PrefetchFloats<kRows, kVectors>(
        static_cast<float*>(store.output) + first_row * store.stride,
        store.stride);
  }
  const std::byte* rows[kRows];
  ASSAY_UNROLLED
  for (int r = 0; r < kRows; ++r)
    rows[r] = task.input + task.rows[first_row + r];
  Tile<Product, kRows, kVectors, kEndsInHalf> tile(
      static_cast<const Sum*>(task.biases));
  const Sum* weights = static_cast<const Sum*>(task.weights);
  const int64_t* run = task.runs.data();
  do {
    int64_t at = *run;
    const int64_t end = at + task.run_words * kWordBytes;
    HWY_UNROLL(1)
    do {
      // Or the compiler makes a second set of pointers to the rows, and runs
      // out of registers.
      asm("" : "+r"(at));
      tile.Add(rows, at, weights);
      weights += task.weights_stride;
      if constexpr (LooksAhead(kVectors, kEndsInHalf)) lookahead.Step();
    } while ((at += kWordBytes) != end);
  } while (++run != task.runs.data() + task.runs.size());
  if constexpr (std::is_same_v<Product, SpillingQuadProduct>)
    tile.AddSpills(rows, task);
  tile.Store(store, {.row = first_row, .rows = kRows, .columns = task.columns});
}

// As many rows as leave registers for the weights and the rows' addresses.
constexpr int RowsFor(int vectors) {
  if (HWY_TARGET == HWY_EMU128) return 2;
  return vectors == kMaxVectors ? 6 : 8;
}

// The rows from `row` up to `end`. `task` is a copy, which stores cannot alias.
template <class Product, int kVectors, bool kEndsInHalf, int kRows>
HWY_NOINLINE void MultiplyTiles(const GemmTask& shared_task, int64_t row,
                                int64_t end, Lookahead& shared_lookahead) {
  const GemmTask task = shared_task;
  Lookahead lookahead = shared_lookahead;
  for (; row < end; row += kRows)
    MultiplyTile<Product, kRows, kVectors, kEndsInHalf>(task, row, lookahead);
  shared_lookahead = lookahead;
}

// Leftover rows go to ever smaller tiles.
template <class Product, int kVectors, bool kEndsInHalf,
          int kRows = RowsFor(kVectors)>
HWY_INLINE void MultiplyRows(const GemmTask& task, int64_t row,
                             Lookahead lookahead) {
  const int64_t rows = std::ssize(task.rows);
  int64_t end = rows - (rows - row) % kRows;
  // With fewer than eight sums, each product waits for the one before it. So
  // the last rows go in fives and fours.
  if constexpr (HWY_TARGET == HWY_AVX2 && kRows == 6 &&
                std::is_same_v<Product, FloatProduct>) {
    constexpr int64_t kLastRows[] = {0, 13, 8, 9, 4, 5};
    if (rows >= kLastRows[rows % kRows]) end = rows - kLastRows[rows % kRows];
    if ((rows - end) % 4 == 1 && rows - end > 1) {
      MultiplyTiles<Product, kVectors, kEndsInHalf, 5>(task, 0, 5, lookahead);
      row = 5;
      end += 5;
    }
  }
  if (row < end) {
    MultiplyTiles<Product, kVectors, kEndsInHalf, kRows>(task, row, end,
                                                         lookahead);
  }
  if constexpr (kRows > 1) {
    if (end < rows) {
      MultiplyRows<Product, kVectors, kEndsInHalf, std::bit_floor(kRows - 1U)>(
          task, end, lookahead);
    }
  }
}

Lookahead LookaheadOf(const GemmTask& task, int rows_in_tile) {
  const int64_t tiles = hwy::DivCeil(std::ssize(task.rows), rows_in_tile);
  const auto& [first, second] = task.upcoming;
  const auto address = [](const void* data) {
    return reinterpret_cast<uintptr_t>(data);
  };
  // A single tile reads its weights as fast as they come.
  if (first.empty() || tiles < 2)
    return {{address(task.weights), address(task.weights)}};
  const int64_t pace = hwy::DivCeil(
      std::ssize(first), tiles * std::ssize(task.runs) * task.run_words);
  return {{address(first.data()), address(second.data())},
          HWY_MIN(pace, kCacheLine)};
}

// Only the narrowest panels end in half a vector, where it saves the most.
int64_t Width(int64_t columns) {
  return hwy::RoundUpTo(
      columns, kHasHalves && columns < 2 * kLanes ? kLanes / 2 : kLanes);
}

template <class Product, int kVectors = kMaxVectors>
void MultiplyPanel(const GemmTask& task) {
  if constexpr (kVectors > 1) {
    if (task.columns <= (kVectors - 1) * kLanes) {
      return MultiplyPanel<Product, kVectors - 1>(task);
    }
  }
  if constexpr (kHasHalves && kVectors <= 2) {
    if (Width(task.columns) < kVectors * kLanes) {
      return MultiplyRows<Product, kVectors, true>(task, 0, {});
    }
  }
  MultiplyRows<Product, kVectors, false>(
      task, 0,
      LooksAhead(kVectors, false) ? LookaheadOf(task, RowsFor(kVectors))
                                  : Lookahead());
}

int64_t MaxColumns() { return kMaxVectors * kLanes; }

template <class Product, size_t... kIndex>
void MultiplyOneRow(const RowTasks& tasks,
                    std::index_sequence<kIndex...> /*indices*/) {
  using Sum = typename Product::Sum;
  using Row = Tile<Product, 1, kMaxVectors, false>;
  const std::byte* const rows[][1] = {
      {tasks[kIndex].input + tasks[kIndex].rows[0]}...};
  const Sum* const weights[] = {
      static_cast<const Sum*>(tasks[kIndex].weights)...};
  Row tiles[] = {Row(static_cast<const Sum*>(tasks[kIndex].biases))...};
  const int64_t run_bytes = tasks[0].run_words * kWordBytes;
  const int64_t stride = tasks[0].weights_stride;
  int64_t offset = 0;
  for (const int64_t run : tasks[0].runs) {
    HWY_UNROLL(1)
    for (int64_t at = run; at < run + run_bytes;
         at += kWordBytes, offset += stride) {
      (tiles[kIndex].Add(rows[kIndex], at, weights[kIndex] + offset), ...);
    }
  }
  if constexpr (std::is_same_v<Product, SpillingQuadProduct>)
    (tiles[kIndex].AddSpills(rows[kIndex], tasks[kIndex]), ...);
  (tiles[kIndex].Store(tasks[kIndex].store,
                       {.rows = 1, .columns = MaxColumns()}),
   ...);
}

// Also takes the quads of AVX2, unlike WithProduct().
template <class Use>
HWY_INLINE void WithGemmProduct(Target target, Word word, const Use& use) {
#if HWY_TARGET == HWY_AVX2
  if (word == Word::kQuad) return use(SpillingQuadProduct());
#endif
  WithProduct(target, word, use);
}

void Multiply(Target target, Word word, const GemmTask& task) {
  WithGemmProduct(target, word, [&](auto product) HWY_ATTR {
    MultiplyPanel<decltype(product)>(task);
  });
}

void MultiplySideBySide(Target target, Word word, const RowTasks& tasks) {
  WithGemmProduct(target, word, [&](auto product) HWY_ATTR {
    MultiplyOneRow<decltype(product)>(
        tasks, std::make_index_sequence<std::tuple_size_v<RowTasks>>());
  });
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

int64_t MaxPanelColumns(Target target) {
  return ASSAY_FOR_TARGET(target, MaxColumns)();
}

int64_t PanelWidth(Target target, int64_t columns) {
  return ASSAY_FOR_TARGET(target, Width)(columns);
}

void Gemm(Target target, Word word, const GemmTask& task) {
  ASSAY_FOR_TARGET(target, Multiply)(target, word, task);
}

void GemmsOfOneRow(Target target, Word word, const RowTasks& tasks) {
  ASSAY_FOR_TARGET(target, MultiplySideBySide)(target, word, tasks);
}

}  // namespace assay::cpu
#endif
