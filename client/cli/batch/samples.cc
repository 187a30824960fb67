#include "client/cli/batch/samples.h"

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/digest.h"
#include "base/files.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/io/files.h"
#include "client/cli/numpy/npy.h"
#include "client/cli/numpy/npz.h"
#include "remote/s3_url.h"
#include "validator/passes/request_checks.h"
#include "validator/report/fault.h"

namespace assay::cli {
namespace {

using Tensors = std::vector<client::Tensor>;

// Each .npy or .npz file is a sample.
class FileSamples : public Samples {
 public:
  FileSamples(std::unique_ptr<Folder> folder, Shard shard, const Limits& limits)
      : folder_(std::move(folder)), shard_(shard), limits_(limits) {}

  std::string Identity() const override { return "a folder"; }

  absl::Status List(const Folder::Visitor& visit) const override {
    bool has_any = false;
    RETURN_IF_ERROR(folder_->List([&](const std::string& name) {
      // Hidden files are other programs', such as macOS's "._a.npy". An S3 key
      // with ".." or a leading slash must not lead out of the outputs.
      if ((!name.ends_with(".npy") && !name.ends_with(".npz")) ||
          name.starts_with('/') || absl::StrContains("/" + name, "/."))
        return absl::OkStatus();
      has_any = true;
      return IsInShard(name) ? visit(name) : absl::OkStatus();
    }));
    return has_any ? absl::OkStatus()
                   : absl::NotFoundError("--inputs holds no .npy or .npz file");
  }

  absl::StatusOr<Tensors> Read(const std::string& name) const override {
    ASSIGN_OR_RETURN(const int64_t size, folder_->SizeOf(name));
    RETURN_IF_ERROR(CheckInputBytes(size, limits_));
    ASSIGN_OR_RETURN(const std::string file, folder_->Read(name, 0, size));
    if (name.ends_with(".npz")) return ParseNpz(file, limits_);
    Tensors tensors;
    ASSIGN_OR_RETURN(tensors.emplace_back(), ParseNpy(file));
    return tensors;
  }

 private:
  // By the name alone, since listings differ from machine to machine.
  bool IsInShard(const std::string& name) const {
    return shard_.count == 1 ||
           std::stoll(HexOf(DigestOf(name))->substr(0, 15), nullptr, 16) %
                   shard_.count ==
               shard_.index;
  }

  const std::unique_ptr<Folder> folder_;
  const Shard shard_;
  const Limits limits_;
};

struct Array {
  std::string input_name;
  std::unique_ptr<Folder> folder;
  std::string file_name;
  // With a first extent of 1.
  NpyHeader row_header;
  int64_t rows = 0;
  int64_t data_offset = 0;
  int64_t row_bytes = 0;
  // Of the header and of the data's start.
  std::string fingerprint;
};

absl::StatusOr<Array> OpenArray(const std::string& input_name,
                                const std::string& path, const Limits& limits) {
  constexpr int64_t kLongestHeader = 128 << 10;
  const size_t name_start = path.rfind('/') + 1;
  Array array = {.input_name = ToUtf8(input_name),
                 .file_name = path.substr(name_start)};
  ASSIGN_OR_RETURN(array.folder, Folder::Open(path.substr(0, name_start)));
  ASSIGN_OR_RETURN(const int64_t size, array.folder->SizeOf(array.file_name));
  ASSIGN_OR_RETURN(
      const std::string start,
      array.folder->Read(array.file_name, 0, std::min(size, kLongestHeader)));
  std::string_view data = start;
  ASSIGN_OR_RETURN(NpyHeader header, ConsumeNpyHeader(data));
  array.data_offset = std::ssize(start) - std::ssize(data);
  RETURN_IF_ERROR(CheckNpySize(header, size - array.data_offset));
  if (header.shape.empty() || header.shape[0] == 0)
    return absl::InvalidArgumentError("it has no rows");
  if (header.fortran_order && header.shape.size() > 1) {
    return absl::InvalidArgumentError(
        "it is in Fortran order, so its rows are scattered; save it from "
        "numpy.ascontiguousarray()");
  }
  array.rows = std::exchange(header.shape[0], 1);
  array.row_bytes = (size - array.data_offset) / array.rows;
  RETURN_IF_ERROR(CheckInputBytes(array.row_bytes, limits));
  array.row_header = std::move(header);
  array.fingerprint = DigestOf(start);
  return array;
}

// Each index along the arrays' first axis is a sample.
class RowSamples : public Samples {
 public:
  RowSamples(std::vector<Array> arrays, Shard shard)
      : arrays_(std::move(arrays)), shard_(shard) {}

  std::string Identity() const override {
    std::string identity = "rows of";
    for (const Array& array : arrays_)
      absl::StrAppend(&identity, " ", array.fingerprint);
    return identity;
  }

  absl::Status List(const Folder::Visitor& visit) const override {
    const int64_t rows = arrays_[0].rows;
    const int digits = static_cast<int>(absl::StrCat(rows - 1).size());
    for (int64_t row = shard_.index; row < rows; row += shard_.count)
      RETURN_IF_ERROR(visit(absl::StrFormat("%0*d", digits, row)));
    return absl::OkStatus();
  }

  absl::StatusOr<Tensors> Read(const std::string& name) const override {
    Tensors tensors;
    for (const Array& array : arrays_) {
      ASSIGN_OR_RETURN(
          std::string data,
          array.folder->Read(
              array.file_name,
              array.data_offset + std::stoll(name) * array.row_bytes,
              array.row_bytes));
      ASSIGN_OR_RETURN(tensors.emplace_back(),
                       ParseNpy(array.row_header, std::move(data)));
      tensors.back().name = array.input_name;
    }
    return tensors;
  }

 private:
  const std::vector<Array> arrays_;
  const Shard shard_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Samples>> Samples::Open(
    std::span<const std::string> places, Shard shard, const Limits& limits) {
  std::error_code ignored;
  if (places.size() == 1 && (IsS3Url(places[0]) ? !places[0].ends_with(".npy")
                                                : std::filesystem::is_directory(
                                                      places[0], ignored))) {
    ASSIGN_OR_RETURN(auto folder, Folder::Open(places[0]));
    return std::make_unique<FileSamples>(std::move(folder), shard, limits);
  }
  std::vector<Array> arrays;
  for (const std::string& place : places) {
    const auto [name, path] =
        IsS3Url(place) ? std::pair(std::string(), place) : SplitInput(place);
    if (path.ends_with(".npz"))
      return absl::InvalidArgumentError(
          "--inputs takes a folder of .npz samples, or each large array as "
          "NAME=FILE.npy");
    absl::StatusOr<Array> array = OpenArray(name, path, limits);
    if (!array.ok()) return WithContext(array.status(), Quote(path));
    if (!arrays.empty() && array->rows != arrays[0].rows) {
      return absl::InvalidArgumentError(
          absl::StrFormat("%s has %d rows, but %s has %d", Quote(path),
                          array->rows, Quote(places[0]), arrays[0].rows));
    }
    arrays.push_back(*std::move(array));
  }
  return std::make_unique<RowSamples>(std::move(arrays), shard);
}

}  // namespace assay::cli
