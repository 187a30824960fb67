#ifndef ASSAY_SERVER_STORE_VERSION_INDEX_H_
#define ASSAY_SERVER_STORE_VERSION_INDEX_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/v1/store.pb.h"

namespace assay {

// Manifests by name and version, which answer ModelStore's questions of the
// same names. Not thread-safe.
class VersionIndex {
 public:
  void Put(v1::Manifest manifest);
  void Remove(const std::string& name, int64_t version) {
    manifests_.erase({name, version});
  }

  // One version, or for 0 all of them in order. Never empty. They last until
  // they are removed.
  absl::StatusOr<std::vector<const v1::Manifest*>> Select(
      const std::string& name, int64_t version) const;
  absl::StatusOr<const v1::Manifest*> Find(const std::string& name,
                                           int64_t version) const;
  // 0 if there is none.
  int64_t Highest(const std::string& name) const;
  std::vector<v1::ModelInfo> List(const std::string& name,
                                  const v1::ModelRef& after,
                                  int64_t count) const;

 private:
  using Key = std::pair<std::string, int64_t>;
  std::map<Key, v1::Manifest> manifests_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_STORE_VERSION_INDEX_H_
