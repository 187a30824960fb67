#ifndef ASSAY_VALIDATOR_TARGETS_SHARED_LIMITS_H_
#define ASSAY_VALIDATOR_TARGETS_SHARED_LIMITS_H_

#include <cstdint>

#include "validator/ir/node_view.h"
#include "validator/targets/demands.h"
#include "validator/targets/features.h"

namespace assay {

inline constexpr int kAnyRank = INT32_MAX;

// A form of some operators that a runtime lacks.
struct Gap {
  const char* operators;
  Feature feature;
};

// Words the refusals that NNAPI and Arm NN have in common.
class SharedLimits {
 public:
  // `rule` is for a limit on an operator that the runtime has.
  SharedLimits(const char* runtime, Rule rule, Demands& demands)
      : runtime_(runtime), rule_(rule), demands_(demands) {}

  // Each returns whether the limits hold.
  bool CheckData(const NodeView& op, const Location& at, TypeSet types,
                 int max_rank) const;
  bool CheckAbsent(const NodeView& op, const Location& at,
                   const Feature& feature) const;
  // Against the forms of ONNX operators that neither runtime has.
  bool CheckOnnxForm(const NodeView& op, const Location& at) const;

  // Sparse, blockwise and per-axis forms. `rule` is for the first two.
  void CheckEncoding(const Tensor& tensor, const Location& at, Rule rule) const;

  // For an operator that the runtime's table lacks, or an opaque builtin.
  void RefuseOperator(const NodeView& op, const Location& at, Rule rule) const;

 private:
  const char* runtime_;
  Rule rule_;
  Demands& demands_;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_SHARED_LIMITS_H_
