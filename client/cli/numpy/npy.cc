#include "client/cli/numpy/npy.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/bytes.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/numpy/npy_header.h"
#include "validator/ir/elements.h"
#include "validator/ir/shape.h"

namespace assay::cli {
namespace {

struct NumpyType {
  char kind;
  DataType dtype;
};

constexpr NumpyType kNumpyTypes[] = {
    {'b', DataType::kBool},
    {'i', DataType::kInt8},
    {'i', DataType::kInt16},
    {'i', DataType::kInt32},
    {'i', DataType::kInt64},
    {'u', DataType::kUint8},
    {'u', DataType::kUint16},
    {'u', DataType::kUint32},
    {'u', DataType::kUint64},
    {'f', DataType::kFloat16},
    {'f', DataType::kFloat32},
    {'f', DataType::kFloat64},
    {'c', DataType::kComplex64},
    {'c', DataType::kComplex128},
    // How NumPy saves the bfloat16 of the ml_dtypes package.
    {'V', DataType::kBfloat16},
};

constexpr int64_t kCodePointBytes = 4;

// How one element lies in the file.
struct Element {
  DataType dtype;
  char kind;
  int64_t bytes;
  // Size of the words whose bytes are reversed. 1 in a little-endian file.
  int64_t swapped_bytes;
};

absl::StatusOr<Element> ParseDescr(std::string_view descr) {
  absl::Status unknown = absl::InvalidArgumentError(
      absl::StrCat("no tensor has its NumPy type, ", Quote(descr)));
  const bool big_endian = descr.starts_with('>');
  if (descr.find_first_of("<>|=") == 0) descr.remove_prefix(1);
  if (descr.starts_with('O')) {
    return absl::InvalidArgumentError(
        "it holds pickled Python objects: convert the array first, as with "
        "astype(\"S\") for strings");
  }
  // How NumPy saves the other types of the ml_dtypes package.
  if (descr == "V1" || descr == "f1") {
    return absl::InvalidArgumentError(
        "its one-byte type may be any float8 or packed type, and a .npy file "
        "does not say which: give the model a wider input and a cast");
  }
  int32_t size = 0;
  if (descr.empty() || !absl::SimpleAtoi(std::string(descr.substr(1)), &size) ||
      size < 1) {
    return unknown;
  }
  const char kind = descr[0];
  if (kind == 'S') return Element{DataType::kString, kind, size, 1};
  if (kind == 'U') {
    return Element{DataType::kString, kind, size * kCodePointBytes,
                   big_endian ? kCodePointBytes : 1};
  }
  for (const NumpyType& type : kNumpyTypes) {
    if (type.kind != kind || ByteSize(type.dtype, 1) != size) continue;
    const int64_t word = kind == 'c' ? size / 2 : size;
    return Element{type.dtype, kind, size, big_endian ? word : 1};
  }
  return unknown;
}

std::string ToRowMajor(std::string_view data, const Extents& shape,
                       int64_t element_bytes) {
  // Axes of extent 1 move nothing, and would slow every step.
  Extents extents = shape;
  std::erase(extents, 1);
  std::vector<size_t> strides;
  size_t stride = element_bytes;
  for (const int64_t extent : extents) {
    strides.push_back(stride);
    stride *= extent;
  }
  std::string result;
  result.reserve(data.size());
  Extents index(extents.size());
  for (size_t at = 0; result.size() < data.size();) {
    result += data.substr(at, element_bytes);
    for (size_t axis = extents.size(); axis-- > 0;) {
      at += strides[axis];
      if (++index[axis] < extents[axis]) break;
      at -= strides[axis] * extents[axis];
      index[axis] = 0;
    }
  }
  return result;
}

void SwapBytes(std::string& data, int64_t word_bytes) {
  if (word_bytes == 1) return;
  for (auto word = data.begin(); word != data.end(); word += word_bytes) {
    std::reverse(word, word + word_bytes);
  }
}

absl::StatusOr<std::string> Utf32ToUtf8(std::string_view text) {
  constexpr uint32_t kLeadingBits[] = {0, 0xc0, 0xe0, 0xf0};
  std::string utf8;
  for (size_t i = 0; i < text.size() / kCodePointBytes; ++i) {
    const auto code = LoadUnaligned<uint32_t>(text.data(), i);
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "a string in it holds U+%04X, which is no character", code));
    }
    int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    utf8 += static_cast<char>(kLeadingBits[trailing] | code >> (6 * trailing));
    while (trailing-- > 0) {
      utf8 += static_cast<char>(0x80 | (code >> (6 * trailing) & 0x3f));
    }
  }
  return utf8;
}

absl::StatusOr<std::string> UnpadStrings(std::string_view data,
                                         const Element& element) {
  std::string encoded;
  for (; !data.empty(); data.remove_prefix(element.bytes)) {
    std::string text(data.substr(0, element.bytes));
    if (element.kind == 'U') {
      ASSIGN_OR_RETURN(text, Utf32ToUtf8(text));
    }
    text.erase(text.find_last_not_of('\0') + 1);
    encoded += EncodeStrings(std::vector<std::string_view>{text});
  }
  return encoded;
}

template <typename T>
std::string Widen(DataType type, const client::Tensor& tensor) {
  std::vector<T> values(Product(tensor.shape));
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] =
        static_cast<T>(LoadNumber(type, AsBytes(tensor.data).data(), i));
  }
  return std::string(AsText(std::as_bytes(std::span(values))));
}

absl::Status WriteStrings(const client::Tensor& tensor, std::ostream& file) {
  ASSIGN_OR_RETURN(const std::vector<std::string_view> strings,
                   DecodeStrings(AsBytes(tensor.data), Product(tensor.shape)));
  size_t width = 1;
  for (const std::string_view text : strings) {
    width = std::max(width, text.size());
  }
  file << FormatNpyHeader(absl::StrCat("|S", width), tensor.shape);
  for (const std::string_view text : strings) {
    file << text << std::string(width - text.size(), '\0');
  }
  return absl::OkStatus();
}

const NumpyType* FindNumpyType(DataType dtype) {
  const auto* found = std::ranges::find(kNumpyTypes, dtype, &NumpyType::dtype);
  return found == std::end(kNumpyTypes) ? nullptr : found;
}

}  // namespace

absl::Status CheckNpySize(const NpyHeader& header, int64_t size) {
  ASSIGN_OR_RETURN(const Element element, ParseDescr(header.descr));
  const int64_t needed = SaturatingMul(Product(header.shape), element.bytes);
  if (size == needed) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "it is %s: it has %d bytes of data, but %s %s takes %d",
      size < needed ? "truncated" : "too long", size, TypeName(element.dtype),
      Shape::Of(header.shape), needed));
}

absl::StatusOr<client::Tensor> ParseNpy(std::string_view file) {
  ASSIGN_OR_RETURN(const NpyHeader header, ConsumeNpyHeader(file));
  return ParseNpy(header, std::string(file));
}

absl::StatusOr<client::Tensor> ParseNpy(const NpyHeader& header,
                                        std::string data) {
  RETURN_IF_ERROR(CheckNpySize(header, std::ssize(data)));
  ASSIGN_OR_RETURN(const Element element, ParseDescr(header.descr));
  if (header.fortran_order)
    data = ToRowMajor(data, header.shape, element.bytes);
  SwapBytes(data, element.swapped_bytes);
  if (element.dtype == DataType::kString) {
    ASSIGN_OR_RETURN(data, UnpadStrings(data, element));
  }
  return client::Tensor{.dtype = TypeName(element.dtype),
                        .shape = header.shape,
                        .data = std::move(data)};
}

absl::StatusOr<client::Tensor> WidenForNumpy(client::Tensor tensor) {
  const DataType type =
      ParseTypeName(tensor.dtype).value_or(DataType::kUnknown);
  if (type == DataType::kString) return tensor;
  if (FindNumpyType(type) == nullptr &&
      !(kPackedTypes | kMinifloatTypes).contains(type)) {
    return absl::UnimplementedError(
        absl::StrCat("NumPy has no type for ", Escape(tensor.dtype)));
  }
  if (std::ssize(tensor.data) != ByteSize(type, Product(tensor.shape))) {
    return absl::DataLossError("its data does not fit its shape");
  }
  if (type == DataType::kBfloat16 || kMinifloatTypes.contains(type)) {
    tensor.data = Widen<float>(type, tensor);
    tensor.dtype = TypeName(DataType::kFloat32);
  } else if (kPackedTypes.contains(type)) {
    tensor.data = Widen<int8_t>(type, tensor);
    tensor.dtype =
        TypeName(RangeOf(type).min == 0 ? DataType::kUint8 : DataType::kInt8);
  }
  return tensor;
}

absl::Status WriteNpy(const client::Tensor& tensor, std::ostream& file) {
  const DataType type = *ParseTypeName(tensor.dtype);
  if (type == DataType::kString) return WriteStrings(tensor, file);
  const int64_t size = ByteSize(type, 1);
  file << FormatNpyHeader(absl::StrFormat("%c%c%d", size == 1 ? '|' : '<',
                                          FindNumpyType(type)->kind, size),
                          tensor.shape)
       << tensor.data;
  return absl::OkStatus();
}

}  // namespace assay::cli
