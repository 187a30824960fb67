#include <algorithm>
#include <utility>
#include <vector>

#include "backends/reference/families.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"

namespace assay::reference {
namespace {

bool IsHalf(const TensorView& view) { return kHalfTypes.contains(view.dtype); }

// The float32 copies of a node's operands.
struct WideOperands {
  std::vector<TensorView> inputs;
  std::vector<TensorView> outputs;
  std::vector<std::vector<float>> buffers;
  int64_t bytes = 0;
};

class WideContext final : public KernelContext {
 public:
  WideContext(KernelContext& narrow, WideOperands& wide)
      : KernelContext(narrow.node(), wide.inputs, wide.outputs),
        narrow_(narrow),
        wide_(wide) {}

  // Gives a 16-bit view memory for floats in place of its own.
  absl::Status Widen(TensorView& view) {
    if (!IsHalf(view)) return absl::OkStatus();
    view.dtype = DataType::kFloat32;
    // The kernel's own temporaries live beside these.
    static constexpr char kAccount = 0;
    wide_.bytes += static_cast<int64_t>(view.byte_size());
    RETURN_IF_ERROR(ChargePeak(narrow_, &kAccount, wide_.bytes));
    // One more, so that an empty tensor has an address too.
    view.data = reinterpret_cast<std::byte*>(
        wide_.buffers.emplace_back(view.count() + 1).data());
    return absl::OkStatus();
  }

  absl::Status AllocateOutput(int i, const Extents& dims) override {
    RETURN_IF_ERROR(narrow_.AllocateOutput(i, dims));
    return Widen(wide_.outputs[i] = narrow_.output(i));
  }

  const TensorView& scratch() const override { return narrow_.scratch(); }
  ThreadPool& threads() override { return narrow_.threads(); }
  DeviceQueue& queue() override { return narrow_.queue(); }
  absl::Status Charge(int64_t bytes) override { return narrow_.Charge(bytes); }
  absl::StatusOr<std::string_view> KeepString(std::string text) override {
    return narrow_.KeepString(std::move(text));
  }
  absl::Status CheckRunning() override { return narrow_.CheckRunning(); }
  absl::StatusOr<std::span<const TensorView>> Call(
      int index, std::span<const TensorView> arguments) override {
    return narrow_.Call(index, arguments);
  }
  std::any& StateSlot(const std::type_info& type, int64_t id) override {
    return narrow_.StateSlot(type, id);
  }

 private:
  KernelContext& narrow_;
  WideOperands& wide_;
};

void Convert(const TensorView& from, const TensorView& to) {
  if (from.dtype != to.dtype)
    MapElements<float>(from, to, [](float value) { return value; });
}

}  // namespace

absl::Status RunInFloat32(absl::Status (*run)(KernelContext&),
                          KernelContext& context) {
  if (std::ranges::none_of(context.inputs(), IsHalf) &&
      std::ranges::none_of(context.outputs(), IsHalf)) {
    return run(context);
  }
  WideOperands operands = {
      {context.inputs().begin(), context.inputs().end()},
      {context.outputs().begin(), context.outputs().end()}};
  WideContext wide(context, operands);
  for (int i = 0; i < context.input_count(); ++i) {
    RETURN_IF_ERROR(wide.Widen(operands.inputs[i]));
    Convert(context.input(i), wide.input(i));
  }
  for (TensorView& output : operands.outputs)
    RETURN_IF_ERROR(wide.Widen(output));
  RETURN_IF_ERROR(run(wide));
  for (int i = 0; i < context.output_count(); ++i)
    Convert(wide.output(i), context.output(i));
  return absl::OkStatus();
}

}  // namespace assay::reference
