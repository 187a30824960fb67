#include "backends/reference/suppression.h"

#include <cmath>

#include "backends/reference/temporary_memory.h"
#include "validator/ir/attributes/detection.h"

namespace assay::reference {
namespace {

Box CenteredBoxAt(const TensorView& boxes, int64_t index) {
  const float* box = boxes.as<const float>() + index * 4;
  return {box[1] - box[3] / 2, box[0] - box[2] / 2, box[1] + box[3] / 2,
          box[0] + box[2] / 2};
}

template <typename T>
T SettingOr(const Operands& operands, int input, T otherwise) {
  return operands.has_input(input) ? *operands.input(input).as<const T>()
                                   : otherwise;
}

// Those of one class whose scores pass the threshold, if there is one.
std::vector<Candidate> ClassCandidates(const Operands& operands,
                                       std::span<const float> scores) {
  const bool all = !operands.has_input(suppression::kScoreThreshold);
  const float threshold =
      SettingOr<float>(operands, suppression::kScoreThreshold, 0);
  std::vector<Candidate> candidates;
  for (int32_t box = 0; box < std::ssize(scores); ++box) {
    if (all ? !std::isnan(scores[box]) : scores[box] > threshold)
      candidates.push_back({scores[box], box});
  }
  return candidates;
}

}  // namespace

Box BoxAt(const TensorView& boxes, int64_t index) {
  const float* corners = boxes.as<const float>() + index * 4;
  return {std::min(corners[0], corners[2]), std::min(corners[1], corners[3]),
          std::max(corners[0], corners[2]), std::max(corners[1], corners[3])};
}

absl::StatusOr<std::vector<Candidate>> KeepBest(
    KernelContext& context, std::span<const Box> boxes,
    std::vector<Candidate> candidates, float iou_threshold, int64_t most) {
  std::ranges::sort(candidates, Better);
  std::vector<Candidate> kept;
  for (const Candidate& candidate : candidates) {
    if (std::ssize(kept) >= most) break;
    RETURN_IF_ERROR(context.CheckRunning());
    const auto hides = [&](const Candidate& better) {
      return IntersectionOverUnion(boxes[better.box], boxes[candidate.box]) >
             iou_threshold;
    };
    if (std::ranges::none_of(kept, hides)) kept.push_back(candidate);
  }
  return kept;
}

absl::Status SuppressByClass(KernelContext& context,
                             absl::FunctionRef<decltype(KeepBest)> keep_best) {
  const TensorView& scores = context.input(suppression::kScores);
  const auto most = SettingOr<int64_t>(context, suppression::kMostResults, 0);
  const auto overlap = SettingOr<float>(context, suppression::kIouThreshold, 0);
  if (!(overlap >= 0 && overlap <= 1))
    return DataError("the IoU threshold is %g but must be in [0, 1]", overlap);
  if (scores.count() == 0) return context.AllocateOutput(0, {0, 3});
  const auto box_at = context.attrs<ClassSuppressionAttributes>().centered
                          ? CenteredBoxAt
                          : BoxAt;
  const int64_t classes = scores.dims[1];
  const int64_t count = scores.dims[2];
  const int64_t box_bytes = count * (sizeof(Box) + 2 * sizeof(Candidate));
  RETURN_IF_ERROR(ChargeTemporary(context, box_bytes));

  std::vector<Box> boxes(count);
  std::vector<int64_t> rows;
  for (int64_t batch = 0; batch < scores.dims[0]; ++batch) {
    for (int64_t i = 0; i < count; ++i)
      boxes[i] = box_at(context.input(suppression::kBoxes), batch * count + i);
    for (int64_t label = 0; label < classes; ++label) {
      const auto own = scores.elements<const float>().subspan(
          (batch * classes + label) * count, count);
      ASSIGN_OR_RETURN(const std::vector<Candidate> kept,
                       keep_best(context, boxes, ClassCandidates(context, own),
                                 overlap, most));
      for (const Candidate& one : kept)
        rows.insert(rows.end(), {batch, label, one.box});
      RETURN_IF_ERROR(ChargeTemporary(
          context, box_bytes + rows.capacity() * sizeof(int64_t)));
    }
  }
  RETURN_IF_ERROR(context.AllocateOutput(0, {std::ssize(rows) / 3, 3}));
  std::ranges::copy(rows, context.output().as<int64_t>());
  return absl::OkStatus();
}

}  // namespace assay::reference
