#include "client/cli/numpy/npz.h"

#include <zip.h>

#include <array>
#include <cstdint>
#include <list>
#include <memory>
#include <sstream>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/numpy/npy.h"
#include "validator/passes/request_checks.h"
#include "validator/report/fault.h"

namespace assay::cli {
namespace {

using Source = std::unique_ptr<zip_source_t, void (*)(zip_source_t*)>;
using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

Source SourceOf(std::string_view bytes) {
  return {zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr),
          zip_source_free};
}

absl::StatusOr<Archive> Open(const Source& source, int flags) {
  zip_error_t error;
  zip_error_init(&error);
  const absl::Cleanup free_error = [&] { zip_error_fini(&error); };
  Archive archive(zip_open_from_source(source.get(), flags, &error),
                  zip_discard);
  if (archive == nullptr)
    return absl::InvalidArgumentError(absl::StrCat(
        "it is not a whole .npz file: ", zip_error_strerror(&error)));
  // The archive has taken the reference that `source` held.
  zip_source_keep(source.get());
  return archive;
}

// Grows with what there really is, whatever the archive claims.
absl::StatusOr<std::string> Extract(zip_t* archive, int64_t index,
                                    int64_t& total, const Limits& limits) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member(
      zip_fopen_index(archive, index, 0), zip_fclose);
  if (member == nullptr)
    return absl::InvalidArgumentError(zip_strerror(archive));
  std::string bytes;
  std::array<char, 64 << 10> piece;
  while (const int64_t size =
             zip_fread(member.get(), piece.data(), piece.size())) {
    if (size < 0)
      return absl::InvalidArgumentError(zip_file_strerror(member.get()));
    RETURN_IF_ERROR(CheckInputBytes(total += size, limits));
    bytes.append(piece.data(), size);
  }
  return bytes;
}

}  // namespace

absl::StatusOr<std::vector<client::Tensor>> ParseNpz(std::string_view file,
                                                     const Limits& limits) {
  ASSIGN_OR_RETURN(const Archive archive, Open(SourceOf(file), ZIP_RDONLY));
  std::vector<client::Tensor> tensors;
  int64_t total = 0;
  for (int64_t index = 0; index < zip_get_num_entries(archive.get(), 0);
       ++index) {
    const char* member = zip_get_name(archive.get(), index, 0);
    const std::string name(
        absl::StripSuffix(member == nullptr ? "" : member, ".npy"));
    const absl::StatusOr<std::string> bytes =
        Extract(archive.get(), index, total, limits);
    absl::StatusOr<client::Tensor> tensor =
        bytes.ok() ? ParseNpy(*bytes) : bytes.status();
    if (!tensor.ok())
      return WithContext(tensor.status(), "its array " + Quote(name));
    if (!name.starts_with("arr_")) tensor->name = ToUtf8(name);
    tensors.push_back(*std::move(tensor));
  }
  return tensors;
}

absl::StatusOr<std::string> FormatNpz(std::vector<client::Tensor> tensors) {
  // The archive reads them when it is closed.
  std::list<std::string> members;
  const Source result = SourceOf({});
  ASSIGN_OR_RETURN(Archive archive, Open(result, ZIP_TRUNCATE));
  for (client::Tensor& tensor : tensors) {
    const std::string name = absl::StrCat("output_", members.size(), ".npy");
    ASSIGN_OR_RETURN(tensor, WidenForNumpy(std::move(tensor)));
    std::ostringstream npy;
    RETURN_IF_ERROR(WriteNpy(std::exchange(tensor, {}), npy));
    Source member = SourceOf(members.emplace_back(std::move(npy).str()));
    const int64_t index =
        zip_file_add(archive.get(), name.c_str(), member.get(), 0);
    if (index < 0) return absl::InternalError(zip_strerror(archive.get()));
    zip_source_keep(member.get());
    zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0);
  }
  zip_t* closing = archive.release();
  zip_stat_t written;
  if (zip_close(closing) != 0) {
    archive.reset(closing);
    return absl::InternalError(zip_strerror(closing));
  }
  if (zip_source_stat(result.get(), &written) != 0 ||
      zip_source_open(result.get()) != 0)
    return absl::InternalError("the model has no outputs to write");
  std::string bytes(written.size, '\0');
  zip_source_read(result.get(), bytes.data(), bytes.size());
  zip_source_close(result.get());
  return bytes;
}

}  // namespace assay::cli
