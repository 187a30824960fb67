#ifndef ASSAY_VALIDATOR_VALIDATE_H_
#define ASSAY_VALIDATOR_VALIDATE_H_

#include <memory>
#include <vector>

#include "assay/v1/report.pb.h"
#include "validator/ir/limits.h"
#include "validator/targets/target.h"
#include "validator/validated_model.h"

namespace assay {

struct ValidateOptions {
  Limits limits;
  std::vector<Target> targets;
  // Also look for NaN and infinite weights, which reads them all.
  bool check_weights = false;
  // Also fill in the report's `graphs`.
  bool outline_graphs = false;
};

struct Validation {
  // Complete but for `backends`, which the validator knows nothing of.
  v1::Report report;
  // Null unless the report is valid.
  std::shared_ptr<const ValidatedModel> model;
};

// Takes any bytes at all. Thread-safe.
Validation Validate(ModelFiles files, const ValidateOptions& options = {});

}  // namespace assay

#endif  // ASSAY_VALIDATOR_VALIDATE_H_
