#include "validator/ir/attributes/linear_algebra.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "backends/reference/families.h"
#include "backends/reference/strided_walk.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "base/saturating.h"
#include "validator/ir/einsum.h"

namespace assay::reference {
namespace {

// Computes an einsum whose inputs are not empty, in int64_t or double.
template <typename Wide>
class Contraction {
 public:
  explicit Contraction(KernelContext& context) : context_(context) {}

  absl::Status Run() {
    const auto& terms = context_.attrs<EinsumAttributes>();
    const TensorView& output = context_.output();
    std::vector<Dims> shapes;
    for (const TensorView& input : context_.inputs())
      shapes.push_back(Shape::Of(input.dims).dims());
    const std::vector<EinsumStep> steps =
        PlanEinsum(terms, shapes, output.rank());
    Factor product = {.values = {1}};
    for (int i = 0; i < context_.input_count(); ++i) {
      ASSIGN_OR_RETURN(const Factor factor,
                       SumInput(context_.input(i), terms.inputs[i],
                                steps[i].factor, std::ssize(product.values)));
      ASSIGN_OR_RETURN(product, Multiply(product, factor, steps[i].product));
    }
    StridedWalk walk = Walk(AxisLabels(terms.output, output.rank()), product);
    for (int64_t i = 0; i < walk.count(); ++i)
      Store(output, i, product.values[walk.Next()]);
    return absl::OkStatus();
  }

 private:
  // A dense tensor with a label for each axis.
  struct Factor {
    Labels labels;
    std::vector<Wide> values;
  };

  int64_t ExtentOf(int label) const {
    const auto found = extents_.find(label);
    return found == extents_.end() ? 1 : found->second;
  }

  int64_t CountOf(const Labels& labels) const {
    int64_t count = 1;
    for (const int label : labels)
      count = SaturatingMul(count, ExtentOf(label));
    return count;
  }

  // The positions in `factor` for all values of `labels`. A label that it has
  // twice moves along both axes, and one that it lacks along none.
  StridedWalk Walk(const Labels& labels, const Factor& factor) const {
    std::map<int, int64_t> strides;
    int64_t stride = 1;
    for (size_t axis = factor.labels.size(); axis-- > 0;) {
      strides[factor.labels[axis]] += stride;
      stride *= ExtentOf(factor.labels[axis]);
    }
    StridedWalk walk;
    for (size_t axis = labels.size(); axis-- > 0;)
      walk.AddOuterAxis(ExtentOf(labels[axis]), strides[labels[axis]]);
    return walk;
  }

  absl::Status ChargeValues(int64_t count) {
    return ChargeTemporary(context_, SaturatingMul(count, sizeof(Wide)));
  }

  // Sums `input` over all labels but `kept`, while `held` other values live.
  absl::StatusOr<Factor> SumInput(const TensorView& input,
                                  std::string_view term, const Labels& kept,
                                  int64_t held) {
    const Labels labels = AxisLabels(term, input.rank());
    Factor whole;
    for (int axis = 0; axis < input.rank(); ++axis) {
      if (input.dims[axis] == 1) continue;
      whole.labels.push_back(labels[axis]);
      extents_[labels[axis]] = input.dims[axis];
    }
    // The copy, and at most as much again for the sums and their positions.
    RETURN_IF_ERROR(ChargeValues(held + 4 * input.count()));
    whole.values.resize(input.count());
    for (int64_t i = 0; i < std::ssize(whole.values); ++i)
      whole.values[i] = Load<Wide>(input, i);
    if (whole.labels == kept) return whole;
    return Multiply({.values = {1}}, whole, kept);
  }

  // Sums a * b over all labels but `kept`. `b` has each of those.
  absl::StatusOr<Factor> Multiply(const Factor& a, const Factor& b,
                                  const Labels& kept) {
    Labels summed;
    for (const auto& [label, extent] : extents_) {
      if (std::ranges::count(b.labels, label) > 0 &&
          !std::ranges::binary_search(kept, label))
        summed.push_back(label);
    }
    RETURN_IF_ERROR(ChargeValues(SaturatingAdd(
        CountOf(kept),
        std::ssize(a.values) + std::ssize(b.values) + 2 * CountOf(summed))));
    StridedWalk sum_a = Walk(summed, a);
    StridedWalk sum_b = Walk(summed, b);
    std::vector<std::pair<int64_t, int64_t>> terms(sum_a.count());
    for (auto& term : terms) term = {sum_a.Next(), sum_b.Next()};

    Factor result = {kept, std::vector<Wide>(CountOf(kept))};
    StridedWalk walk_a = Walk(kept, a);
    StridedWalk walk_b = Walk(kept, b);
    for (Wide& element : result.values) {
      const Wide* from_a = &a.values[walk_a.Next()];
      const Wide* from_b = &b.values[walk_b.Next()];
      Wide sum = 0;
      for (const auto& [i, j] : terms)
        sum = Plus(sum, Times(from_a[i], from_b[j]));
      element = sum;
      RETURN_IF_ERROR(CountWork(std::ssize(terms)));
    }
    return result;
  }

  absl::Status CountWork(int64_t products) {
    constexpr int64_t kProductsBetweenChecks = 1 << 20;
    unchecked_ += products;
    if (unchecked_ < kProductsBetweenChecks) return absl::OkStatus();
    unchecked_ = 0;
    return context_.CheckRunning();
  }

  KernelContext& context_;
  // Those other than 1, of the inputs so far.
  std::map<int, int64_t> extents_;
  int64_t unchecked_ = 0;
};

absl::Status RunEinsum(KernelContext& context) {
  const TensorView& output = context.output();
  if (std::ranges::count(context.inputs(), 0, &TensorView::count) > 0) {
    std::fill_n(output.data, output.byte_size(), std::byte{0});
    return absl::OkStatus();
  }
  return kFloatTypes.contains(output.dtype)
             ? Contraction<double>(context).Run()
             : Contraction<int64_t>(context).Run();
}

// By Gaussian elimination with partial pivoting, which overwrites `matrix`.
absl::StatusOr<double> Determinant(KernelContext& context,
                                   std::span<double> matrix, int64_t size) {
  const auto row = [&](int64_t i) { return matrix.subspan(i * size, size); };
  double determinant = 1;
  for (int64_t column = 0; column < size; ++column) {
    RETURN_IF_ERROR(context.CheckRunning());
    int64_t largest = column;
    for (int64_t i = column + 1; i < size; ++i) {
      if (std::abs(row(i)[column]) > std::abs(row(largest)[column]))
        largest = i;
    }
    if (largest != column) {
      std::ranges::swap_ranges(row(largest), row(column));
      determinant = -determinant;
    }
    const double pivot = row(column)[column];
    if (pivot == 0) return 0;
    determinant *= pivot;
    for (int64_t i = column + 1; i < size; ++i) {
      const double multiple = row(i)[column] / pivot;
      for (int64_t j = column + 1; j < size; ++j)
        row(i)[j] -= multiple * row(column)[j];
    }
  }
  return determinant;
}

absl::Status RunDeterminant(KernelContext& context) {
  const TensorView& input = context.input(0);
  const int64_t size = input.dims.back();
  RETURN_IF_ERROR(
      ChargeTemporary(context, ByteSize(DataType::kFloat64, size * size)));
  std::vector<double> matrix(size * size);
  const int64_t count = context.output().count();
  int64_t next = 0;
  for (int64_t i = 0; i < count; ++i) {
    for (double& element : matrix) element = Load<double>(input, next++);
    ASSIGN_OR_RETURN(const double value, Determinant(context, matrix, size));
    Store(context.output(), i, value);
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kEinsum, RunEinsum},
    {OpKind::kDeterminant, RunDeterminant},
};

}  // namespace

std::span<const KernelEntry> LinearAlgebraKernels() { return kKernels; }

}  // namespace assay::reference
