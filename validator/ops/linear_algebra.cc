#include "validator/ir/attributes/linear_algebra.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "validator/ir/einsum.h"
#include "validator/ops/common.h"
#include "validator/ops/families.h"

namespace assay {
namespace {

bool HasEllipsis(const std::string& term) {
  return term.find(EinsumAttributes::kEllipsis) != std::string::npos;
}

std::string LabelName(int label) {
  return label < 0 ? absl::StrFormat("axis %d of \"...\"", label)
                   : absl::StrFormat("the label %c", label);
}

// Postpones while the axes of an ellipsis cannot be counted.
absl::StatusOr<Dims> ShapeForTerm(const OpContext& op, int input,
                                  const std::string& term) {
  const Shape& shape = op.shape(input);
  const int letters = CountLetters(term);
  const bool open = HasEllipsis(term);
  if (!shape.has_rank() && !open) return Dims(letters);
  if (shape.has_rank() &&
      (open ? shape.rank() < letters : shape.rank() != letters)) {
    return op.Fail(
        "%s has shape %s, of rank %d, but its term %s needs rank %s%d",
        op.Name(input), shape, shape.rank(),
        Quote(absl::StrReplaceAll(term, {{".", "..."}})),
        open ? "at least " : "", letters);
  }
  return op.RankedShape(input);
}

// What is known of each label's extent.
class LabelExtents {
 public:
  absl::Status Add(const OpContext& op, int input, const Labels& labels,
                   const Dims& dims) {
    std::map<int, Dim> own;
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      Dim& extent = own[labels[axis]];
      if (ProvablyDiffer(extent, dims[axis])) {
        return op.Fail(
            "%s has shape %s, but the diagonal of %s needs equal "
            "extents, not %s and %s",
            op.Name(input), op.shape(input), LabelName(labels[axis]), extent,
            dims[axis]);
      }
      extent = Merge(extent, dims[axis]);
    }
    for (const auto& [label, extent] : own) {
      Entry& known = entries_[label];
      const std::optional<Dims> both =
          Broadcast({&known.extent, 1}, {&extent, 1});
      if (!both) {
        return op.Fail("%s has shape %s, where %s is %s, but in %s it is %s",
                       op.Name(input), op.shape(input), LabelName(label),
                       extent, op.Name(known.input), known.extent);
      }
      if (both->front() != known.extent) known = {both->front(), input};
    }
    return absl::OkStatus();
  }

  Dims Of(const Labels& labels) const {
    Dims dims;
    for (const int label : labels) dims.push_back(entries_.at(label).extent);
    return dims;
  }

  int ellipsis_rank() const {
    return entries_.empty() ? 0 : std::max(-entries_.begin()->first, 0);
  }

 private:
  struct Entry {
    Dim extent = 1;
    // The one that gave the extent.
    int input = 0;
  };

  std::map<int, Entry> entries_;
};

Dim CountMacs(const std::vector<EinsumStep>& steps,
              const LabelExtents& extents) {
  Dim macs = 0;
  for (size_t i = 1; i < steps.size(); ++i) {
    Labels both;
    std::ranges::set_union(steps[i - 1].product, steps[i].factor,
                           std::back_inserter(both));
    macs = macs + Product(extents.Of(both));
  }
  return macs;
}

absl::Status InferEinsum(OpContext& op) {
  const auto& terms = op.attrs<EinsumAttributes>();
  std::vector<Dims> inputs(op.input_count());
  LabelExtents extents;
  for (int i = 0; i < op.input_count(); ++i) {
    ASSIGN_OR_RETURN(inputs[i], ShapeForTerm(op, i, terms.inputs[i]));
    const Labels labels =
        AxisLabels(terms.inputs[i], static_cast<int>(inputs[i].size()));
    RETURN_IF_ERROR(extents.Add(op, i, labels, inputs[i]));
  }
  const int rank = CountLetters(terms.output) +
                   (HasEllipsis(terms.output) ? extents.ellipsis_rank() : 0);
  op.SetMacs(CountMacs(PlanEinsum(terms, inputs, rank), extents));
  return op.SetOutput(0, op.type(0),
                      extents.Of(AxisLabels(terms.output, rank)));
}

absl::Status InferDeterminant(OpContext& op) {
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(0, 2, INT32_MAX));
  const Dim rows = dims.end()[-2];
  const Dim columns = dims.back();
  if (ProvablyDiffer(rows, columns)) {
    return op.Fail("%s has shape %s, but its last two extents must be equal",
                   op.Name(0), op.shape(0));
  }
  op.SetMacs(FloorDiv(Product(dims) * Merge(rows, columns), 3));
  dims.resize(dims.size() - 2);
  return op.SetOutput(0, op.type(0), std::move(dims));
}

constexpr OpDefinition kOps[] = {
    {OpKind::kEinsum, InferEinsum},
    {OpKind::kDeterminant, InferDeterminant},
};

}  // namespace

std::span<const OpDefinition> LinearAlgebraOps() { return kOps; }

}  // namespace assay
