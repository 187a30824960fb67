#include "validator/ir/attributes/detection.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "backends/reference/families.h"
#include "backends/reference/suppression.h"

namespace assay::reference {
namespace {

float RealAt(const TensorView& tensor, int64_t index) {
  if (tensor.dtype == DataType::kFloat32)
    return tensor.as<const float>()[index];
  return static_cast<float>(tensor.as<const uint8_t>()[index] -
                            tensor.zero_point()) *
         tensor.scale();
}

class DetectionPostProcess {
 public:
  explicit DetectionPostProcess(KernelContext& context)
      : context_(context), options_(context.attrs<DetectionAttributes>()) {}

  absl::Status Run() {
    RETURN_IF_ERROR(DecodeBoxes());
    for (int i = 0; i < context_.output_count(); ++i)
      std::ranges::fill(context_.output(i).elements<float>(), 0);
    ASSIGN_OR_RETURN(const size_t count,
                     options_.per_class ? DetectPerClass() : DetectPerBox());
    *context_.output(detection::kCount).as<float>() = static_cast<float>(count);
    return absl::OkStatus();
  }

 private:
  float Score(int64_t box, int32_t label) const {
    const TensorView& scores = context_.input(detection::kScores);
    const float score =
        RealAt(scores, (box + 1) * scores.dims[2] - options_.classes + label);
    return std::isnan(score) ? -INFINITY : score;
  }

  absl::Status DecodeBoxes() {
    const TensorView& encodings = context_.input(detection::kEncodings);
    boxes_.resize(encodings.dims[1]);
    for (int64_t i = 0; i < std::ssize(boxes_); ++i) {
      const auto anchor = [&](int k) -> double {
        return RealAt(context_.input(detection::kAnchors), i * 4 + k);
      };
      const auto code = [&](int k) {
        return double{RealAt(encodings, i * encodings.dims[2] + k)} /
               options_.scales[k];
      };
      const auto y = static_cast<float>(code(0) * anchor(2) + anchor(0));
      const auto x = static_cast<float>(code(1) * anchor(3) + anchor(1));
      const auto half_height =
          static_cast<float>(0.5 * std::exp(code(2)) * anchor(2));
      const auto half_width =
          static_cast<float>(0.5 * std::exp(code(3)) * anchor(3));
      if (half_height < 0 || half_width < 0)
        return DataError("anchor %d has a negative height or width", i);
      boxes_[i] = {y - half_height, x - half_width, y + half_height,
                   x + half_width};
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<Candidate>> Suppress(
      const std::vector<float>& scores, int64_t most) {
    std::vector<Candidate> candidates;
    for (int32_t box = 0; box < std::ssize(scores); ++box) {
      if (scores[box] >= options_.score_threshold)
        candidates.push_back({scores[box], box});
    }
    return KeepBest(context_, boxes_, std::move(candidates),
                    options_.iou_threshold, most);
  }

  absl::StatusOr<size_t> DetectPerClass() {
    std::vector<Candidate> best;
    std::vector<float> scores(boxes_.size());
    const int64_t most =
        std::min(options_.detections_per_class, options_.max_detections);
    for (int32_t label = 0; label < options_.classes && !boxes_.empty();
         ++label) {
      for (size_t box = 0; box < boxes_.size(); ++box)
        scores[box] = Score(box, label);
      ASSIGN_OR_RETURN(const std::vector<Candidate> kept,
                       Suppress(scores, most));
      for (const Candidate& one : kept)
        best.push_back({one.score, one.box, label});
      if (std::ssize(best) <= options_.max_detections) continue;
      std::ranges::nth_element(best, best.begin() + options_.max_detections,
                               Better);
      best.resize(options_.max_detections);
    }
    std::ranges::sort(best, Better);
    for (size_t row = 0; row < best.size(); ++row) Write(row, best[row]);
    return best.size();
  }

  absl::StatusOr<size_t> DetectPerBox() {
    std::vector<float> scores(boxes_.size(), -INFINITY);
    for (size_t box = 0; box < boxes_.size(); ++box) {
      for (int32_t label = 0; label < options_.classes; ++label)
        scores[box] = std::max(scores[box], Score(box, label));
    }
    ASSIGN_OR_RETURN(const std::vector<Candidate> kept,
                     Suppress(scores, options_.max_detections));
    for (size_t i = 0; i < kept.size(); ++i) {
      std::vector<Candidate> labels(options_.classes);
      for (int32_t label = 0; label < options_.classes; ++label)
        labels[label] = {Score(kept[i].box, label), kept[i].box, label};
      std::ranges::sort(labels, Better);
      for (int32_t k = 0;
           k < std::min(options_.classes_per_box, options_.classes); ++k)
        Write(i * options_.classes_per_box + k, labels[k]);
    }
    return kept.size();
  }

  void Write(size_t row, const Candidate& found) {
    context_.output(detection::kBoxes).as<Box>()[row] = boxes_[found.box];
    context_.output(detection::kClasses).as<float>()[row] =
        static_cast<float>(found.label);
    context_.output(detection::kBestScores).as<float>()[row] = found.score;
  }

  KernelContext& context_;
  const DetectionAttributes& options_;
  std::vector<Box> boxes_;
};

absl::Status RunDetection(KernelContext& context) {
  return DetectionPostProcess(context).Run();
}

struct Waiting : Candidate {
  // How many of the selected boxes have lowered its score already.
  size_t compared = 0;

  bool operator<(const Waiting& other) const { return Better(other, *this); }
};

absl::StatusOr<std::vector<Candidate>> SelectBoxes(KernelContext& context,
                                                   float sigma) {
  const TensorView& boxes = context.input(suppression::kBoxes);
  const auto scores =
      context.input(suppression::kScores).elements<const float>();
  const float iou_threshold =
      *context.input(suppression::kIouThreshold).as<const float>();
  const float score_threshold =
      *context.input(suppression::kScoreThreshold).as<const float>();
  std::priority_queue<Waiting> queue;
  for (int32_t box = 0; box < std::ssize(scores); ++box) {
    if (scores[box] > score_threshold) queue.push({{scores[box], box}});
  }

  std::vector<Candidate> selected;
  while (!queue.empty() && std::ssize(selected) < context.output().count()) {
    RETURN_IF_ERROR(context.CheckRunning());
    const Waiting next = queue.top();
    queue.pop();
    float score = next.score;
    for (size_t i = selected.size();
         i > next.compared && score > score_threshold; --i) {
      const float iou = IntersectionOverUnion(
          BoxAt(boxes, next.box), BoxAt(boxes, selected[i - 1].box));
      if (sigma > 0) score *= std::exp(-0.5F / sigma * iou * iou);
      if (iou >= iou_threshold) score = -INFINITY;
    }
    if (score == next.score) {
      selected.push_back(next);
    } else if (score > score_threshold) {
      queue.push({{score, next.box}, selected.size()});
    }
  }
  return selected;
}

absl::Status RunSuppression(KernelContext& context) {
  const bool soft = context.has_input(suppression::kSigma);
  const float sigma =
      soft ? *context.input(suppression::kSigma).as<const float>() : 0;
  if (sigma < 0) return DataError("sigma is %g but must be at least 0", sigma);
  ASSIGN_OR_RETURN(const std::vector<Candidate> selected,
                   SelectBoxes(context, sigma));
  for (int64_t i = 0, most = context.output().count(); i < most; ++i) {
    const Candidate found =
        i < std::ssize(selected) ? selected[i] : Candidate{0, 0};
    context.output(0).as<int32_t>()[i] = found.box;
    if (soft) context.output(1).as<float>()[i] = found.score;
  }
  *context.output(context.output_count() - 1).as<int32_t>() =
      static_cast<int32_t>(selected.size());
  return absl::OkStatus();
}

absl::Status RunClassSuppression(KernelContext& context) {
  return SuppressByClass(context, KeepBest);
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kClassSuppression, RunClassSuppression},
    {OpKind::kDetectionPostProcess, RunDetection},
    {OpKind::kNonMaxSuppression, RunSuppression},
};

}  // namespace

std::span<const KernelEntry> DetectionKernels() { return kKernels; }

}  // namespace assay::reference
