#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/blob.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay {
namespace {

absl::Status FileError(const char* verb, const Path& path, int error = errno) {
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  return {
      full ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kInternal,
      absl::StrFormat("cannot %s \"%s\": %s", verb, Escape(path.native()),
                      std::generic_category().message(error))};
}

// A change to a name lasts only once its folder is synced.
absl::Status SyncFolderOf(const Path& path) {
  const Path folder = path.has_parent_path() ? path.parent_path() : ".";
  ASSIGN_OR_RETURN(const UniqueFd handle, OpenToRead(folder));
  return fsync(handle.get()) == 0 ? absl::OkStatus()
                                  : FileError("sync", folder);
}

}  // namespace

absl::StatusOr<UniqueFd> OpenToRead(const Path& path) {
  UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) return FileError("open", path);
  return file;
}

absl::StatusOr<std::string> ReadFile(const Path& path) {
  const absl::StatusOr<Blob> blob = Blob::Open(path);
  if (!blob.ok()) return absl::InternalError(blob.status().message());
  return std::string(AsText(blob->bytes()));
}

absl::StatusOr<std::vector<std::string>> ListFolder(const Path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error) return FileError("list", folder, error.value());
  return names;
}

absl::Status MakeFolders(const Path& folder) {
  Path prefix;
  for (const Path& part : folder) {
    prefix /= part;
    if (mkdir(prefix.c_str(), 0777) == 0) {
      RETURN_IF_ERROR(SyncFolderOf(prefix));
    } else if (errno != EEXIST) {
      return FileError("create", prefix);
    }
  }
  return absl::OkStatus();
}

absl::Status RemoveFile(const Path& path) {
  if (unlink(path.c_str()) == 0) return SyncFolderOf(path);
  return errno == ENOENT ? absl::OkStatus() : FileError("remove", path);
}

absl::Status ReplaceFile(const Path& path, std::string_view contents,
                         const Path& scratch) {
  ASSIGN_OR_RETURN(const auto file, ScratchFile::Create(scratch));
  RETURN_IF_ERROR(file->Append(contents));
  RETURN_IF_ERROR(file->Sync());
  return file->MoveTo(path);
}

absl::StatusOr<std::unique_ptr<ScratchFile>> ScratchFile::Create(
    const Path& folder) {
  static std::atomic<uint64_t> created = 0;
  Path path = folder / absl::StrCat(".assay-", getpid(), "-", created++);
  UniqueFd file(
      open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file.valid()) return FileError("create", path);
  return std::unique_ptr<ScratchFile>(
      new ScratchFile(std::move(path), std::move(file)));
}

ScratchFile::~ScratchFile() { unlink(path_.c_str()); }

absl::Status ScratchFile::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      return FileError("write", path_);
    }
  }
  return absl::OkStatus();
}

absl::Status ScratchFile::Sync() {
  return fsync(file_.get()) == 0 ? absl::OkStatus() : FileError("sync", path_);
}

absl::Status ScratchFile::MoveTo(const Path& destination) {
  if (std::rename(path_.c_str(), destination.c_str()) != 0) {
    return FileError("create", destination);
  }
  return SyncFolderOf(destination);
}

}  // namespace assay
