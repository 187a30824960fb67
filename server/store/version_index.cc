#include "server/store/version_index.h"

#include <algorithm>

#include "base/status_macros.h"
#include "server/store/model_store.h"

namespace assay {

void VersionIndex::Put(v1::Manifest manifest) {
  const Key key(manifest.model().name(), manifest.model().version());
  manifests_[key] = std::move(manifest);
}

absl::StatusOr<std::vector<const v1::Manifest*>> VersionIndex::Select(
    const std::string& name, int64_t version) const {
  ASSIGN_OR_RETURN(const v1::Manifest* one, Find(name, version));
  if (version != 0) return std::vector{one};
  std::vector<const v1::Manifest*> all;
  for (auto it = manifests_.lower_bound({name, 0});
       it != manifests_.end() && it->first.first == name; ++it)
    all.push_back(&it->second);
  return all;
}

absl::StatusOr<const v1::Manifest*> VersionIndex::Find(const std::string& name,
                                                       int64_t version) const {
  const int64_t highest = Highest(name);
  if (highest == 0) return ModelNotFound(name, 0);
  const auto found = manifests_.find({name, version == 0 ? highest : version});
  if (found == manifests_.end()) return ModelNotFound(name, version);
  return &found->second;
}

int64_t VersionIndex::Highest(const std::string& name) const {
  auto last = manifests_.upper_bound({name, INT64_MAX});
  if (last == manifests_.begin() || (--last)->first.first != name) return 0;
  return last->first.second;
}

std::vector<v1::ModelInfo> VersionIndex::List(const std::string& name,
                                              const v1::ModelRef& after,
                                              int64_t count) const {
  std::vector<v1::ModelInfo> models;
  for (auto it = manifests_.upper_bound(
           std::max(Key(after.name(), after.version()), {name, 0}));
       it != manifests_.end() && std::ssize(models) < count; ++it) {
    if (!name.empty() && it->first.first != name) break;
    models.push_back(it->second.model());
  }
  return models;
}

}  // namespace assay
