#ifndef ASSAY_BACKENDS_REFERENCE_REFERENCE_BACKEND_H_
#define ASSAY_BACKENDS_REFERENCE_REFERENCE_BACKEND_H_

#include <memory>

#include "backends/backend.h"

namespace assay {

// Plain kernels that define the right answer, and that every other backend
// falls back on.
std::shared_ptr<const Backend> MakeReferenceBackend();

}  // namespace assay

#endif  // ASSAY_BACKENDS_REFERENCE_REFERENCE_BACKEND_H_
