#include "validator/ir/limits.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace assay {
namespace {

constexpr LimitInfo kLimits[] = {
    {&Limits::max_model_bytes, "--max-model-bytes",
     "Size of all of a model's files"},
    {&Limits::max_model_files, "--max-model-files", "Files in one upload"},
    {&Limits::max_operators, "--max-operators", "Operators in all subgraphs"},
    {&Limits::max_tensors, "--max-tensors", "Tensors in all subgraphs"},
    {&Limits::max_rank, "--max-rank", "Axes of a tensor"},
    {&Limits::max_nesting, "--max-nesting",
     "Depth of subgraphs that call subgraphs"},
    {&Limits::max_findings, "--max-findings",
     "Findings of each severity that a report lists"},
    {&Limits::max_memory_bytes, "--max-memory-bytes",
     "Tensors that one run computes; also constants that a model expands when "
     "it loads"},
    {&Limits::max_run_seconds, "--max-run-seconds",
     "Time for one run or one validation"},
    {&Limits::max_request_bytes, "--max-request-bytes",
     "Size of one request's inputs"},
    {&Limits::max_queued_requests, "--max-queued-requests",
     "Requests waiting for one device"},
    {&Limits::max_workers, "--max-workers",
     "Worker processes that hold a loaded model"},
};

}  // namespace

std::span<const LimitInfo> AllLimits() { return kLimits; }

std::string DescribeLimit(const Limits& limits, int64_t Limits::* field) {
  return absl::StrFormat(
      "the limit of %d (%s)", limits.*field,
      std::ranges::find(kLimits, field, &LimitInfo::field)->flag);
}

}  // namespace assay
