#include "validator/ir/limits.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace assay {
namespace {

constexpr bool kForServing = true;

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
    {&Limits::max_upload_seconds, "--max-upload-seconds",
     "Time for a model or a request to arrive", kForServing},
    {&Limits::max_concurrent_uploads, "--max-concurrent-uploads",
     "Models that arrive or wait for validation at one time", kForServing},
    {&Limits::max_store_bytes, "--max-store-bytes",
     "Size of all distinct stored files", kForServing},
    {&Limits::max_connections, "--max-connections",
     "Open connections to one port", kForServing},
    {&Limits::max_pending_bytes, "--max-pending-bytes",
     "Size of all requests and answers in memory; at most 1/4 of the "
     "container's",
     kForServing},
    {&Limits::max_json_depth, "--max-json-depth", "Nesting of a JSON body",
     kForServing},
    {&Limits::max_decompressed_bytes, "--max-decompressed-bytes",
     "Size that a compressed request expands to", kForServing},
    {&Limits::max_loaded_bytes, "--max-loaded-bytes",
     "Memory of all loaded models; at most 3/4 of the container's",
     kForServing},
    {&Limits::max_worker_bytes, "--max-worker-bytes",
     "Memory that one worker process allocates", kForServing},
    {&Limits::max_worker_deaths, "--max-worker-deaths",
     "Workers that a model kills in a row before its quarantine", kForServing},
    {&Limits::max_batch_rows, "--max-batch-rows",
     "Rows that requests are joined up to; 1 turns batching off", kForServing},
    {&Limits::max_sequences, "--max-sequences",
     "Sequences that are open at one time", kForServing},
    {&Limits::max_sequence_idle_seconds, "--max-sequence-idle-seconds",
     "Time that a sequence waits for its next request", kForServing},
    {&Limits::max_shared_regions, "--max-shared-regions",
     "Registered regions of shared memory", kForServing},

};

}  // namespace

std::span<const LimitInfo> AllLimits() { return kLimits; }

std::string DescribeLimit(const Limits& limits, int64_t Limits::* field) {
  return absl::StrFormat(
      "the limit of %d (%s)", limits.*field,
      std::ranges::find(kLimits, field, &LimitInfo::field)->flag);
}

}  // namespace assay
