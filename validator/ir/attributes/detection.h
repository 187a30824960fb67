#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_DETECTION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_DETECTION_H_

#include <array>
#include <cstdint>

namespace assay {

// kNonMaxSuppression: (boxes [n,4], scores [n], most results, IoU threshold,
// score threshold, sigma?) -> (indices [most], their scores [most] if there is
// a sigma, count). A sigma above 0 lowers the scores of overlapping boxes.
// Elements past the count are 0.
namespace suppression {
enum Input {
  kBoxes,
  kScores,
  kMostResults,
  kIouThreshold,
  kScoreThreshold,
  kSigma
};
}  // namespace suppression

// kClassSuppression: (boxes [batch,n,4], scores [batch,classes,n], most results
// of one class?, IoU threshold?, score threshold?) -> int64 [selected,3], with
// a row (batch, class, box) for each. The first two default to 0. Its inputs
// are numbered as those of kNonMaxSuppression.
struct ClassSuppressionAttributes {
  // A box is its centre and its size, and not two opposite corners.
  bool centered = false;
};

// kDetectionPostProcess: (box encodings [1,n,4 or more], scores [1,n,classes,
// or 1 more for the background], anchors [n,4]) -> (boxes [1,d,4], classes
// [1,d], scores [1,d], count [1]), with d = max_detections * classes_per_box.
// Encodings and anchors are (y, x, height, width) of the centre; boxes are
// (top, left, bottom, right). Rows that hold no detection are 0.
struct DetectionAttributes {
  int32_t classes = 0;
  int32_t max_detections = 0;
  // Suppresses within each class, and not among the boxes' best classes.
  bool per_class = false;
  // Of a box, the best this many classes are reported, unless `per_class`.
  int32_t classes_per_box = 1;
  // With `per_class`, the most detections of one class.
  int32_t detections_per_class = 0;
  float score_threshold = 0;
  float iou_threshold = 0;
  // What the encodings are divided by.
  std::array<float, 4> scales = {};
};

namespace detection {
enum Input { kEncodings, kScores, kAnchors };
enum Output { kBoxes, kClasses, kBestScores, kCount };
}  // namespace detection

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_DETECTION_H_
