#ifndef ASSAY_SERVER_STORE_STAGED_MODEL_H_
#define ASSAY_SERVER_STORE_STAGED_MODEL_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/v1/store.pb.h"
#include "backends/pool/model_source.h"
#include "base/digest.h"
#include "base/files.h"
#include "validator/ir/limits.h"

namespace assay {

absl::Status ModelIsTooLarge(const Limits& limits);

// A model's files, written to disk as they arrive. Whatever a store has not
// taken is removed with this object.
class StagedModel {
 public:
  struct File {
    std::string name;
    int64_t size_bytes = 0;
    Digester contents;
    std::unique_ptr<ScratchFile> scratch;
  };

  StagedModel(Path folder, const Limits& limits);

  // RESOURCE_EXHAUSTED past the limits on a model's bytes and files.
  absl::Status Append(const v1::FileChunk& chunk);

  const std::vector<File>& files() const { return files_; }
  int64_t size_bytes() const { return size_bytes_; }
  // With the files, their size and their digest.
  v1::Manifest Describe() const;
  // As in ModelInfo.
  std::string digest() const { return Describe().model().digest(); }

  // Must not outlive this object. Its id is unique in the process.
  ModelSource source() const;

 private:
  absl::Status StartFile(const std::string& name);

  Path folder_;
  Limits limits_;
  std::string id_;
  std::vector<File> files_;
  int64_t size_bytes_ = 0;
};

}  // namespace assay

#endif  // ASSAY_SERVER_STORE_STAGED_MODEL_H_
