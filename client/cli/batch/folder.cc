#include "client/cli/batch/folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "base/files.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "remote/s3_bucket.h"
#include "remote/s3_url.h"

namespace assay::cli {
namespace {

namespace fs = std::filesystem;

absl::Status FileError(const char* verb, const Path& path, int error = errno) {
  return absl::ErrnoToStatus(
      error, absl::StrFormat("cannot %s \"%s\"", verb, Escape(path.native())));
}

class LocalFolder : public Folder {
 public:
  explicit LocalFolder(const std::string& root)
      : root_(root.empty() ? "." : root) {}

  absl::Status List(const Visitor& visit) const override {
    const size_t root_length = (root_ / "").native().size();
    std::error_code error;
    std::error_code ignored;
    for (fs::recursive_directory_iterator entry(
             root_, fs::directory_options::follow_directory_symlink, error),
         end;
         !error && entry != end; entry.increment(error)) {
      if (!entry->is_directory(ignored))
        RETURN_IF_ERROR(visit(entry->path().native().substr(root_length)));
    }
    return error ? FileError("list", root_, error.value()) : absl::OkStatus();
  }

  absl::StatusOr<int64_t> SizeOf(const std::string& name) const override {
    struct stat status = {};
    if (stat((root_ / name).c_str(), &status) != 0)
      return FileError("read", root_ / name);
    return S_ISREG(status.st_mode) ? status.st_size : 0;
  }

  absl::StatusOr<std::string> Read(const std::string& name, int64_t offset,
                                   int64_t size) const override {
    // Opening a pipe would wait for ever.
    if (size == 0) return "";
    ASSIGN_OR_RETURN(const UniqueFd file, OpenToRead(root_ / name));
    std::string bytes(size, '\0');
    RETURN_IF_ERROR(
        Body::OfFile(file.get(), offset + size).ReadAt(offset, bytes));
    return bytes;
  }

  // The partial file's name is fixed, so that resuming leaves none behind.
  absl::Status Write(const std::string& name,
                     std::string_view bytes) const override {
    const Path path = root_ / name;
    const Path partial = path.parent_path() / ("." + path.filename().native());
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    if (error) return FileError("create", path.parent_path(), error.value());
    std::ofstream file(partial, std::ios::binary);
    file << bytes;
    file.close();
    if (file && std::rename(partial.c_str(), path.c_str()) == 0)
      return absl::OkStatus();
    absl::Status failure = FileError("write", path);
    unlink(partial.c_str());
    return failure;
  }

  absl::Status Remove(const std::string& name) const override {
    return unlink((root_ / name).c_str()) == 0 || errno == ENOENT
               ? absl::OkStatus()
               : FileError("remove", root_ / name);
  }

 private:
  const Path root_;
};

class S3Folder : public Folder {
 public:
  S3Folder(S3Bucket bucket, std::string prefix)
      : bucket_(std::move(bucket)), prefix_(std::move(prefix)) {}

  absl::Status List(const Visitor& visit) const override {
    return bucket_.List(prefix_, [&](const S3Object& object) {
      return visit(std::string(absl::StripPrefix(object.key, prefix_)));
    });
  }

  absl::StatusOr<int64_t> SizeOf(const std::string& name) const override {
    ASSIGN_OR_RETURN(const S3Object object, bucket_.Head(prefix_ + name));
    return object.size_bytes;
  }

  absl::StatusOr<std::string> Read(const std::string& name, int64_t offset,
                                   int64_t size) const override {
    return bucket_.Get(prefix_ + name, size, {offset, size});
  }

  absl::Status Write(const std::string& name,
                     std::string_view bytes) const override {
    return bucket_.Put(prefix_ + name, Body::OfBytes(bytes));
  }

  absl::Status Remove(const std::string& name) const override {
    // In a bucket that keeps versions, each delete would leave a marker.
    ASSIGN_OR_RETURN(const bool is_there, Has(name));
    return is_there ? bucket_.Delete(prefix_ + name) : absl::OkStatus();
  }

 private:
  const S3Bucket bucket_;
  const std::string prefix_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Folder>> Folder::Open(const std::string& place) {
  if (!IsS3Url(place)) return std::make_unique<LocalFolder>(place);
  ASSIGN_OR_RETURN(const S3Url url, S3Url::Parse(place));
  ASSIGN_OR_RETURN(S3Bucket bucket, S3Bucket::Open(url.bucket));
  return std::make_unique<S3Folder>(std::move(bucket), url.AsFolder());
}

absl::StatusOr<bool> Folder::Has(const std::string& name) const {
  const absl::StatusOr<int64_t> size = SizeOf(name);
  if (!absl::IsNotFound(size.status())) RETURN_IF_ERROR(size.status());
  return size.value_or(0) > 0;
}

}  // namespace assay::cli
