#include "backends/cpu/simd/fourier.h"

#include <algorithm>
#include <bit>
#include <complex>

#include "backends/cpu/families.h"
#include "backends/cpu/memory.h"
#include "backends/cpu/tasks.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/thread_pool.h"
#include "validator/ir/attributes/spectrum.h"
#include "validator/ir/elements.h"

namespace assay::cpu {
namespace {

// 0 unless the element is known ahead.
int64_t ConstantAt(const NodeView& node, int input, int index) {
  const Tensor& tensor = node.input(input);
  return tensor.is_constant() &&
                 ByteSize(tensor.dtype, index) < std::ssize(tensor.data)
             ? LoadInteger(tensor.dtype, tensor.data.data(), index)
             : 0;
}

// Of a frame, or 0 if that is not known or a transform has two axes.
int64_t LengthOf(const NodeView& node) {
  if (node.kind() == OpKind::kRealFft)
    return ConstantAt(node, 1, 0) == 1 ? ConstantAt(node, 1, 1) : 0;
  if (node.has_input(stft::kLength)) return ConstantAt(node, stft::kLength, 0);
  return node.has_input(stft::kWindow)
             ? node.input(stft::kWindow).shape.ElementCount().value_or(0)
             : 0;
}

class FourierLayer {
 public:
  // `signals` of `frames.count` frames each.
  struct Plan {
    int64_t signals;
    int64_t signal_stride;
    Frames frames;
  };

  FourierLayer(const NodeView& node, Target target)
      : target_(target), length_(LengthOf(node)) {}

  Plan MakePlan(const Operands& operands, int /*threads*/) const {
    const Extents& from = operands.input(0).dims;
    const Extents& to = operands.output().dims;
    if (operands.node().kind() == OpKind::kStft) {
      return {
          to[0],
          from[1],
          {.count = to[1],
           .step = to[1] > 1 ? ConstantAt(operands.node(), stft::kStep, 0) : 0,
           .length = length_,
           .samples = length_,
           .bins = to[2]}};
    }
    const int64_t image = from.back() * from.end()[-2];
    return {1,
            0,
            {.count = operands.output().count() / to.back(),
             .step = image,
             .length = length_,
             .samples = std::min(image, from.back()),
             .bins = to.back()}};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const int64_t parts = DivideUp(plan.frames.count, kFramesAtOnce);
    const double work =
        8 * kElementWork * length_ * plan.signals * plan.frames.count;
    return ForEachTask(
        context, ThreadsFor(work, context.threads().size()),
        plan.signals * parts, [&](int64_t task) {
          const int64_t signal = task / parts;
          const int64_t first = task % parts * kFramesAtOnce;
          Frames frames = plan.frames;
          frames.signal = context.input(0).as<const float>() +
                          signal * plan.signal_stride + first * frames.step;
          frames.count = std::min(kFramesAtOnce, frames.count - first);
          if (context.has_input(stft::kWindow))
            frames.window = context.input(stft::kWindow).as<const float>();
          TransformFrames(
              target_, frames,
              reinterpret_cast<float*>(
                  TileMemory(2 * length_ * kMaxVectorBytes)),
              context.output().as<std::complex<float>>() +
                  (signal * plan.frames.count + first) * frames.bins);
        });
  }

 private:
  Target target_;
  int64_t length_;
};

absl::Status SupportsFourier(const NodeView& node) {
  const Tensor& signal = node.input(0);
  if (signal.dtype != DataType::kFloat32 ||
      (node.kind() == OpKind::kStft &&
       (ConstantAt(node, stft::kStep, 0) <= 0 ||
        !(signal.shape.rank() == 2 ||
          (signal.shape.rank() == 3 && signal.shape[2].is(1)))))) {
    return Decline("it takes only a real float32 signal, at a constant step");
  }
  const int64_t length = LengthOf(node);
  if (length >= 2 && length <= kLongestFrame &&
      std::has_single_bit<uint64_t>(length))
    return absl::OkStatus();
  return Decline(
      "it takes only one axis, whose length is a constant power of two up to "
      "%d",
      kLongestFrame);
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kStft, SupportsFourier, Compile<FourierLayer>},
    {OpKind::kRealFft, SupportsFourier, Compile<FourierLayer>},
};

}  // namespace

std::span<const KernelEntry> FourierKernels() { return kKernels; }

}  // namespace assay::cpu
