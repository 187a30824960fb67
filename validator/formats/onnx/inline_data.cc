#include "validator/formats/onnx/inline_data.h"

#include <string>
#include <utility>

#include "base/status_macros.h"
#include "validator/ir/shape.h"
#include "validator/report/fault.h"

namespace assay::onnx {
namespace {

using enum DataType;
using Storage = std::vector<std::shared_ptr<const void>>;

const char* FieldName(DataField field) {
  switch (field) {
    case DataField::kFloats:
      return "float_data";
    case DataField::kInt32s:
      return "int32_data";
    case DataField::kStrings:
      return "string_data";
    case DataField::kInt64s:
      return "int64_data";
    case DataField::kRaw:
      return "raw_data";
    case DataField::kDoubles:
      return "double_data";
    case DataField::kUint64s:
      return "uint64_data";
  }
  return "";
}

DataField TypedField(DataType type) {
  if (type == kFloat32 || type == kComplex64) return DataField::kFloats;
  if (type == kFloat64 || type == kComplex128) return DataField::kDoubles;
  if (type == kUint32 || type == kUint64) return DataField::kUint64s;
  if (type == kInt64) return DataField::kInt64s;
  return type == kString ? DataField::kStrings : DataField::kInt32s;
}

absl::StatusOr<DataField> FieldOf(const TensorMessage& tensor, DataType type) {
  const DataField typed = TypedField(type);
  if (tensor.fields.empty()) return type == kString ? typed : DataField::kRaw;
  if (tensor.fields.size() > 1) {
    return Fault(Rule::kOnnxTensorData,
                 "it has both %s and %s, but may have only one",
                 FieldName(tensor.fields[0]), FieldName(tensor.fields[1]));
  }
  const DataField field = tensor.fields[0];
  if (field == typed || (field == DataField::kRaw && type != kString))
    return field;
  return Fault(Rule::kOnnxTensorData,
               "it is %s, so its elements belong in %s, not in %s",
               TypeName(type), FieldName(typed), FieldName(field));
}

template <typename Container>
ByteSpan Keep(Container elements, Storage& storage) {
  const auto kept = std::make_shared<Container>(std::move(elements));
  storage.push_back(kept);
  return std::as_bytes(std::span(*kept));
}

class FieldDecoder {
 public:
  FieldDecoder(const TensorMessage& tensor, DataType type, DataField field,
               Storage& storage)
      : tensor_(tensor),
        type_(type),
        field_(field),
        count_(Product(tensor.dims)),
        storage_(storage) {}

  // Raw bytes and floats lie in the file as they do in memory.
  absl::StatusOr<ByteSpan> Verbatim() const {
    std::string_view first;
    std::string joined;
    ForEachPiece(tensor_, field_, [&](std::string_view piece) {
      // Of raw data that comes twice, the last counts.
      if (first.empty() || field_ == DataField::kRaw) {
        first = piece;
      } else {
        joined.append(joined.empty() ? first : "").append(piece);
      }
    });
    const ByteSpan data =
        joined.empty() ? AsBytes(first) : Keep(std::move(joined), storage_);
    RETURN_IF_ERROR(Expect(std::ssize(data), ByteSize(type_, count_), "bytes"));
    return data;
  }

  absl::StatusOr<ByteSpan> Strings() const {
    std::vector<std::string_view> strings;
    ForEachPiece(tensor_, field_,
                 [&](std::string_view text) { strings.push_back(text); });
    RETURN_IF_ERROR(Expect(std::ssize(strings), count_, "strings"));
    return Keep(std::move(strings), storage_);
  }

  absl::StatusOr<ByteSpan> Varints() const {
    // An entry holds one element, or one byte of those that divide a byte.
    const bool shares_entries = BitWidth(type_) <= 4;
    const int entry_bits = shares_entries ? 8 : BitWidth(type_);
    std::vector<uint8_t> bytes;
    int64_t entries = 0;
    const auto append = [&](uint64_t entry) {
      AppendBits(type_ == kBool ? static_cast<uint64_t>(entry != 0) : entry,
                 entry_bits, entries++, bytes);
    };
    bool whole = true;
    ForEachPiece(tensor_, field_, [&](std::string_view run) {
      whole = whole && ForEachVarint(run, append);
    });
    if (!whole)
      return Fault(Rule::kOnnxTensorData, "a number in its %s is damaged",
                   FieldName(field_));
    RETURN_IF_ERROR(Expect(
        entries, shares_entries ? ByteSize(type_, count_) : count_, "entries"));
    return Keep(std::move(bytes), storage_);
  }

 private:
  // Makes the low `bits` of `entry` element `index` of `bytes`.
  static void AppendBits(uint64_t entry, int bits, int64_t index,
                         std::vector<uint8_t>& bytes) {
    if (bits < 8) entry &= (1U << bits) - 1;
    if (const int used = static_cast<int>(index * bits % 8); used > 0) {
      bytes.back() |= static_cast<uint8_t>(entry << used);
      entry >>= 8 - used;
      bits -= 8 - used;
    }
    for (; bits > 0; bits -= 8, entry >>= 8)
      bytes.push_back(static_cast<uint8_t>(entry));
  }

  absl::Status Expect(int64_t found, int64_t needed, const char* unit) const {
    if (found == needed) return absl::OkStatus();
    return Fault(Rule::kOnnxTensorData, "its %s has %d %s, but %s %s takes %d",
                 tensor_.fields.empty() ? "data" : FieldName(field_), found,
                 unit, TypeName(type_), Shape::Of(tensor_.dims), needed);
  }

  const TensorMessage& tensor_;
  DataType type_;
  DataField field_;
  int64_t count_;
  Storage& storage_;
};

}  // namespace

absl::StatusOr<ByteSpan> InlineData(const TensorMessage& tensor, DataType type,
                                    Storage& storage) {
  ASSIGN_OR_RETURN(const DataField field, FieldOf(tensor, type));
  const FieldDecoder decoder(tensor, type, field, storage);
  switch (field) {
    case DataField::kRaw:
    case DataField::kFloats:
    case DataField::kDoubles:
      return decoder.Verbatim();
    case DataField::kStrings:
      return decoder.Strings();
    default:
      return decoder.Varints();
  }
}

}  // namespace assay::onnx
