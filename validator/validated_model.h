#ifndef ASSAY_VALIDATOR_VALIDATED_MODEL_H_
#define ASSAY_VALIDATOR_VALIDATED_MODEL_H_

#include <string>
#include <utility>
#include <vector>

#include "base/blob.h"
#include "validator/ir/graph.h"

namespace assay {

struct ModelFile {
  // A label, or the name by which the model refers to the file. Never opened.
  std::string name;
  Blob contents;
};

// The model first, then files that it names.
using ModelFiles = std::vector<ModelFile>;

// A model in which validation found no error. Immutable, and owns its bytes.
class ValidatedModel {
 public:
  const Graph& graph() const { return graph_; }
  // The least memory that any run of the main graph needs for its tensors.
  int64_t least_activation_bytes() const { return least_activation_bytes_; }
  // See FindBatchingObstacle().
  bool is_batchable() const { return is_batchable_; }
  // See Blob::ReleasePages().
  void ReleasePages() const {
    for (const ModelFile& file : files_) file.contents.ReleasePages();
  }

 private:
  friend class Excerpts;
  friend class ValidationPipeline;

  ValidatedModel(ModelFiles files, Graph graph, int64_t least_activation_bytes,
                 bool is_batchable = false)
      : files_(std::move(files)),
        graph_(std::move(graph)),
        least_activation_bytes_(least_activation_bytes),
        is_batchable_(is_batchable) {}

  ModelFiles files_;
  Graph graph_;
  int64_t least_activation_bytes_;
  bool is_batchable_;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_VALIDATED_MODEL_H_
