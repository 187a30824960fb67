#include "backends/cpu/simd/moves.h"

#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/moves.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

// A call of memcpy() repays itself from here on.
constexpr int64_t kLongRun = 1024;

// Copies `bytes` in pieces, of which the last may overlap the one before it.
// Only the largest piece is repeated more than twice.
template <int64_t kPiece, bool kIsExact>
struct RunCopier {
  HWY_INLINE void operator()(const std::byte* from, std::byte* to,
                             int64_t bytes) const {
    if constexpr (kPiece == kLongRun) {
      std::memcpy(to, from, bytes);
    } else {
      std::memcpy(to, from, kPiece);
      if constexpr (kPiece == kMaxVectorBytes) {
        HWY_UNROLL(1)
        for (int64_t i = kPiece; i < bytes - kPiece; i += kPiece) {
          // Or the compiler makes a call of the loop.
          asm("" : "+r"(i));
          std::memcpy(to + i, from + i, kPiece);
        }
      }
      if constexpr (!kIsExact)
        std::memcpy(to + bytes - kPiece, from + bytes - kPiece, kPiece);
    }
  }
};

// Calls `use` with the RunCopier for runs of this length.
template <class Use>
HWY_INLINE auto WithRunCopier(int64_t bytes, const Use& use) {
  if (bytes == 1) return use(RunCopier<1, true>());
  if (bytes == 4) return use(RunCopier<4, true>());
  if (bytes < 4) return use(RunCopier<2, false>());
  if (bytes <= 8) return use(RunCopier<4, false>());
  if (bytes <= 16) return use(RunCopier<8, false>());
  if (bytes <= 32) return use(RunCopier<16, false>());
  if (bytes <= 64) return use(RunCopier<32, false>());
  if (bytes < kLongRun) return use(RunCopier<kMaxVectorBytes, false>());
  return use(RunCopier<kLongRun, true>());
}

template <class Copier>
void CopyRuns(const CopyGrid& grid, const std::byte* from, std::byte* to) {
  const auto [bytes, inner, outer] = grid;
  for (int64_t y = 0; y < outer.count; ++y) {
    HWY_UNROLL(2)
    for (int64_t x = 0; x < inner.count; ++x) {
      Copier()(from + y * outer.from_stride + x * inner.from_stride,
               to + y * outer.to_stride + x * inner.to_stride, bytes);
    }
  }
}

// The inner loop repeats one element of 1, 2, 4 or 8 bytes along a dense row.
void FillRows(const CopyGrid& grid, const std::byte* from, std::byte* to) {
  const auto [element_bytes, inner, outer] = grid;
  const uint64_t ones = UINT64_MAX / (UINT64_MAX >> (64 - 8 * element_bytes));
  for (int64_t y = 0; y < outer.count; ++y) {
    uint64_t element = 0;
    CopyShort<sizeof(element)>(from + y * outer.from_stride, &element,
                               element_bytes);
    const auto pattern = hn::BitCast(
        Bytes(), hn::Set(hn::ScalableTag<uint64_t>(), element * ones));
    auto* row = reinterpret_cast<uint8_t*>(to + y * outer.to_stride);
    ForEachVector<kLanesOf<Bytes>>(inner.count * element_bytes,
                                   [&](auto access, int64_t i) ASSAY_INLINED {
                                     access.Store(pattern, Bytes(), row + i);
                                   });
  }
}

// Four words from each of the rows 0, 4, 8 and so on, for as many as fit in D.
template <class D>
HWY_INLINE hn::Vec<D> LoadQuads(const std::byte* from, int64_t stride) {
  if constexpr (kLanesOf<D> == 4) {
    return hn::LoadU(D(), reinterpret_cast<const float*>(from));
  } else {
    return hn::Combine(
        D(), LoadQuads<hn::Half<D>>(from + kLanesOf<D> / 2 * stride, stride),
        LoadQuads<hn::Half<D>>(from, stride));
  }
}

// Four columns of as many rows as D has lanes.
template <class D>
HWY_INLINE void TransposeTile(const std::byte* from, int64_t from_stride,
                              std::byte* to, int64_t to_stride) {
  const D d;
  hn::Vec<D> rows[4];
  ASSAY_UNROLLED
  for (int r = 0; r < 4; ++r)
    rows[r] = LoadQuads<D>(from + r * from_stride, from_stride);
  const auto store = [&](int column, hn::Vec<D> even,
                         hn::Vec<D> odd) ASSAY_INLINED {
    hn::StoreU(hn::InterleaveLower(d, even, odd), d,
               reinterpret_cast<float*>(to + column * to_stride));
    hn::StoreU(hn::InterleaveUpper(d, even, odd), d,
               reinterpret_cast<float*>(to + (column + 1) * to_stride));
  };
  store(0, hn::InterleaveLower(d, rows[0], rows[2]),
        hn::InterleaveLower(d, rows[1], rows[3]));
  store(2, hn::InterleaveUpper(d, rows[0], rows[2]),
        hn::InterleaveUpper(d, rows[1], rows[3]));
}

// Words that are dense along the outer loop in the source, and along the inner
// one in the target. Tiles at the edges overlap their neighbours.
template <class D = Floats>
void TransposeWords(const CopyGrid& grid, const std::byte* from,
                    std::byte* to) {
  // Uses all of a cache line of the source while it is there.
  constexpr int64_t kBand = 16;
  const auto [bytes, inner, outer] = grid;
  if (outer.count < 4) return CopyRuns<RunCopier<4, true>>(grid, from, to);
  if constexpr (kLanesOf<D> > 4) {
    if (inner.count < kLanesOf<D>)
      return TransposeWords<hn::Half<D>>(grid, from, to);
  }
  for (int64_t band = 0; band < outer.count; band += kBand) {
    for (int64_t i = 0; i < inner.count; i += kLanesOf<D>) {
      const int64_t x = HWY_MIN(i, inner.count - kLanesOf<D>);
      HWY_UNROLL(1)
      for (int64_t j = band; j < HWY_MIN(band + kBand, outer.count); j += 4) {
        const int64_t y = HWY_MIN(j, outer.count - 4);
        TransposeTile<D>(from + x * inner.from_stride + y * bytes,
                         inner.from_stride,
                         to + y * outer.to_stride + x * bytes, outer.to_stride);
      }
    }
  }
}

// Eight columns of sixteen rows. Each round of interleaving moves one bit of an
// element's index from its row to its column.
HWY_INLINE void TransposeByteTile(const uint8_t* from, int64_t from_stride,
                                  uint8_t* to, int64_t to_stride) {
  const hn::Full128<uint8_t> d;
  const auto load = [&](int row) ASSAY_INLINED {
    return hn::ZeroExtendVector(
        d, hn::LoadU(hn::Full64<uint8_t>(), from + row * from_stride));
  };
  std::array<hn::Vec<decltype(d)>, 8> rows;
  ASSAY_UNROLLED
  for (int r = 0; r < 8; ++r)
    rows[r] = hn::InterleaveLower(d, load(r), load(r + 8));
  ASSAY_UNROLLED
  for (int round = 0; round < 3; ++round) {
    const auto before = rows;
    ASSAY_UNROLLED
    for (int r = 0; r < 4; ++r) {
      rows[2 * r] = hn::InterleaveLower(d, before[r], before[r + 4]);
      rows[2 * r + 1] = hn::InterleaveUpper(d, before[r], before[r + 4]);
    }
  }
  ASSAY_UNROLLED
  for (int r = 0; r < 8; ++r) hn::StoreU(rows[r], d, to + r * to_stride);
}

// As TransposeWords().
void TransposeBytes(const CopyGrid& grid, const std::byte* from,
                    std::byte* to) {
  constexpr int64_t kBand = 64;
  const auto [bytes, inner, outer] = grid;
  if (outer.count < 8) return CopyRuns<RunCopier<1, true>>(grid, from, to);
  for (int64_t band = 0; band < outer.count; band += kBand) {
    for (int64_t i = 0; i < inner.count; i += 16) {
      const int64_t x = HWY_MIN(i, inner.count - 16);
      HWY_UNROLL(1)
      for (int64_t j = band; j < HWY_MIN(band + kBand, outer.count); j += 8) {
        const int64_t y = HWY_MIN(j, outer.count - 8);
        TransposeByteTile(
            reinterpret_cast<const uint8_t*>(from) + x * inner.from_stride + y,
            inner.from_stride,
            reinterpret_cast<uint8_t*>(to) + y * outer.to_stride + x,
            outer.to_stride);
      }
    }
  }
}

GridCopier Choose(const CopyGrid& grid) {
  const auto& [bytes, inner, outer] = grid;
  if (inner.to_stride == bytes && inner.count >= 4) {
    if (inner.from_stride == 0 && 8 % bytes == 0) return FillRows;
    if (bytes == 4 && outer.from_stride == bytes) return TransposeWords<>;
    if (kIsX86 && bytes == 1 && outer.from_stride == bytes && inner.count >= 16)
      return TransposeBytes;
  }
  return WithRunCopier(bytes, [](auto copier) HWY_ATTR -> GridCopier {
    return CopyRuns<decltype(copier)>;
  });
}

void CopyAtPositions(const IndexedRuns& runs, const std::byte* from,
                     std::byte* to) {
  const IndexedRuns own = runs;
  WithRunCopier(own.run_bytes, [=](auto copy) HWY_ATTR {
    int64_t next = 0;
    for (int64_t row = 0; row < own.rows; ++row) {
      HWY_UNROLL(1)
      for (const int32_t position : own.positions) {
        const int64_t at = row * own.row_bytes + position * own.run_bytes;
        copy(from + (own.scatters ? next : at), to + (own.scatters ? at : next),
             own.run_bytes);
        next += own.run_bytes;
      }
    }
  });
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

GridCopier ChooseCopier(Target target, const CopyGrid& grid) {
  return ASSAY_FOR_TARGET(target, Choose)(grid);
}

void CopyIndexed(Target target, const IndexedRuns& runs, const std::byte* from,
                 std::byte* to) {
  ASSAY_FOR_TARGET(target, CopyAtPositions)(runs, from, to);
}

}  // namespace assay::cpu
#endif
