#include "backends/pool/row_batch.h"

#include <algorithm>
#include <span>
#include <utility>

#include "backends/runtime/request_rows.h"
#include "base/bytes.h"
#include "validator/passes/request_checks.h"

namespace assay {
namespace {

// Larger runs gain nothing from being joined, and the copy costs memory.
constexpr int64_t kMostJoinedBytes = int64_t{64} << 20;

bool DifferOnlyInRows(const Request& a, const Request& b) {
  return a.outputs == b.outputs &&
         std::ranges::equal(
             a.inputs, b.inputs, [](const TensorData& x, const TensorData& y) {
               return x.name == y.name && x.dtype == y.dtype &&
                      std::ranges::equal(std::span(x.dims).subspan(1),
                                         std::span(y.dims).subspan(1));
             });
}

}  // namespace

bool RowBatch::Add(const Request& request) {
  const int64_t rows = RowsOf(request);
  const int64_t bytes = TotalBytes(request.inputs);
  if (rows == 0 || rows > limits_.max_batch_rows - rows_ ||
      bytes > std::min(kMostJoinedBytes, limits_.max_request_bytes) - bytes_ ||
      (!requests_.empty() && !DifferOnlyInRows(*requests_[0], request)))
    return false;
  requests_.push_back(&request);
  rows_ += rows;
  bytes_ += bytes;
  return true;
}

Request RowBatch::Join() {
  Request joined = *requests_[0];
  joined_inputs_.assign(joined.inputs.size(), "");
  for (size_t i = 0; i < joined.inputs.size(); ++i) {
    TensorData& input = joined.inputs[i];
    joined_inputs_[i].reserve(input.bytes.size() / input.dims[0] * rows_);
    for (const Request* request : requests_)
      joined_inputs_[i] += AsText(request->inputs[i].bytes);
    input.dims[0] = rows_;
    input.bytes = AsBytes(joined_inputs_[i]);
  }
  return joined;
}

std::vector<RunOutput> RowBatch::Split(const RunOutput& joined) const {
  for (const v1::TensorHeader& header : joined.summary.outputs()) {
    if (header.shape().empty() || header.shape(0) != rows_ ||
        kUncutTypes.contains(*ParseTypeName(header.dtype())))
      return {};
  }
  std::vector<RunOutput> parts;
  int64_t first_row = 0;
  for (const Request* request : requests_) {
    const int64_t rows = request->inputs[0].dims[0];
    RunOutput part = {.backend = joined.backend,
                      .summary = joined.summary,
                      .times = joined.times,
                      .rows = rows,
                      .batch_rows = first_row == 0 ? rows_ : 0};
    for (v1::TensorHeader& header : *part.summary.mutable_outputs()) {
      const int64_t row_bytes = header.size_bytes() / rows_;
      header.set_shape(0, rows);
      header.set_size_bytes(rows * row_bytes);
      part.data.push_back(joined.data[part.data.size()].substr(
          first_row * row_bytes, rows * row_bytes));
    }
    for (v1::Placement& work : *part.summary.mutable_placement())
      work.set_macs(work.macs() / rows_ * rows);
    parts.push_back(std::move(part));
    first_row += rows;
  }
  return parts;
}

bool JoiningAdvisor::ShouldJoin() {
  constexpr int kLeastSamples = 6;
  constexpr int kQuestionsBetweenTries = 1024;
  constexpr double kWorthwhile = 0.8;
  const std::scoped_lock lock(mutex_);
  if (joined_.samples < kLeastSamples) return true;
  if (alone_.samples < kLeastSamples) return false;
  const bool pays = joined_.per_byte < kWorthwhile * alone_.per_byte;
  return ++questions_ % kQuestionsBetweenTries == 0 ? !pays : pays;
}

void JoiningAdvisor::Record(bool was_joined, std::chrono::nanoseconds time,
                            int64_t input_bytes) {
  constexpr double kRise = 1.002;
  if (input_bytes == 0) return;
  const double per_byte =
      static_cast<double>(time.count()) / static_cast<double>(input_bytes);
  const std::scoped_lock lock(mutex_);
  Cost& cost = was_joined ? joined_ : alone_;
  if (cost.samples == 0 || per_byte <= cost.per_byte) {
    cost.per_byte = per_byte;
  } else {
    // A busy machine slows both ways, and not only the one in use.
    const double rise = std::min(per_byte / cost.per_byte, kRise);
    alone_.per_byte *= rise;
    joined_.per_byte *= rise;
  }
  if (cost.samples < INT32_MAX) ++cost.samples;
}

}  // namespace assay
