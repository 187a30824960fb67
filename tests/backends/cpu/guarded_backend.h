#ifndef ASSAY_TESTS_BACKENDS_CPU_GUARDED_BACKEND_H_
#define ASSAY_TESTS_BACKENDS_CPU_GUARDED_BACKEND_H_

#include <memory>

#include "backends/backend.h"

namespace assay::test {

// Runs each kernel of `backend` twice, on copies of its tensors that start and
// then end at an inaccessible page. A stray read or write ends the process,
// even in instructions that a sanitizer cannot follow.
std::shared_ptr<const Backend> Guarded(std::shared_ptr<const Backend> backend);

}  // namespace assay::test

#endif  // ASSAY_TESTS_BACKENDS_CPU_GUARDED_BACKEND_H_
