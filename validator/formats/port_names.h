#ifndef ASSAY_VALIDATOR_FORMATS_PORT_NAMES_H_
#define ASSAY_VALIDATOR_FORMATS_PORT_NAMES_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace assay {

// Names a list of inputs or outputs as Port requires, whatever the file calls
// them.
class PortNames {
 public:
  // `role` is "input" or "output".
  explicit PortNames(const char* role) : role_(role) {}

  // For the next in the list.
  std::string Unique(std::string_view name) {
    const size_t position = taken_.size();
    std::string unique =
        name.empty() ? absl::StrCat(role_, "_", position) : ToUtf8(name);
    while (!taken_.insert(unique).second) {
      absl::StrAppend(&unique, "_", position);
      renamed_ = true;
    }
    return unique;
  }

  // Some name came twice.
  bool renamed() const { return renamed_; }

 private:
  const char* role_;
  absl::flat_hash_set<std::string> taken_;
  bool renamed_ = false;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_FORMATS_PORT_NAMES_H_
