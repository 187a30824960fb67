#include "backends/cpu/tuned_kernel.h"

namespace assay::cpu {
namespace {

struct PlainLayer {
  struct Plan {};
  static Plan MakePlan(const Operands& /*operands*/, int /*threads*/) {
    return {};
  }
  absl::Status Run(Plan /*plan*/, KernelContext& context) const {
    return run(context);
  }

  std::function<absl::Status(KernelContext&)> run;
};

}  // namespace

std::unique_ptr<Kernel> MakePlainKernel(
    std::function<absl::Status(KernelContext&)> run) {
  return MakeKernel(PlainLayer{std::move(run)});
}

}  // namespace assay::cpu
