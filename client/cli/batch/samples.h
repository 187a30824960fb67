#ifndef ASSAY_CLIENT_CLI_BATCH_SAMPLES_H_
#define ASSAY_CLIENT_CLI_BATCH_SAMPLES_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/tensor.h"
#include "client/cli/batch/folder.h"
#include "validator/ir/limits.h"

namespace assay::cli {

// The `index`-th of `count` parts, from 0.
struct Shard {
  int64_t index = 0;
  int64_t count = 1;
};

// One shard of what --inputs names. Thread-safe.
class Samples {
 public:
  // `places` are one folder, or arrays as "[NAME=]FILE.npy".
  static absl::StatusOr<std::unique_ptr<Samples>> Open(
      std::span<const std::string> places, Shard shard, const Limits& limits);
  virtual ~Samples() = default;

  // Tells these inputs from others, wherever they are mounted.
  virtual std::string Identity() const = 0;

  virtual absl::Status List(const Folder::Visitor& visit) const = 0;
  // A row of an array keeps a first axis of 1.
  virtual absl::StatusOr<std::vector<client::Tensor>> Read(
      const std::string& name) const = 0;
};

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_BATCH_SAMPLES_H_
