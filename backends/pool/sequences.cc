#include "backends/pool/sequences.h"

#include <chrono>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text.h"

namespace assay {

absl::StatusOr<std::shared_ptr<Sequence>> Sequences::Find(
    const std::string& model_id, const Caller& caller,
    const SequenceStep& step) {
  constexpr size_t kLongestId = 1024;
  if (step.id.size() > kLongestId) {
    return absl::InvalidArgumentError(
        absl::StrCat("a sequence's id has at most ", kLongestId, " bytes"));
  }
  const Key key = {model_id, caller.identity, step.id};
  std::shared_ptr<Sequence> replaced;
  const std::scoped_lock lock(mutex_);
  const auto found = open_.find(key);
  if (!step.starts) {
    if (found != open_.end()) return found->second;
    return absl::InvalidArgumentError(absl::StrFormat(
        "the sequence %s is not open: it had no request with sequence_start, "
        "has ended, or was idle for more seconds than %s",
        Quote(step.id),
        DescribeLimit(limits_, &Limits::max_sequence_idle_seconds)));
  }
  if (found == open_.end() && std::ssize(open_) >= limits_.max_sequences) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the open sequences have reached ",
                     DescribeLimit(limits_, &Limits::max_sequences)));
  }
  replaced = std::exchange(open_[key], std::make_shared<Sequence>());
  return open_[key];
}

void Sequences::Remove(const Sequence& sequence) {
  RemoveIf([&](const Entry& entry) { return entry.second.get() == &sequence; });
}

void Sequences::RemoveModel(const std::string& model_id) {
  RemoveIf(
      [&](const Entry& entry) { return std::get<0>(entry.first) == model_id; });
}

void Sequences::RemoveIdle() {
  const Clock::time_point since =
      Clock::now() - std::chrono::seconds(limits_.max_sequence_idle_seconds);
  RemoveIf([&](const Entry& entry) {
    return entry.second.use_count() == 1 &&
           entry.second->last_use.load() < since;
  });
}

int Sequences::size() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(open_.size());
}

void Sequences::RemoveIf(absl::FunctionRef<bool(const Entry&)> condition) {
  std::vector<std::shared_ptr<Sequence>> removed;
  const std::scoped_lock lock(mutex_);
  std::erase_if(open_, [&](const Entry& entry) {
    if (!condition(entry)) return false;
    removed.push_back(entry.second);
    return true;
  });
}

}  // namespace assay
