#include "tests/backends/cpu/guarded_backend.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <list>
#include <optional>
#include <utility>
#include <vector>

#include "backends/cpu/memory.h"

namespace assay::test {
namespace {

// `size` bytes of pages, between two that cannot be touched.
class GuardedPages {
 public:
  explicit GuardedPages(size_t size)
      : size_(cpu::RoundUp(size, page_)),
        start_(
            static_cast<std::byte*>(mmap(nullptr, size_ + 2 * page_, PROT_NONE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    if (start_ == MAP_FAILED ||
        mprotect(begin(), size_, PROT_READ | PROT_WRITE) != 0)
      std::abort();
  }
  GuardedPages(const GuardedPages&) = delete;
  ~GuardedPages() { munmap(start_, size_ + 2 * page_); }

  std::byte* begin() const { return start_ + page_; }
  std::byte* end() const { return begin() + size_; }

 private:
  size_t page_ = getpagesize();
  size_t size_;
  std::byte* start_;
};

// Other tensors, and what tuned kernels use of the rest of a context.
class MovedContext final : public KernelContext {
 public:
  MovedContext(KernelContext& real, std::span<const TensorView> inputs,
               std::span<TensorView> outputs)
      : KernelContext(real.node(), inputs, outputs),
        real_(real),
        outputs_(outputs) {}

  // Such an output is not guarded.
  absl::Status AllocateOutput(int i, const Extents& dims) override {
    RETURN_IF_ERROR(real_.AllocateOutput(i, dims));
    outputs_[i] = real_.output(i);
    return absl::OkStatus();
  }
  const TensorView& scratch() const override { return real_.scratch(); }
  ThreadPool& threads() override { return real_.threads(); }
  absl::Status CheckRunning() override { return real_.CheckRunning(); }
  absl::Status Charge(int64_t bytes) override { return real_.Charge(bytes); }
  std::any& StateSlot(const std::type_info& type, int64_t id) override {
    return real_.StateSlot(type, id);
  }

 private:
  DeviceQueue& queue() override { std::abort(); }
  absl::StatusOr<std::string_view> KeepString(std::string /*text*/) override {
    std::abort();
  }
  absl::StatusOr<std::span<const TensorView>> Call(
      int /*index*/, std::span<const TensorView> /*arguments*/) override {
    std::abort();
  }

  KernelContext& real_;
  std::span<TensorView> outputs_;
};

class GuardedRun final : public BoundKernel {
 public:
  GuardedRun(std::unique_ptr<BoundKernel> kernel,
             std::optional<int> overwritable_input)
      : kernel_(std::move(kernel)), overwritable_input_(overwritable_input) {}

  size_t scratch_bytes() const override { return kernel_->scratch_bytes(); }
  absl::Status Run(KernelContext& context) override {
    RETURN_IF_ERROR(RunMoved(context, /*at_end=*/false));
    return RunMoved(context, /*at_end=*/true);
  }

 private:
  absl::Status RunMoved(KernelContext& context, bool at_end) {
    std::list<GuardedPages> memory;
    const auto moved = [&](TensorView tensor) {
      const GuardedPages& pages = memory.emplace_back(tensor.byte_size());
      tensor.data = at_end ? pages.end() - tensor.byte_size() : pages.begin();
      return tensor;
    };
    std::vector<TensorView> inputs(context.input_count());
    for (int i = 0; i < context.input_count(); ++i) {
      if (!context.has_input(i)) continue;
      inputs[i] = moved(context.input(i));
      std::copy_n(context.input(i).data, inputs[i].byte_size(), inputs[i].data);
    }
    std::vector<TensorView> outputs;
    std::ranges::transform(context.outputs(), std::back_inserter(outputs),
                           moved);
    if (at_end && overwritable_input_)
      outputs[0].data = inputs[*overwritable_input_].data;
    MovedContext guarded(context, inputs, outputs);
    RETURN_IF_ERROR(kernel_->Run(guarded));
    for (int i = 0; i < context.output_count(); ++i)
      std::copy_n(outputs[i].data, outputs[i].byte_size(),
                  context.output(i).data);
    return absl::OkStatus();
  }

  std::unique_ptr<BoundKernel> kernel_;
  std::optional<int> overwritable_input_;
};

class GuardedKernel final : public Kernel {
 public:
  explicit GuardedKernel(std::unique_ptr<Kernel> kernel)
      : kernel_(std::move(kernel)) {}

  absl::StatusOr<std::unique_ptr<BoundKernel>> Bind(
      const Operands& operands) const override {
    ASSIGN_OR_RETURN(auto bound, kernel_->Bind(operands));
    return std::make_unique<GuardedRun>(std::move(bound),
                                        kernel_->overwritable_input());
  }

 private:
  std::unique_ptr<Kernel> kernel_;
};

class GuardedBackend final : public Backend {
 public:
  explicit GuardedBackend(std::shared_ptr<const Backend> backend)
      : backend_(std::move(backend)) {}

  BackendKind kind() const override { return backend_->kind(); }
  absl::Status Supports(const NodeView& node) const override {
    return backend_->Supports(node);
  }
  absl::StatusOr<std::unique_ptr<Kernel>> Compile(
      const NodeView& node) const override {
    ASSIGN_OR_RETURN(auto kernel, backend_->Compile(node));
    return std::make_unique<GuardedKernel>(std::move(kernel));
  }

 private:
  std::shared_ptr<const Backend> backend_;
};

}  // namespace

std::shared_ptr<const Backend> Guarded(std::shared_ptr<const Backend> backend) {
  return std::make_shared<GuardedBackend>(std::move(backend));
}

}  // namespace assay::test
