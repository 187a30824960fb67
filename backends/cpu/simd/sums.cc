#include "backends/cpu/simd/sums.h"

#include <cmath>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/sums.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

// Folds `count` vectors of D that lie `stride` elements apart. Several chains
// hide the latency of each, and blocks keep a long sum precise.
template <class D, class Load, class Join>
HWY_INLINE hn::Vec<D> FoldVectors(hn::Vec<D> start, int64_t count,
                                  int64_t stride, const Load& load,
                                  const Join& join) {
  constexpr int64_t kBlock = 512;
  hn::Vec<D> total = start;
  for (int64_t i = 0; i < count;) {
    const int64_t end = HWY_MIN(count, i + kBlock);
    hn::Vec<D> chains[] = {start, start, start, start};
    for (; i + 4 <= end; i += 4) {
      ASSAY_UNROLLED
      for (int c = 0; c < 4; ++c)
        chains[c] = join(chains[c], load((i + c) * stride));
    }
    HWY_UNROLL(1)
    for (; i < end; ++i) chains[0] = join(chains[0], load(i * stride));
    total = join(total,
                 join(join(chains[0], chains[1]), join(chains[2], chains[3])));
  }
  return total;
}

template <class D, class Join>
HWY_INLINE hn::TFromD<D> FoldLanes(hn::Vec<D> v, const Join& join) {
  if constexpr (kLanesOf<D> == 1) {
    return hn::GetLane(v);
  } else {
    const hn::Half<D> half;
    return FoldLanes<hn::Half<D>>(
        join(hn::LowerHalf(half, v), hn::UpperHalf(half, v)), join);
  }
}

// `load(access, d, i)` gives a vector of d. Joining `start` changes nothing.
template <class D, class Load, class Join>
HWY_INLINE void FoldBlock(LineBlock lines, hn::TFromD<D> start,
                          const Load& load, const Join& join,
                          hn::TFromD<D>* output) {
  constexpr int64_t kShortLine = 4;
  const D d;
  const hn::CappedTag<hn::TFromD<D>, 1> one;
  const auto [outer, length, inner] = lines;
  for (int64_t block = 0; block < outer; ++block) {
    const int64_t first = block * length * inner;
    if (inner > 1) {
      ForEachVector(inner, [&](auto access, int64_t i) ASSAY_INLINED {
        const auto at = [&](int64_t row) ASSAY_INLINED {
          return load(access, d, first + row + i);
        };
        access.Store(FoldVectors<D>(hn::Set(d, start), length, inner, at, join),
                     d, output + block * inner + i);
      });
    } else if (length <= kShortLine) {
      auto result = hn::Set(one, start);
      for (int64_t i = 0; i < length; ++i)
        result = join(result, load(Whole(), one, first + i));
      output[block] = hn::GetLane(result);
    } else {
      const auto at = [&](int64_t i)
                          ASSAY_INLINED { return load(Whole(), d, first + i); };
      auto result =
          FoldVectors<D>(hn::Set(d, start), length / kLanes, kLanes, at, join);
      if (const Part rest = {length % kLanes}; rest.count > 0)
        result =
            join(result, rest.Or(load(rest, d, first + length - rest.count),
                                 hn::Set(d, start)));
      output[block] = FoldLanes<D>(result, join);
    }
  }
}

void FoldFloats(Fold fold, float start, LineBlock lines, const float* input,
                float* output) {
  const auto run = [&](auto term, auto join) HWY_ATTR {
    const auto load = [=](auto access, auto d, int64_t i) ASSAY_INLINED {
      return term(access.Load(d, input + i));
    };
    FoldBlock<Floats>(lines, start, load, join, output);
  };
  const auto same = [](auto x) ASSAY_INLINED { return x; };
  const auto add = [](auto a, auto b) ASSAY_INLINED { return a + b; };
  switch (fold) {
    case Fold::kSum:
      return run(same, add);
    case Fold::kSumOfSquares:
      return run([](auto x) ASSAY_INLINED { return x * x; }, add);
    case Fold::kMax:
      return run(same,
                 [](auto a, auto b) ASSAY_INLINED { return Greater(a, b); });
    case Fold::kMin:
      return run(same,
                 [](auto a, auto b) ASSAY_INLINED { return Lesser(a, b); });
  }
}

void SumBytes(ByteEncoding encoding, const uint8_t* input, int64_t rows,
              int64_t width, int32_t* sums) {
  const auto load = [=](auto access, auto d, int64_t i) ASSAY_INLINED {
    const hn::Rebind<uint8_t, decltype(d)> bytes;
    return hn::PromoteTo(d, hn::Xor(access.Load(bytes, input + i),
                                    hn::Set(bytes, encoding.flip))) -
           hn::Set(d, encoding.zero_point);
  };
  FoldBlock<Ints>(
      {1, rows, width}, 0, load,
      [](auto a, auto b) ASSAY_INLINED { return a + b; }, sums);
}

// The best so far of each lane's elements, which are negated to find the least.
struct Leaders {
  HWY_INLINE void Challenge(FloatVector challengers, int64_t position) {
    const auto wins = challengers > values;
    values = hn::IfThenElse(wins, challengers, values);
    positions = hn::IfThenElse(hn::RebindMask(Ints(), wins),
                               hn::Set(Ints(), static_cast<int32_t>(position)),
                               positions);
  }

  FloatVector values;
  IntVector positions;
};

int32_t FindInRow(float sign, const float* row, int64_t length) {
  const Floats d;
  if (std::isnan(*row)) return 0;
  const FloatVector first = hn::Set(d, sign * *row);
  const IntVector lanes = hn::Iota(Ints(), 0);
  Leaders leaders = {first, hn::Neg(lanes)};
  ForEachVectorOnce(length, [&](auto access, int64_t i) ASSAY_INLINED {
    leaders.Challenge(
        access.Or(access.Load(d, row + i) * hn::Set(d, sign), first), i);
  });
  const auto is_best = hn::RebindMask(
      Ints(), leaders.values == hn::MaxOfLanes(d, leaders.values));
  return hn::GetLane(
      hn::MinOfLanes(Ints(), hn::IfThenElse(is_best, leaders.positions + lanes,
                                            hn::Set(Ints(), INT32_MAX))));
}

void FindPositions(bool largest, LineBlock lines, const float* input,
                   int32_t* positions) {
  const Floats d;
  const float sign = largest ? 1 : -1;
  const auto [outer, length, inner] = lines;
  for (int64_t block = 0; block < outer;
       ++block, input += length * inner, positions += inner) {
    if (inner == 1) {
      *positions = FindInRow(sign, input, length);
      continue;
    }
    ForEachVector(inner, [&](auto access, int64_t i) ASSAY_INLINED {
      Leaders leaders = {access.Load(d, input + i) * hn::Set(d, sign),
                         hn::Zero(Ints())};
      for (int64_t row = 1; row < length; ++row)
        leaders.Challenge(
            access.Load(d, input + row * inner + i) * hn::Set(d, sign), row);
      access.Store(leaders.positions, Ints(), positions + i);
    });
  }
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void FoldLines(Target target, Fold fold, float start, LineBlock lines,
               const float* input, float* output) {
  ASSAY_FOR_TARGET(target, FoldFloats)(fold, start, lines, input, output);
}

void FindExtremes(Target target, bool largest, LineBlock lines,
                  const float* input, int32_t* positions) {
  ASSAY_FOR_TARGET(target, FindPositions)(largest, lines, input, positions);
}

void SumByteRows(Target target, ByteEncoding encoding, const uint8_t* input,
                 int64_t rows, int64_t width, int32_t* sums) {
  ASSAY_FOR_TARGET(target, SumBytes)(encoding, input, rows, width, sums);
}

}  // namespace assay::cpu
#endif
