#include "validator/ir/attributes/resample.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "backends/reference/resample_taps.h"
#include "backends/reference/store_number.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"

namespace assay::reference {
namespace {

// Changes the extent of one axis.
struct Pass {
  const TensorView& from;
  const TensorView& to;
  int axis;
  const AxisTaps& taps;
  float outside_value;

  // The length of a run: the elements behind the axis.
  int64_t Run() const { return Product(std::span(to.dims).subspan(axis + 1)); }
  int64_t Blocks() const { return Product(std::span(to.dims).first(axis)); }
};

void CopyNearest(const Pass& pass) {
  const int64_t run = pass.Run();
  int64_t target = 0;
  for (int64_t block = 0, blocks = pass.Blocks(); block < blocks; ++block) {
    const int64_t first = block * pass.from.dims[pass.axis];
    for (int64_t i = 0; i < pass.to.dims[pass.axis]; ++i, target += run) {
      if (const auto taps = pass.taps[i]; !taps.empty()) {
        CopyRun(pass.from, (first + taps[0].index) * run, pass.to, target, run);
        continue;
      }
      for (int64_t k = 0; k < run; ++k)
        StoreNumber(pass.to, target + k, pass.outside_value);
    }
  }
}

template <typename T>
void Interpolate(const Pass& pass) {
  const int64_t run = pass.Run();
  const T* source = pass.from.as<const T>();
  T* target = pass.to.as<T>();
  for (int64_t block = 0, blocks = pass.Blocks(); block < blocks; ++block) {
    for (int64_t i = 0; i < pass.to.dims[pass.axis]; ++i, target += run) {
      std::fill_n(target, run, pass.taps[i].empty() ? pass.outside_value : 0);
      for (const Tap& tap : pass.taps[i]) {
        const auto weight = static_cast<T>(tap.weight);
        for (int64_t k = 0; k < run; ++k)
          target[k] += weight * source[tap.index * run + k];
      }
    }
    source += pass.from.dims[pass.axis] * run;
  }
}

// Works axis by axis, in the type that the filter needs.
class Resampler {
 public:
  explicit Resampler(KernelContext& context)
      : context_(context),
        options_(context.attrs<ResampleAttributes>()),
        current_(context.input(resample::kInput)) {}

  absl::Status Run() {
    const TensorView& output = context_.output();
    const std::vector<ResampledAxis> axes = ResampledAxes(context_);
    if (axes.empty()) {
      CopyRun(current_, 0, output, 0, output.count());
      return absl::OkStatus();
    }
    const bool widens = options_.filter != ResampleAttributes::kNearest &&
                        !kFloatTypes.contains(output.dtype);
    if (widens) RETURN_IF_ERROR(WidenIntegers());
    for (const ResampledAxis& axis : axes)
      RETURN_IF_ERROR(Resample(axis, !widens && &axis == &axes.back()));
    if (widens) NarrowIntegers();
    return absl::OkStatus();
  }

 private:
  // Gives `view` memory, which lasts until the second call after this one.
  absl::Status Allocate(TensorView& view) {
    std::swap(older_, newer_);
    newer_ = std::vector<std::byte>();
    RETURN_IF_ERROR(
        ChargeTemporary(context_, older_.size() + view.byte_size()));
    newer_.resize(view.byte_size());
    view.data = newer_.data();
    return absl::OkStatus();
  }

  absl::Status WidenIntegers() {
    current_.dtype = DataType::kFloat64;
    RETURN_IF_ERROR(Allocate(current_));
    MapElements<double>(context_.input(resample::kInput), current_,
                        [](double value) { return value; });
    return absl::OkStatus();
  }

  // ONNX Runtime rounds only with antialiasing, and otherwise truncates.
  void NarrowIntegers() {
    const auto values = current_.elements<const double>();
    for (size_t i = 0; i < values.size(); ++i) {
      // A weighted mean of equal integers may fall just short of them.
      const double nearest = std::round(values[i]);
      const bool rounds =
          options_.antialias || std::abs(values[i] - nearest) < 1e-6;
      StoreNumber(context_.output(), i, rounds ? nearest : values[i]);
    }
  }

  absl::Status Resample(const ResampledAxis& axis, bool into_output) {
    TensorView next = into_output ? context_.output() : current_;
    next.dims[axis.axis] = axis.to;
    if (!into_output) RETURN_IF_ERROR(Allocate(next));
    RETURN_IF_ERROR(ChargeTemporary(
        context_,
        older_.size() + newer_.size() + AxisTaps::Bytes(options_, axis)));
    const AxisTaps taps(options_, axis);
    const Pass pass = {current_, next, axis.axis, taps, options_.outside_value};
    if (options_.filter == ResampleAttributes::kNearest) {
      CopyNearest(pass);
    } else if (next.dtype == DataType::kFloat32) {
      Interpolate<float>(pass);
    } else {
      Interpolate<double>(pass);
    }
    current_ = next;
    return context_.CheckRunning();
  }

  KernelContext& context_;
  const ResampleAttributes& options_;
  TensorView current_;
  std::vector<std::byte> older_;
  std::vector<std::byte> newer_;
};

absl::Status RunResample(KernelContext& context) {
  return Resampler(context).Run();
}

absl::Status SupportsResample(const NodeView& node) {
  const auto& options = node.attrs<ResampleAttributes>();
  const DataType type = node.output().dtype;
  const bool only_copies = options.filter == ResampleAttributes::kNearest &&
                           options.mapping != ResampleAttributes::kCrop;
  if (only_copies || (kFloatTypes | kIntegerTypes).contains(type))
    return absl::OkStatus();
  return Decline("it does not interpolate or crop %s", TypeName(type));
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kResample, HalvesWidened<RunResample>, SupportsResample},
};

}  // namespace

std::span<const KernelEntry> ResampleKernels() { return kKernels; }

}  // namespace assay::reference
