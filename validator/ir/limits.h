#ifndef ASSAY_VALIDATOR_IR_LIMITS_H_
#define ASSAY_VALIDATOR_IR_LIMITS_H_

#include <cstdint>
#include <span>
#include <string>

namespace assay {

// Every limit that Assay enforces. AllLimits() says what each one bounds.
struct Limits {
  int64_t max_model_bytes = int64_t{16} << 30;
  int64_t max_model_files = 1024;
  int64_t max_operators = 1'000'000;
  int64_t max_tensors = 4'000'000;
  int64_t max_rank = 16;
  int64_t max_nesting = 64;
  int64_t max_findings = 200;
  int64_t max_memory_bytes = int64_t{8} << 30;
  int64_t max_run_seconds = 60;
  int64_t max_request_bytes = (int64_t{2} << 30) - 1;
  int64_t max_queued_requests = 256;
  int64_t max_workers = 32;

  int64_t max_upload_seconds = 3600;
  int64_t max_concurrent_uploads = 64;
  int64_t max_store_bytes = int64_t{16} << 40;
  int64_t max_connections = 1024;
  int64_t max_pending_bytes = int64_t{16} << 30;
  int64_t max_json_depth = 64;
  int64_t max_decompressed_bytes = (int64_t{2} << 30) - 1;
  int64_t max_loaded_bytes = int64_t{1} << 40;
  int64_t max_worker_bytes = int64_t{64} << 30;
  int64_t max_worker_deaths = 4;
  int64_t max_batch_rows = 64;
  int64_t max_sequences = 256;
  int64_t max_sequence_idle_seconds = 60;
  int64_t max_shared_regions = 1024;
};

struct LimitInfo {
  int64_t Limits::* field;
  // Such as "--max-rank".
  const char* flag;
  const char* description;
  // Only `assay serve` has the flag, and no report depends on it.
  bool is_for_serving = false;
};

std::span<const LimitInfo> AllLimits();

// "the limit of 16 (--max-rank)", for a refusal's message.
std::string DescribeLimit(const Limits& limits, int64_t Limits::* field);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_LIMITS_H_
