#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_FILE_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_FILE_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "tflite_generated.h"
#include "validator/formats/unsupported.h"
#include "validator/ir/data_type.h"
#include "validator/validated_model.h"

namespace assay::tflite {

// kUnknown for a code that the format does not define.
DataType TypeOfCode(int code);

template <typename T>
uint32_t SizeOf(const flatbuffers::Vector<T>* list) {
  return list == nullptr ? 0 : list->size();
}

inline ByteSpan BytesOf(const flatbuffers::Vector<uint8_t>* list) {
  return list == nullptr ? ByteSpan()
                         : std::as_bytes(std::span(list->data(), list->size()));
}

inline std::string_view TextOf(const flatbuffers::String* text) {
  return text == nullptr ? std::string_view()
                         : std::string_view(text->c_str(), text->size());
}

// A TFLite file whose flatbuffer has passed structural verification.
class File {
 public:
  // `files` outlives the result.
  static absl::StatusOr<File> Verify(const ModelFiles& files);

  const fb::Model& model() const { return *fb::GetModel(bytes().data()); }

  // Empty for buffer 0 and for a buffer without data.
  absl::StatusOr<ByteSpan> Buffer(uint32_t index) const;
  // Unsupported() if the file that holds it was not given.
  absl::StatusOr<ByteSpan> ExternalBuffer(uint32_t id) const;
  // Data stored after the flatbuffer. `what` names it in a fault.
  absl::StatusOr<ByteSpan> Range(uint64_t offset, uint64_t size,
                                 const std::string& what) const;

  // Any number of tables can point at one list, so a small file could have the
  // importer copy or scan without end. All such work is charged here, against
  // an allowance that follows the file's size.
  absl::Status Charge(int64_t bytes);
  bool exhausted() const { return allowance_ < 0; }

  // Empty for an absent list.
  template <typename To, typename From>
  absl::StatusOr<std::vector<To>> Copy(const flatbuffers::Vector<From>* list) {
    RETURN_IF_ERROR(Charge(int64_t{SizeOf(list)} * sizeof(From)));
    std::vector<To> copy(SizeOf(list));
    // Real files hold 8-byte elements that are aligned to 4.
    for (size_t i = 0; i < copy.size(); ++i)
      copy[i] = LoadUnaligned<From>(list->Data(), i);
    return copy;
  }

  absl::StatusOr<int32_t> VariableId(const flatbuffers::String* container,
                                     const flatbuffers::String* name);

 private:
  explicit File(const ModelFiles& files);

  ByteSpan bytes() const { return files_->front().contents.bytes(); }

  const ModelFiles* files_;
  int64_t allowance_;
  std::map<uint32_t, const fb::ExternalBuffer*> external_buffers_;
  std::map<std::pair<std::string_view, std::string_view>, int32_t>
      variable_ids_;
};

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_FILE_H_
