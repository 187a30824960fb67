#include "validator/ir/attributes/loss.h"

#include <cstdint>
#include <vector>

#include "backends/reference/families.h"
#include "backends/reference/lines.h"
#include "backends/reference/softmax.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "validator/ops/value_range.h"

namespace assay::reference {
namespace {

using enum LossAttributes::Input;
using enum LossAttributes::Total;

absl::Status RunLoss(KernelContext& context) {
  const auto& [total, ignored_label, from_scores] =
      context.attrs<LossAttributes>();
  const TensorView& labels = context.input(kLabels);
  const int64_t count = labels.count();
  const Lines classes = Lines::Along(context.input(kInput).dims, 1);
  RETURN_IF_ERROR(CheckValues(context.node(), kLabels, labels.data, count,
                              {"label", classes.length - 1, ignored_label}));
  RETURN_IF_ERROR(ChargeTemporary(context, classes.length * sizeof(double)));
  std::vector<double> logs(classes.length);
  double loss_sum = 0;
  double weight_sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    classes.Read(context.input(kInput), i, logs);
    if (from_scores) ApplyLogSoftmax(logs);
    if (context.output_count() > 1) classes.Write(logs, context.output(1), i);
    double loss = 0;
    if (const auto label = Load<int64_t>(labels, i); label != ignored_label) {
      const double weight = context.has_input(kWeights)
                                ? Load<double>(context.input(kWeights), label)
                                : 1;
      loss = -weight * logs[label];
      loss_sum += loss;
      weight_sum += weight;
    }
    if (total == kNone) Store(context.output(), i, loss);
  }
  if (total != kNone)
    Store(context.output(), 0,
          total == kSum ? loss_sum : loss_sum / weight_sum);
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {{OpKind::kLoss, RunLoss}};

}  // namespace

std::span<const KernelEntry> LossKernels() { return kKernels; }

}  // namespace assay::reference
