#ifndef ASSAY_SERVER_STORE_OPEN_STORE_H_
#define ASSAY_SERVER_STORE_OPEN_STORE_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/store/model_store.h"
#include "validator/ir/limits.h"

namespace assay {

struct StoreOptions {
  // A folder, which is created if it is missing, or "s3://BUCKET[/PREFIX]".
  std::string location = "./assay-store";
  // If set, in place of `location`: someone else's models, to serve read-only.
  std::string repository;
  // If set, the name of a repository's model that has none of its own.
  std::string model_name;
  // For a repository: the names of the files that a model keeps weights in.
  std::function<absl::StatusOr<std::vector<std::string>>(const OpenFile&)>
      named_files;
  // Told, on any thread, of trouble that no caller is there to see.
  std::function<void(const absl::Status&)> warn = [](const absl::Status&) {};
};

absl::StatusOr<std::unique_ptr<ModelStore>> OpenStore(
    const StoreOptions& options, const Limits& limits);

}  // namespace assay

#endif  // ASSAY_SERVER_STORE_OPEN_STORE_H_
