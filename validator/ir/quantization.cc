#include "validator/ir/quantization.h"

#include "absl/strings/str_format.h"

namespace assay {

std::string Quantization::ToString() const {
  if (blocks)
    return absl::StrFormat("one scale for each block of %d",
                           blocks->block_size);
  if (empty()) return "no scale";
  if (per_axis())
    return absl::StrFormat("%d scales on axis %d", scales.size(), axis);
  return absl::StrFormat("scale %.8g and zero point %d", scale(), zero_point());
}

}  // namespace assay
