#include "backends/reference/lines.h"

#include <vector>

#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"

namespace assay::reference {
namespace {

std::span<const int64_t> AxesFrom(const Extents& dims, int axis) {
  return std::span(dims).subspan(axis < 0 ? axis + dims.size() : axis);
}

}  // namespace

Lines Lines::Along(const Extents& dims, int axis) {
  const auto axes = AxesFrom(dims, axis);
  return {.length = axes[0], .stride = Product(axes.subspan(1))};
}

Lines Lines::From(const Extents& dims, int axis) {
  return {.length = Product(AxesFrom(dims, axis)), .stride = 1};
}

void Lines::Read(const TensorView& tensor, int64_t line,
                 std::span<double> values) const {
  const int64_t start = Offset(line, 0);
  for (int64_t i = 0; i < length; ++i)
    values[i] = Load<double>(tensor, start + i * stride);
}

void Lines::Write(std::span<const double> values, const TensorView& tensor,
                  int64_t line) const {
  const int64_t start = Offset(line, 0);
  for (int64_t i = 0; i < length; ++i)
    Store(tensor, start + i * stride, values[i]);
}

absl::Status MapLines(KernelContext& context, const Lines& lines,
                      absl::FunctionRef<void(std::span<double>)> change) {
  RETURN_IF_ERROR(ChargeTemporary(context, lines.length * sizeof(double)));
  std::vector<double> values(lines.length);
  const int64_t count = context.output().count();
  for (int64_t line = 0; line * lines.length < count; ++line) {
    lines.Read(context.input(0), line, values);
    change(values);
    lines.Write(values, context.output(), line);
  }
  return absl::OkStatus();
}

}  // namespace assay::reference
