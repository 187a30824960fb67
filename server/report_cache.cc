#include "server/report_cache.h"

#include <utility>

namespace assay {

std::shared_ptr<const v1::Report> ReportCache::Find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = places_.find(key);
  if (found == places_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->report;
}

std::shared_ptr<const v1::Report> ReportCache::Add(const std::string& key,
                                                   v1::Report report) {
  constexpr size_t kMostBytes = size_t{32} << 20;
  const size_t bytes = report.SpaceUsedLong() + 2 * key.size();
  auto shared = std::make_shared<const v1::Report>(std::move(report));
  const std::scoped_lock lock(mutex_);
  if (bytes > kMostBytes || places_.contains(key)) return shared;
  entries_.push_front({key, shared, bytes});
  places_[key] = entries_.begin();
  for (bytes_ += bytes; bytes_ > kMostBytes; entries_.pop_back()) {
    bytes_ -= entries_.back().bytes;
    places_.erase(entries_.back().key);
  }
  return shared;
}

}  // namespace assay
