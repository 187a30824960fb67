#include "validator/formats/tflite/file.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "validator/report/fault.h"

namespace assay::tflite {
namespace {

absl::StatusOr<ByteSpan> Slice(ByteSpan file, uint64_t offset, uint64_t size,
                               const std::string& what) {
  if (size > file.size() || offset > file.size() - size) {
    return Fault(Rule::kTfliteBufferOffset,
                 "%s has %d bytes at offset %d, but the file has only %d", what,
                 size, offset, file.size());
  }
  return file.subspan(offset, size);
}

}  // namespace

DataType TypeOfCode(int code) {
  using enum DataType;
  constexpr DataType kTypes[] = {
      kFloat32,  kFloat16,  kInt32,     kUint8,      kInt64,     kString,
      kBool,     kInt16,    kComplex64, kInt8,       kFloat64,   kComplex128,
      kUint64,   kResource, kVariant,   kUint32,     kUint16,    kInt4,
      kBfloat16, kInt2,     kUint4,     kFloat8E4M3, kFloat8E5M2};
  return code >= 0 && code < std::ssize(kTypes) ? kTypes[code] : kUnknown;
}

absl::StatusOr<File> File::Verify(const ModelFiles& files) {
  const ByteSpan bytes = files.front().contents.bytes();
  // In a larger file, the rest is data stored by offset.
  const size_t size =
      std::min<size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  constexpr int kMaxDepth = 16;
  // Tables can be shared, but a real file spends 4 bytes or more on each visit.
  const auto max_tables = static_cast<flatbuffers::uoffset_t>(size / 4 + 64);
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(bytes.data()),
                                 size, kMaxDepth, max_tables);
  if (!fb::VerifyModelBuffer(verifier)) {
    return Fault(Rule::kTfliteFlatbuffer,
                 "the file is truncated or damaged: a table, list or string "
                 "does not lie whole and aligned within its %d bytes",
                 bytes.size());
  }
  return File(files);
}

File::File(const ModelFiles& files)
    : files_(&files),
      allowance_(4 * std::ssize(bytes()) + (int64_t{16} << 20)) {
  for (uint32_t i = 0; i < SizeOf(model().external_buffers()); ++i) {
    const fb::ExternalBuffer* buffer = model().external_buffers()->Get(i);
    external_buffers_.emplace(buffer->id(), buffer);
  }
}

absl::StatusOr<ByteSpan> File::Buffer(uint32_t index) const {
  if (index == 0) return ByteSpan();
  if (index >= SizeOf(model().buffers())) {
    return Fault(Rule::kTfliteBufferIndex,
                 "it refers to buffer %d, but the file has %d buffers", index,
                 SizeOf(model().buffers()));
  }
  const fb::Buffer& buffer = *model().buffers()->Get(index);
  if (buffer.offset() > 1)
    return Range(buffer.offset(), buffer.size(),
                 absl::StrCat("buffer ", index));
  return BytesOf(buffer.data());
}

absl::StatusOr<ByteSpan> File::ExternalBuffer(uint32_t id) const {
  const auto found = external_buffers_.find(id);
  if (found == external_buffers_.end()) {
    return Fault(
        Rule::kTfliteBufferOffset,
        "it refers to external buffer %d, which the file does not list", id);
  }
  const fb::ExternalBuffer& buffer = *found->second;
  if (buffer.file() >= SizeOf(model().external_files())) {
    return Fault(
        Rule::kTfliteBufferOffset,
        "external buffer %d is in group %d, but the file has %d groups", id,
        buffer.file(), SizeOf(model().external_files()));
  }
  const std::string_view name =
      TextOf(model().external_files()->Get(buffer.file())->name());
  const auto file =
      std::find_if(files_->begin() + 1, files_->end(),
                   [&](const ModelFile& other) { return other.name == name; });
  if (file == files_->end()) {
    return Unsupported(absl::StrCat("its data is in the file ", Quote(name),
                                    ", which was not given"));
  }
  if (const std::string_view packing = TextOf(buffer.packing());
      !packing.empty()) {
    return Unsupported(absl::StrCat("its data is packed as ", Quote(packing)));
  }
  return Slice(file->contents.bytes(), buffer.offset(), buffer.length(),
               absl::StrCat("external buffer ", id));
}

absl::StatusOr<ByteSpan> File::Range(uint64_t offset, uint64_t size,
                                     const std::string& what) const {
  return Slice(bytes(), offset, size, what);
}

absl::Status File::Charge(int64_t bytes) {
  allowance_ -= bytes;
  if (!exhausted()) return absl::OkStatus();
  return Fault(Rule::kLimitGraphSize,
               "tables share their lists so often that the graph would be over "
               "4 times the size of the file");
}

absl::StatusOr<int32_t> File::VariableId(const flatbuffers::String* container,
                                         const flatbuffers::String* name) {
  RETURN_IF_ERROR(
      Charge(std::ssize(TextOf(container)) + std::ssize(TextOf(name))));
  return variable_ids_
      .try_emplace({TextOf(container), TextOf(name)}, variable_ids_.size())
      .first->second;
}

}  // namespace assay::tflite
