#include "backends/pool/quarantine.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/str_format.h"

namespace assay {
namespace {

// The cause may pass, as a lack of memory does. One more death renews it.
constexpr std::chrono::minutes kTerm(5);

}  // namespace

void Quarantine::RecordDeath(const std::string& model_id,
                             const absl::Status& cause) {
  const std::scoped_lock lock(mutex_);
  Record& record = records_[model_id];
  record.last_cause = std::string(cause.message());
  if (++record.deaths >= limits_.max_worker_deaths)
    record.end = Clock::now() + kTerm;
}

void Quarantine::Clear(const std::string& model_id) {
  const std::scoped_lock lock(mutex_);
  records_.erase(model_id);
}

absl::Status Quarantine::Check(const std::string& model_id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = records_.find(model_id);
  if (found == records_.end() || Clock::now() >= found->second.end)
    return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrFormat(
      "the model is in quarantine for %d minutes, or until it is loaded again: "
      "%d of its workers died in a row, which reaches %s; the last time, %s",
      kTerm.count(), found->second.deaths,
      DescribeLimit(limits_, &Limits::max_worker_deaths),
      found->second.last_cause));
}

int Quarantine::size() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(std::ranges::count_if(
      records_,
      [](const auto& entry) { return Clock::now() < entry.second.end; }));
}

}  // namespace assay
