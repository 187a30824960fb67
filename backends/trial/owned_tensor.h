#ifndef ASSAY_BACKENDS_TRIAL_OWNED_TENSOR_H_
#define ASSAY_BACKENDS_TRIAL_OWNED_TENSOR_H_

#include <cstdint>
#include <string>

#include "validator/request.h"

namespace assay {

// A tensor that owns its bytes, which are as in TensorData.
struct OwnedTensor {
  DataType dtype = DataType::kUnknown;
  Extents dims;
  std::string bytes;

  static OwnedTensor Of(const TensorData& tensor);
  // Of a type other than string.
  static OwnedTensor Zeros(DataType dtype, Extents dims);
  TensorData View(std::string name = "") const;

  // The elements as numbers. A complex element is two of them, and a string or
  // a handle is none.
  DataType number_type() const;
  int64_t number_count() const;
  double number(int64_t index) const;
  // `number` must fit. Does nothing to types under 8 bits and to minifloats.
  void set_number(int64_t index, double number);
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_TRIAL_OWNED_TENSOR_H_
