#include "backends/cpu/simd/copy_rows.h"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/copy_rows.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

struct KeepFloats {
  using From = float;
  using To = float;
  template <class D, class V>
  HWY_INLINE V operator()(D /*d*/, V v) const {
    return v;
  }
};

struct FlipBytes {
  using From = uint8_t;
  using To = uint8_t;
  ByteEncoding encoding;
  template <class D, class V>
  HWY_INLINE V operator()(D d, V v) const {
    return hn::Xor(v, hn::Set(d, encoding.flip));
  }
};

struct WidenBytes {
  using From = uint8_t;
  using To = int16_t;
  ByteEncoding encoding;
  template <class D, class V>
  HWY_INLINE hn::Vec<D> operator()(D d, V v) const {
    return hn::Sub(hn::Xor(hn::PromoteTo(d, v), hn::Set(d, encoding.flip)),
                   hn::Set(d, encoding.zero_point));
  }
};

// Rows are often one pixel of a few channels, so this takes the widest vector
// that fits in a row, and lets the last one overlap.
template <class Convert, class D = hn::ScalableTag<typename Convert::To>>
void ConvertRows(const RowCopy copy, const Convert convert) {
  using From = typename Convert::From;
  if constexpr (kLanesOf<D> > 1) {
    if (copy.width < kLanesOf<D>) {
      return ConvertRows<Convert, hn::Half<D>>(copy, convert);
    }
  }
  const D d;
  const hn::Rebind<From, D> source;
  const int64_t last = copy.width - kLanesOf<D>;
  for (int64_t y = 0; y < copy.outer.count; ++y) {
    for (int64_t x = 0; x < copy.inner.count; ++x) {
      const auto* from = reinterpret_cast<const From*>(
          copy.from + y * copy.outer.from_stride + x * copy.inner.from_stride);
      auto* to = reinterpret_cast<hn::TFromD<D>*>(
          copy.to + y * copy.outer.to_stride + x * copy.inner.to_stride);
      HWY_UNROLL(1)
      for (int64_t i = 0; i < last; i += kLanesOf<D>) {
        hn::StoreU(convert(d, hn::LoadU(source, from + i)), d, to + i);
      }
      hn::StoreU(convert(d, hn::LoadU(source, from + last)), d, to + last);
    }
  }
}

template <class Convert>
void JoinAndConvertRows(RowCopy copy, Convert convert) {
  if (copy.inner.from_stride == copy.width * sizeof(typename Convert::From) &&
      copy.inner.to_stride == copy.width * sizeof(typename Convert::To)) {
    copy.width *= copy.inner.count;
    copy.inner = {};
  }
  ConvertRows(copy, convert);
}

void Copy(Word word, ByteEncoding encoding, const RowCopy& copy) {
  switch (word) {
    case Word::kFloat:
      return JoinAndConvertRows(copy, KeepFloats());
    case Word::kPair:
      return JoinAndConvertRows(copy, WidenBytes{encoding});
    case Word::kQuad:
      return JoinAndConvertRows(copy, FlipBytes{encoding});
  }
}

// Interleaving works within 128-bit blocks. This deals the 32-bit lanes of `v`
// out to the blocks, kGroup at a time, so that the results come in order.
template <int kGroup, class V>
HWY_INLINE V DealToBlocks(V v) {
  constexpr int kBlocks = kLanes / 4;
  static constexpr auto kOrder = [] {
    std::array<int32_t, kLanes> order;
    for (int i = 0; i < kLanes; ++i) {
      order[i] = (i % 4 / kGroup * kBlocks + i / 4) * kGroup + i % kGroup;
    }
    return order;
  }();
  return hn::BitCast(
      hn::DFromV<V>(),
      hn::TableLookupLanes(hn::BitCast(Ints(), v),
                           hn::SetTableIndices(Ints(), kOrder.data())));
}

// Stores the lanes of `a` and `b` in turns, as two vectors.
HWY_INLINE void StoreInTurns(hn::Vec<Shorts> a, hn::Vec<Shorts> b,
                             int32_t* to) {
  const Shorts d;
  hn::StoreU(hn::BitCast(Ints(), hn::InterleaveLower(d, a, b)), Ints(), to);
  hn::StoreU(hn::BitCast(Ints(), hn::InterleaveUpper(d, a, b)), Ints(),
             to + kLanes);
}

// Each of these stacks kWidth columns. `load(d, row)` gives their flipped
// bytes.

struct StackPairs {
  static constexpr int64_t kWidth = kLanesOf<Shorts>;
  template <class Load>
  static HWY_INLINE void Step(const Load& load, ByteEncoding encoding,
                              int32_t* to) {
    const Shorts d;
    const auto widen = [&](int row) ASSAY_INLINED {
      return DealToBlocks<2>(hn::PromoteTo(d, load(hn::Half<Bytes>(), row)) -
                             hn::Set(d, encoding.zero_point));
    };
    StoreInTurns(widen(0), widen(1), to);
  }
};

#if HWY_TARGET == HWY_AVX3
struct StackQuads {
  static constexpr int64_t kWidth = kLanesOf<Bytes>;
  template <class Load>
  static HWY_INLINE void Step(const Load& load, ByteEncoding /*encoding*/,
                              int32_t* to) {
    const Bytes d;
    hn::Vec<Bytes> rows[4];
    ASSAY_UNROLLED
    for (int row = 0; row < 4; ++row) rows[row] = DealToBlocks<1>(load(d, row));
    StoreInTurns(
        hn::BitCast(Shorts(), hn::InterleaveLower(d, rows[0], rows[1])),
        hn::BitCast(Shorts(), hn::InterleaveLower(d, rows[2], rows[3])), to);
    StoreInTurns(
        hn::BitCast(Shorts(), hn::InterleaveUpper(d, rows[0], rows[1])),
        hn::BitCast(Shorts(), hn::InterleaveUpper(d, rows[2], rows[3])),
        to + 2 * kLanes);
  }
};
#endif

template <class Stacker>
void StackRuns(const ByteEncoding encoding, const RowStack stack, int32_t* to) {
  for (int64_t run = 0; run < stack.count; ++run, to += stack.width) {
    const auto step = [&](auto access, int64_t i) ASSAY_INLINED {
      const auto load = [&](auto d, int row) ASSAY_INLINED {
        const auto* from = reinterpret_cast<const uint8_t*>(stack.rows[row]);
        if (from == nullptr) return hn::Set(d, encoding.zero_point);
        return hn::Xor(access.Load(d, from + run * stack.stride + i),
                       hn::Set(d, encoding.flip));
      };
      Stacker::Step(load, encoding, to + i);
    };
    ForEachVector<Stacker::kWidth>(stack.width, step);
  }
}

void Stack([[maybe_unused]] Word word, ByteEncoding encoding,
           const RowStack& stack, int32_t* to) {
#if HWY_TARGET == HWY_AVX3
  if (word == Word::kQuad) return StackRuns<StackQuads>(encoding, stack, to);
#endif
  StackRuns<StackPairs>(encoding, stack, to);
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void CopyRows(Target target, Word word, ByteEncoding encoding,
              const RowCopy& copy) {
  ASSAY_FOR_TARGET(target, Copy)(word, encoding, copy);
}

void StackRows(Target target, Word word, ByteEncoding encoding,
               const RowStack& stack, std::byte* to) {
  ASSAY_FOR_TARGET(target, Stack)(word, encoding, stack,
                                  reinterpret_cast<int32_t*>(to));
}

}  // namespace assay::cpu
#endif
