#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_LOSS_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_LOSS_H_

#include <cstdint>
#include <optional>

namespace assay {

// kLoss: (log-probabilities [N,C,...], labels [N,...], optional weights [C]) ->
// for each label, minus its weight times its log-probability.
struct LossAttributes {
  enum Input : uint8_t { kInput, kLabels, kWeights };
  enum class Total : uint8_t {
    // A scalar: the sum over that of the labels' weights.
    kMean,
    kSum,
    // The output has the labels' shape.
    kNone,
  };

  Total total = Total::kMean;
  // A label that has no loss and no weight. It need not be a class.
  std::optional<int64_t> ignored_label;
  // The input holds scores, whose log-softmax along C is taken first and is an
  // optional second output.
  bool from_scores = false;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_LOSS_H_
