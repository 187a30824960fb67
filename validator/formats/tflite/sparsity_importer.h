#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_SPARSITY_IMPORTER_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_SPARSITY_IMPORTER_H_

#include "absl/status/statusor.h"
#include "validator/formats/tflite/file.h"
#include "validator/ir/shape.h"
#include "validator/ir/sparsity.h"

namespace assay::tflite {

// Checks all of tflite/sparsity for a tensor with these extents, but for the
// size of its buffer.
absl::StatusOr<Sparsity> ImportSparsity(File& file, const fb::Sparsity& source,
                                        const Extents& extents);

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_SPARSITY_IMPORTER_H_
