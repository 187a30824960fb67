#include "backends/runtime/row_sharing.h"

#include <algorithm>
#include <span>
#include <utility>

#include "backends/runtime/executor.h"
#include "backends/runtime/request_rows.h"
#include "base/status_macros.h"

namespace assay {
namespace {

// Both for one thread. Less does not repay waking it.
constexpr double kLeastMacs = 100'000;
// Each thread fetches all weights, where it would otherwise fetch its part.
constexpr double kLeastMacsForWeightByte = 8;

}  // namespace

struct RowSharing::Share {
  Share(std::shared_ptr<const Program> program, MemoryBudget& budget)
      : executor(std::move(program), /*threads=*/1, &budget) {}

  void Run(const Request& whole, int64_t first, int64_t end,
           const Cancellation& cancellation) {
    request = whole;
    for (TensorData& input : request.inputs) {
      const size_t row_bytes = input.bytes.size() / input.dims[0];
      input.dims[0] = end - first;
      input.bytes =
          input.bytes.subspan(first * row_bytes, input.dims[0] * row_bytes);
    }
    result = executor.Run(request, cancellation);
  }

  Executor executor;
  Request request;
  absl::StatusOr<RunResult> result;
};

RowSharing::RowSharing(std::shared_ptr<const Program> program,
                       RequestState& state)
    : program_(std::move(program)), state_(state) {}

RowSharing::~RowSharing() = default;

bool RowSharing::Suits(const Request& request) const {
  const int threads = state_.threads().size();
  if (threads == 1 || state_.threads().serial() || !program_->is_batchable() ||
      program_->preferred_backend().kind() != BackendKind::kCpu)
    return false;
  const int64_t rows = RowsOf(request);
  // Threads that have a row fewer idle for at most an eighth of the time.
  const int64_t missing = (threads - rows % threads) % threads;
  const int64_t bytes = TotalBytes(request.inputs);
  if (rows < threads || 8 * missing > rows + missing ||
      bytes >= too_many_bytes_)
    return false;
  const auto weight_bytes = static_cast<double>(program_->packed_bytes());
  return !macs_ ||
         *macs_ * static_cast<double>(bytes) / threads >=
             std::max(kLeastMacs, kLeastMacsForWeightByte * weight_bytes);
}

void RowSharing::Learn(const Request& request, const RunResult& result) {
  double macs = 0;
  for (const Work& work : result.placement)
    macs += static_cast<double>(work.macs);
  if (const int64_t bytes = TotalBytes(request.inputs); bytes > 0)
    macs_ = macs / static_cast<double>(bytes);
}

absl::StatusOr<RunResult> RowSharing::Run(const Request& request,
                                          const Cancellation& cancellation) {
  const int threads = state_.threads().size();
  while (std::ssize(shares_) < threads)
    shares_.push_back(std::make_unique<Share>(program_, state_.budget()));
  const int64_t rows = request.inputs[0].dims[0];
  state_.threads().ParallelFor(threads, [&](int64_t i, int /*thread*/) {
    shares_[i]->Run(request, rows * i / threads, rows * (i + 1) / threads,
                    cancellation);
  });
  absl::StatusOr<RunResult> whole = Join(rows);
  if (absl::IsResourceExhausted(whole.status()))
    too_many_bytes_ = TotalBytes(request.inputs);
  return whole;
}

absl::StatusOr<RunResult> RowSharing::Join(int64_t rows) {
  RunResult whole;
  for (const std::unique_ptr<Share>& share : shares_) {
    RETURN_IF_ERROR(share->result.status());
    for (size_t i = 0; i < whole.placement.size(); ++i) {
      const Work& work = share->result->placement[i];
      whole.placement[i] = {work.operations,
                            SaturatingAdd(whole.placement[i].macs, work.macs)};
    }
  }
  outputs_.resize(shares_[0]->result->outputs.size());
  joined_.resize(std::max(joined_.size(), outputs_.size()));
  for (size_t i = 0; i < outputs_.size(); ++i)
    RETURN_IF_ERROR(JoinOutput(i, rows));
  whole.outputs = outputs_;
  return whole;
}

absl::Status RowSharing::JoinOutput(size_t output, int64_t rows) {
  TensorData& joined = outputs_[output] = shares_[0]->result->outputs[output];
  for (const std::unique_ptr<Share>& share : shares_) {
    const Extents& dims = share->result->outputs[output].dims;
    if (kUncutTypes.contains(joined.dtype) || dims.empty() ||
        dims[0] != share->request.inputs[0].dims[0] ||
        !std::ranges::equal(std::span(dims).subspan(1),
                            std::span(joined.dims).subspan(1))) {
      too_many_bytes_ = 0;
      return absl::UnimplementedError("an output does not consist of rows");
    }
  }
  joined.dims[0] = rows;
  const int64_t bytes = ByteSize(joined.dtype, Product(joined.dims));
  RETURN_IF_ERROR(joined_[output].Reserve(bytes, state_.budget()));
  std::byte* to = joined_[output].data();
  joined.bytes = {to, static_cast<size_t>(bytes)};
  for (const std::unique_ptr<Share>& share : shares_)
    to = std::ranges::copy(share->result->outputs[output].bytes, to).out;
  return absl::OkStatus();
}

void RowSharing::ReleaseMemory() {
  shares_.clear();
  joined_.clear();
}

}  // namespace assay
