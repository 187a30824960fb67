#include "server/oip/tensors.h"

#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text.h"
#include "validator/ir/elements.h"

namespace assay::oip {
namespace {

using inference::InferTensorContents;

// The others are spelled as in NumPy.
constexpr std::pair<DataType, const char*> kRenamedTypes[] = {
    {DataType::kFloat16, "FP16"}, {DataType::kFloat32, "FP32"},
    {DataType::kFloat64, "FP64"}, {DataType::kBfloat16, "BF16"},
    {DataType::kString, "BYTES"},
};

int64_t ElementCount(const InferTensorContents& contents) {
  return int64_t{contents.bool_contents_size()} + contents.int_contents_size() +
         contents.int64_contents_size() + contents.uint_contents_size() +
         contents.uint64_contents_size() + contents.fp32_contents_size() +
         contents.fp64_contents_size() + contents.bytes_contents_size();
}

template <typename T, typename Wide>
absl::StatusOr<std::string> Pack(
    const google::protobuf::RepeatedField<Wide>& elements) {
  std::string raw;
  raw.reserve(elements.size() * sizeof(T));
  for (const Wide element : elements) {
    if constexpr (!std::is_same_v<T, Wide>) {
      if (!std::in_range<T>(element)) {
        return absl::InvalidArgumentError(
            absl::StrCat(element, " is out of its datatype's range"));
      }
    }
    const auto narrow = static_cast<T>(element);
    raw.append(reinterpret_cast<const char*>(&narrow), sizeof(T));
  }
  return raw;
}

// One of InferTensorContents' fields.
struct Field {
  const char* name;
  int64_t count;
  absl::StatusOr<std::string> raw;
};

template <typename T, typename Wide>
Field Read(const char* name,
           const google::protobuf::RepeatedField<Wide>& elements) {
  return {name, elements.size(), Pack<T>(elements)};
}

Field ReadStrings(const InferTensorContents& contents) {
  const std::vector<std::string_view> strings(contents.bytes_contents().begin(),
                                              contents.bytes_contents().end());
  return {"bytes_contents", std::ssize(strings), EncodeStrings(strings)};
}

Field FieldFor(DataType type, const InferTensorContents& contents) {
  switch (type) {
    case DataType::kBool:
      return Read<bool>("bool_contents", contents.bool_contents());
    case DataType::kInt8:
      return Read<int8_t>("int_contents", contents.int_contents());
    case DataType::kInt16:
      return Read<int16_t>("int_contents", contents.int_contents());
    case DataType::kInt32:
      return Read<int32_t>("int_contents", contents.int_contents());
    case DataType::kInt64:
      return Read<int64_t>("int64_contents", contents.int64_contents());
    case DataType::kUint8:
      return Read<uint8_t>("uint_contents", contents.uint_contents());
    case DataType::kUint16:
      return Read<uint16_t>("uint_contents", contents.uint_contents());
    case DataType::kUint32:
      return Read<uint32_t>("uint_contents", contents.uint_contents());
    case DataType::kUint64:
      return Read<uint64_t>("uint64_contents", contents.uint64_contents());
    case DataType::kFloat32:
      return Read<float>("fp32_contents", contents.fp32_contents());
    case DataType::kFloat64:
      return Read<double>("fp64_contents", contents.fp64_contents());
    case DataType::kString:
      return ReadStrings(contents);
    default:
      return {"raw_input_contents", 0, std::string()};
  }
}

}  // namespace

std::string DatatypeOf(const std::string& dtype) {
  for (const auto& [type, name] : kRenamedTypes) {
    if (dtype == TypeName(type)) return name;
  }
  return absl::AsciiStrToUpper(dtype);
}

absl::StatusOr<DataType> ParseDatatype(const std::string& datatype) {
  for (const auto& [type, name] : kRenamedTypes) {
    if (datatype == name) return type;
  }
  const auto type = ParseTypeName(absl::AsciiStrToLower(datatype));
  if (type && DatatypeOf(TypeName(*type)) == datatype) return *type;
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s is not a datatype such as FP32, INT8 or BYTES", Quote(datatype)));
}

absl::StatusOr<std::string> ToRaw(DataType type,
                                  const InferTensorContents& contents) {
  Field field = FieldFor(type, contents);
  if (field.count != ElementCount(contents)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s elements belong in %s", DatatypeOf(TypeName(type)), field.name));
  }
  return std::move(field.raw);
}

}  // namespace assay::oip
