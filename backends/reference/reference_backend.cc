#include "backends/reference/reference_backend.h"

#include <array>

#include "backends/reference/families.h"

namespace assay {
namespace reference {
namespace {

// Nothing is prepared ahead, for weights or for shapes.
class PlainKernel final : public Kernel, public BoundKernel {
 public:
  explicit PlainKernel(const KernelEntry& entry) : entry_(entry) {}

  absl::StatusOr<std::unique_ptr<BoundKernel>> Bind(
      const Operands& /*operands*/) const override {
    return std::make_unique<PlainKernel>(entry_);
  }
  absl::Status Run(KernelContext& context) override {
    return entry_.run(context);
  }

 private:
  const KernelEntry& entry_;
};

class ReferenceBackend final : public Backend {
 public:
  ReferenceBackend() {
    for (const auto family : {ConvolutionKernels(),
                              MatrixKernels(),
                              PoolingKernels(),
                              NormalizationKernels(),
                              ResizeKernels(),
                              ElementwiseKernels(),
                              ConversionKernels(),
                              ReductionKernels(),
                              ShapeKernels(),
                              MovementKernels(),
                              SlicingKernels(),
                              IndexingKernels(),
                              WindowKernels(),
                              RecurrentKernels(),
                              DetectionKernels(),
                              LookupKernels(),
                              SignalKernels(),
                              RandomKernels(),
                              UnfoldingKernels(),
                              LinearAlgebraKernels(),
                              LinearQuantizationKernels(),
                              StandardizationKernels(),
                              AttentionKernels(),
                              LossKernels(),
                              ResampleKernels(),
                              SamplingKernels(),
                              CroppingKernels(),
                              ScatterKernels(),
                              GatedRecurrentKernels(),
                              SpectrumKernels(),
                              TextKernels(),
                              LoopKernels(),
                              ControlFlowKernels()}) {
      for (const KernelEntry& entry : family)
        entries_[static_cast<size_t>(entry.kind)] = &entry;
    }
  }

  BackendKind kind() const override { return BackendKind::kReference; }

  absl::Status Supports(const NodeView& node) const override {
    const KernelEntry* entry = Find(node);
    if (entry == nullptr) return Decline("there is no kernel for it");
    return entry->supports == nullptr ? absl::OkStatus()
                                      : entry->supports(node);
  }

  absl::StatusOr<std::unique_ptr<Kernel>> Compile(
      const NodeView& node) const override {
    return std::make_unique<PlainKernel>(*Find(node));
  }

 private:
  const KernelEntry* Find(const NodeView& node) const {
    return entries_[static_cast<size_t>(node.kind())];
  }

  std::array<const KernelEntry*, static_cast<size_t>(OpKind::kCount)> entries_ =
      {};
};

}  // namespace
}  // namespace reference

std::shared_ptr<const Backend> MakeReferenceBackend() {
  return std::make_shared<reference::ReferenceBackend>();
}

}  // namespace assay
