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

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void CopyRows(Target target, Word word, ByteEncoding encoding,
              const RowCopy& copy) {
  ASSAY_FOR_TARGET(target, Copy)(word, encoding, copy);
}

}  // namespace assay::cpu
#endif
