#ifndef ASSAY_VALIDATOR_REPORT_FINDINGS_H_
#define ASSAY_VALIDATOR_REPORT_FINDINGS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "validator/ir/graph.h"
#include "validator/report/rule.h"

namespace assay {

// Positions in the graph. -1 where a part does not apply.
struct Location {
  int32_t subgraph = -1;
  int32_t node = -1;
  TensorId tensor = kNoTensor;

  friend bool operator==(const Location&, const Location&) = default;
};

struct Finding {
  Rule rule;
  Severity severity;
  Location location;
  std::string message;
  // Unset for the rule's general advice.
  std::optional<std::string> hint;

  friend bool operator==(const Finding&, const Finding&) = default;
};

// Collects findings, and keeps a bounded number of each severity, so that
// warnings never crowd out an error.
class Findings {
 public:
  explicit Findings(int64_t limit) : limit_(limit) {}

  // Each records `fault` unless it is OK, and returns whether it was OK.
  bool Check(const absl::Status& fault, const Location& location = {}) {
    return Add(Severity::kError, fault, location);
  }
  bool Warn(const absl::Status& fault, const Location& location = {}) {
    return Add(Severity::kWarning, fault, location);
  }
  bool Add(Severity severity, const absl::Status& fault,
           const Location& location);

  // Also counts those that were not kept.
  int64_t count(Severity severity) const {
    return counts_[static_cast<size_t>(severity)];
  }
  bool has_errors() const { return count(Severity::kError) > 0; }
  int64_t omitted() const { return omitted_; }
  const std::vector<Finding>& kept() const { return kept_; }

 private:
  int64_t limit_;
  int64_t omitted_ = 0;
  std::array<int64_t, 4> counts_ = {};
  std::vector<Finding> kept_;
};

// `tensor 3 "dense/w"`, `tensor "x"` or `attribute "axes"`.
std::string TensorLabel(const Subgraph& subgraph, TensorId id);
// Puts the tensor's label before a message that calls it "it". Keeps OK as it
// is.
absl::Status AboutTensor(const absl::Status& status, const Subgraph& subgraph,
                         TensorId id);
// `operator 7 (CONV_2D)` or `operator 7 (Conv "stem")`.
std::string NodeLabel(const Node& node);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REPORT_FINDINGS_H_
