#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "backends/cpu/families.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/regions.h"
#include "backends/reference/temporary_memory.h"
#include "validator/ir/attributes/sampling.h"

namespace assay::cpu {
namespace {

// So many share the loops over the pixels.
constexpr int64_t kChannelsTogether = 8;

// The pixels that each bin averages along one axis. Samples that lie close
// share theirs, so the image bounds their number.
class BinPixels {
 public:
  struct Pixel {
    int64_t offset;
    float weight;
  };

  void Assign(const reference::AxisSamples& samples, int64_t bins,
              int64_t stride) {
    pixels_.clear();
    starts_.assign(1, 0);
    for (int64_t bin = 0; bin < bins; ++bin) {
      const std::span<const reference::Tap> taps = samples.Bin(bin);
      merged_.assign(taps.begin(), taps.end());
      std::ranges::sort(merged_, {}, &reference::Tap::index);
      for (auto tap = merged_.begin(); tap != merged_.end();) {
        const int64_t index = tap->index;
        double weight = 0;
        for (; tap != merged_.end() && tap->index == index; ++tap)
          weight += tap->weight;
        pixels_.push_back(
            {index * stride, static_cast<float>(2 * weight / taps.size())});
      }
      starts_.push_back(pixels_.size());
    }
  }

  int64_t bins() const { return std::ssize(starts_) - 1; }
  int64_t total() const { return std::ssize(pixels_); }
  std::span<const Pixel> operator[](int64_t bin) const {
    return {pixels_.data() + starts_[bin], pixels_.data() + starts_[bin + 1]};
  }

 private:
  std::vector<Pixel> pixels_;
  std::vector<size_t> starts_;
  std::vector<reference::Tap> merged_;
};

template <int kChannels>
void AverageBins(const BinPixels& rows, const BinPixels& columns,
                 const float* image, int64_t plane, float* output) {
  const int64_t bins = rows.bins() * columns.bins();
  for (int64_t y = 0; y < rows.bins(); ++y) {
    for (int64_t x = 0; x < columns.bins(); ++x, ++output) {
      std::array<float, kChannels> sums = {};
      for (const BinPixels::Pixel& row : rows[y]) {
        for (const BinPixels::Pixel& column : columns[x]) {
          const float* pixel = image + row.offset + column.offset;
          const float weight = row.weight * column.weight;
          for (int c = 0; c < kChannels; ++c)
            sums[c] += weight * pixel[c * plane];
        }
      }
      for (int c = 0; c < kChannels; ++c) output[c * bins] = sums[c];
    }
  }
}

absl::Status AverageChannels(KernelContext& context, const BinPixels& rows,
                             const BinPixels& columns, const float* image,
                             float* output) {
  const Extents& dims = context.input(roi::kImage).dims;
  const int64_t channels = dims[1];
  const int64_t plane = dims[2] * dims[3];
  const int64_t bins = rows.bins() * columns.bins();
  const int threads =
      ThreadsFor(kElementWork * channels * rows.total() * columns.total(),
                 context.threads().size());
  return ForEachTask(context, threads, DivideUp(channels, kChannelsTogether),
                     [&](int64_t task) {
                       int64_t c = task * kChannelsTogether;
                       if (c + kChannelsTogether <= channels) {
                         return AverageBins<kChannelsTogether>(
                             rows, columns, image + c * plane, plane,
                             output + c * bins);
                       }
                       for (; c < channels; ++c)
                         AverageBins<1>(rows, columns, image + c * plane, plane,
                                        output + c * bins);
                     });
}

absl::Status RunRoiAlign(KernelContext& context) {
  const TensorView& image = context.input(roi::kImage);
  const Extents& dims = context.output().dims;
  BinPixels rows;
  BinPixels columns;
  for (int64_t index = 0; index < dims[0]; ++index) {
    RETURN_IF_ERROR(context.CheckRunning());
    ASSIGN_OR_RETURN(const reference::Roi region,
                     reference::ReadRoi(context, index));
    reference::AxisSamples down(context, region.rows, 2);
    reference::AxisSamples across(context, region.columns, 3);
    RETURN_IF_ERROR(reference::ChargeTemporary(
        context, 2 * (down.Bytes() + across.Bytes())));
    down.Place();
    across.Place();
    rows.Assign(down, dims[2], image.dims[3]);
    columns.Assign(across, dims[3], 1);
    RETURN_IF_ERROR(AverageChannels(
        context, rows, columns, image.as<const float>() + region.offset,
        context.output().as<float>() + index * dims[1] * dims[2] * dims[3]));
  }
  return absl::OkStatus();
}

absl::Status SupportsRoiAlign(const NodeView& node) {
  if (node.output().dtype != DataType::kFloat32 ||
      node.attrs<RoiAttributes>().maximum)
    return Decline("it takes only averages of float32");
  return absl::OkStatus();
}

std::unique_ptr<Kernel> CompileRoiAlign(const NodeView& /*node*/,
                                        Target /*target*/) {
  return MakePlainKernel(RunRoiAlign);
}

}  // namespace

const KernelEntry kRoiAlignKernel = {OpKind::kRoiAlign, SupportsRoiAlign,
                                     CompileRoiAlign};

}  // namespace assay::cpu
