// Bilinear samples of an image, as optical flow and deformable attention take
// them.

#include <algorithm>
#include <array>
#include <cmath>

#include "backends/cpu/families.h"
#include "backends/cpu/tuned_kernel.h"
#include "validator/ir/attributes/sampling.h"

namespace assay::cpu {
namespace {

// Their pixels are found once, and then read in each channel.
constexpr int64_t kPointsInTask = 256;

// Up to two pixels along an axis. One that lies in the zeros around the image
// repeats the other without a weight.
struct Neighbours {
  std::array<int64_t, 2> pixels;
  std::array<float, 2> weights;
  bool is_outside;
};

Neighbours NeighboursOf(const GridAttributes& options, float coordinate,
                        int64_t extent) {
  const auto size = static_cast<float>(extent);
  const float exact = options.align_corners ? (coordinate + 1) / 2 * (size - 1)
                                            : ((coordinate + 1) * size - 1) / 2;
  // A NaN counts as far before the image.
  const double position = exact > -2 ? std::min<double>(exact, extent) : -2;
  const int64_t low = static_cast<int64_t>(position + 2) - 2;
  const auto fraction = static_cast<float>(position - low);
  const auto counts = [&](int64_t pixel) {
    return options.padding == GridAttributes::kBorder ||
           (pixel >= 0 && pixel < extent);
  };
  return {{std::clamp<int64_t>(low, 0, extent - 1),
           std::clamp<int64_t>(low + 1, 0, extent - 1)},
          {counts(low) ? 1 - fraction : 0, counts(low + 1) ? fraction : 0},
          !counts(low) && !counts(low + 1)};
}

void SamplePoints(const Operands& operands, int64_t batch, int64_t first,
                  int64_t count) {
  const auto& options = operands.attrs<GridAttributes>();
  const Extents& dims = operands.input(0).dims;
  const int64_t points = operands.output().dims[2] * operands.output().dims[3];
  const float* grid =
      operands.input(1).as<const float>() + 2 * (batch * points + first);
  std::array<Neighbours, kPointsInTask> columns;
  std::array<Neighbours, kPointsInTask> rows;
  for (int64_t i = 0; i < count; ++i) {
    columns[i] = NeighboursOf(options, grid[2 * i], dims[3]);
    rows[i] = NeighboursOf(options, grid[2 * i + 1], dims[2]);
    for (int64_t& row : rows[i].pixels) row *= dims[3];
    rows[i].is_outside |= columns[i].is_outside;
  }
  for (int64_t plane = batch * dims[1]; plane < (batch + 1) * dims[1];
       ++plane) {
    const float* image =
        operands.input(0).as<const float>() + plane * dims[2] * dims[3];
    float* output = operands.output().as<float>() + plane * points + first;
    for (int64_t i = 0; i < count; ++i) {
      const Neighbours& x = columns[i];
      const Neighbours& y = rows[i];
      const auto along = [&](const float* row) {
        return x.weights[0] * row[x.pixels[0]] +
               x.weights[1] * row[x.pixels[1]];
      };
      output[i] = y.is_outside ? 0
                               : y.weights[0] * along(image + y.pixels[0]) +
                                     y.weights[1] * along(image + y.pixels[1]);
    }
  }
}

absl::Status RunGridSample(KernelContext& context) {
  const Extents& dims = context.output().dims;
  const int64_t points = dims[2] * dims[3];
  const int64_t parts = DivideUp(points, kPointsInTask);
  const int threads = ThreadsFor(4 * kElementWork * context.output().count(),
                                 context.threads().size());
  return ForEachTask(context, threads, dims[0] * parts, [&](int64_t task) {
    const int64_t first = task % parts * kPointsInTask;
    SamplePoints(context, task / parts, first,
                 std::min(kPointsInTask, points - first));
  });
}

absl::Status SupportsGridSample(const NodeView& node) {
  const auto& options = node.attrs<GridAttributes>();
  if (node.input(0).dtype != DataType::kFloat32 ||
      node.input(1).dtype != DataType::kFloat32 ||
      node.input(0).shape.rank() != 4 ||
      options.filter != GridAttributes::kLinear ||
      options.padding == GridAttributes::kReflection)
    return Decline("it takes only bilinear float32, without reflection");
  return absl::OkStatus();
}

std::unique_ptr<Kernel> CompileGridSample(const NodeView& /*node*/,
                                          Target /*target*/) {
  return MakePlainKernel(RunGridSample);
}

}  // namespace

const KernelEntry kGridSampleKernel = {OpKind::kGridSample, SupportsGridSample,
                                       CompileGridSample};

}  // namespace assay::cpu
