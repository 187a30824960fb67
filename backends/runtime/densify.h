#ifndef ASSAY_BACKENDS_RUNTIME_DENSIFY_H_
#define ASSAY_BACKENDS_RUNTIME_DENSIFY_H_

#include <cstddef>
#include <span>

#include "validator/ir/graph.h"

namespace assay {

// Writes all the elements of a valid sparse constant.
void Densify(const Tensor& tensor, std::span<std::byte> dense);

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_DENSIFY_H_
