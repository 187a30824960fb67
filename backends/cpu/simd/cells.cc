#include "backends/cpu/simd/cells.h"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/cells.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/functions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

using V = FloatVector;

// One vector of a sample's units.
template <class Access>
struct Units {
  HWY_INLINE V FromInput(int gate) const {
    return access.Load(Floats(), from_input + gate * count);
  }
  HWY_INLINE V FromState(int gate) const {
    return access.Load(Floats(), from_state + gate * count);
  }
  HWY_INLINE V Sum(int gate) const { return FromInput(gate) + FromState(gate); }
  HWY_INLINE V Load(const float* state) const {
    return access.Load(Floats(), state + offset);
  }
  HWY_INLINE void Store(V v, float* state) const {
    access.Store(v, Floats(), state + offset);
  }

  Access access;
  int64_t count;
  const float* from_input;
  const float* from_state;
  int64_t offset;
};

template <class Update>
HWY_INLINE void ForEachUnit(const CellStep step, int gates,
                            const Update& update) {
  for (int64_t sample = 0; sample < step.batch; ++sample) {
    ForEachVectorOnce(step.units, [&](auto access, int64_t i) ASSAY_INLINED {
      update(Units<decltype(access)>{
          access, step.units, step.from_input + sample * step.input_stride + i,
          step.from_state + sample * gates * step.units + i,
          sample * step.units + i});
    });
  }
}

void Plain(const CellStep& step) {
  ForEachUnit(step, 1, [&](auto units) ASSAY_INLINED {
    units.Store(units.Sum(0), step.hidden);
  });
}

void Lstm(const CellStep& step, float cell_bound) {
  enum Gate : uint8_t { kIn, kOut, kForget, kCandidate, kGates };
  ForEachUnit(step, kGates, [&](auto units) ASSAY_INLINED {
    const V cell = Limit(
        hn::MulAdd(Logistic(units.Sum(kForget)), units.Load(step.cell),
                   Logistic(units.Sum(kIn)) * Tanh(units.Sum(kCandidate))),
        All(-cell_bound), All(cell_bound));
    const V hidden = Logistic(units.Sum(kOut)) * Tanh(cell);
    units.Store(cell, step.cell);
    units.Store(hidden, step.hidden);
  });
}

enum GruGate : uint8_t { kUpdate, kReset, kCandidate, kGruGates };

void Reset(const CellStep& step) {
  ForEachUnit(step, kGruGates, [&](auto units) ASSAY_INLINED {
    units.Store(Logistic(units.Sum(kReset)) * units.Load(step.hidden),
                step.cell);
  });
}

void Gru(const CellStep& step, bool resets_product) {
  ForEachUnit(step, kGruGates, [&](auto units) ASSAY_INLINED {
    const V reset = resets_product ? Logistic(units.Sum(kReset)) : All(1);
    const V candidate = Tanh(hn::MulAdd(reset, units.FromState(kCandidate),
                                        units.FromInput(kCandidate)));
    units.Store(hn::MulAdd(Logistic(units.Sum(kUpdate)),
                           units.Load(step.hidden) - candidate, candidate),
                step.hidden);
  });
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void StepPlain(Target target, const CellStep& step) {
  ASSAY_FOR_TARGET(target, Plain)(step);
}

void StepLstm(Target target, const CellStep& step, float cell_bound) {
  ASSAY_FOR_TARGET(target, Lstm)(step, cell_bound);
}

void ResetState(Target target, const CellStep& step) {
  ASSAY_FOR_TARGET(target, Reset)(step);
}

void StepGru(Target target, const CellStep& step, bool resets_product) {
  ASSAY_FOR_TARGET(target, Gru)(step, resets_product);
}

}  // namespace assay::cpu
#endif
