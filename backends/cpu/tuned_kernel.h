#ifndef ASSAY_BACKENDS_CPU_TUNED_KERNEL_H_
#define ASSAY_BACKENDS_CPU_TUNED_KERNEL_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "backends/cpu/memory.h"
#include "backends/cpu/simd/target.h"
#include "backends/cpu/tasks.h"
#include "backends/kernel.h"
#include "backends/thread_pool.h"

namespace assay::cpu {

// A kernel made of a `Layer`, which holds what depends on the model alone:
//   Plan MakePlan(const Operands& operands, int threads) const;
//   absl::Status Run(const Plan& plan, KernelContext& context) const;
//   size_t ScratchBytes(const Operands& operands) const;  // Optional.
// The plan is made in the
// first run, because binding does not know the threads.
template <typename Layer>
class TunedKernel final : public Kernel {
 public:
  explicit TunedKernel(Layer layer) : layer_(std::move(layer)) {}

  absl::StatusOr<std::unique_ptr<BoundKernel>> Bind(
      const Operands& operands) const override {
    size_t scratch_bytes = 0;
    if constexpr (requires { layer_.ScratchBytes(operands); }) {
      scratch_bytes = layer_.ScratchBytes(operands);
    }
    return std::make_unique<Bound>(layer_, scratch_bytes);
  }

 private:
  class Bound final : public BoundKernel {
   public:
    Bound(const Layer& layer, size_t scratch_bytes)
        : layer_(layer), scratch_bytes_(scratch_bytes) {}

    size_t scratch_bytes() const override { return scratch_bytes_; }
    absl::Status Run(KernelContext& context) override {
      if (!plan_)
        plan_.emplace(layer_.MakePlan(context, context.threads().size()));
      return layer_.Run(*plan_, context);
    }

   private:
    const Layer& layer_;
    size_t scratch_bytes_;
    std::optional<typename Layer::Plan> plan_;
  };

  Layer layer_;
};

template <typename Layer>
std::unique_ptr<Kernel> MakeKernel(Layer layer) {
  return std::make_unique<TunedKernel<Layer>>(std::move(layer));
}

// A KernelEntry's `compile`, for a layer that is made from the node alone.
template <typename Layer>
std::unique_ptr<Kernel> Compile(const NodeView& node, Target target) {
  return MakeKernel(Layer(node, target));
}

// For a layer whose plan also depends on the values of operands, or can fail:
//   absl::StatusOr<Plan> MakePlan(KernelContext& context) const;
// A Plan has the OperandValues `values`, and is made again when they change.
template <typename Layer>
class Replanned {
 public:
  struct Plan {
    mutable std::optional<typename Layer::Plan> current;
  };

  Replanned(const NodeView& node, Target target) : layer_(node, target) {}

  static Plan MakePlan(const Operands& /*operands*/, int /*threads*/) {
    return {};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    if (!plan.current || !plan.current->values.Match(context)) {
      plan.current.reset();
      ASSIGN_OR_RETURN(plan.current, layer_.MakePlan(context));
    }
    return layer_.Run(*plan.current, context);
  }

 private:
  Layer layer_;
};

// A kernel with nothing to plan.
std::unique_ptr<Kernel> MakePlainKernel(
    std::function<absl::Status(KernelContext&)> run);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_TUNED_KERNEL_H_
