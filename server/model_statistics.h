#ifndef ASSAY_SERVER_MODEL_STATISTICS_H_
#define ASSAY_SERVER_MODEL_STATISTICS_H_

#include <array>
#include <chrono>
#include <cstdint>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "backends/pool/run_output.h"

namespace assay {

// What Triton counts of one version of a model.
struct ModelStatistics {
  enum Failure { kRejected, kCanceled, kBackend, kOther, kFailureKinds };

  void Record(const absl::StatusOr<RunOutput>& output,
              std::chrono::nanoseconds time);

  std::chrono::system_clock::time_point last_inference;
  int64_t successes = 0;
  std::array<int64_t, kFailureKinds> failures = {};
  int64_t rows = 0;
  int64_t executions = 0;
  std::chrono::nanoseconds success_time{};
  std::chrono::nanoseconds failure_time{};
  // Sums over the successes.
  RunTimes stages;
};

// The nv_inference_* series of these versions, in Prometheus's text format.
struct VersionSeries {
  std::string model;
  int64_t version = 0;
  const ModelStatistics* statistics = nullptr;
  int pending = 0;
};
std::string FormatTritonMetrics(std::span<const VersionSeries> versions);

}  // namespace assay

#endif  // ASSAY_SERVER_MODEL_STATISTICS_H_
