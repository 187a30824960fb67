#include "server/store/staged_model.h"

#include <algorithm>
#include <atomic>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/store/manifest.h"

namespace assay {
namespace {

constexpr size_t kLongestFileName = 4096;

// No stored model's name has parentheses.
std::string NewId() {
  static std::atomic<uint64_t> staged = 0;
  return absl::StrCat("(sent ", ++staged, ")");
}

}  // namespace

absl::Status ModelIsTooLarge(const Limits& limits) {
  return absl::ResourceExhaustedError(
      absl::StrCat("the model has more bytes than ",
                   DescribeLimit(limits, &Limits::max_model_bytes)));
}

StagedModel::StagedModel(Path folder, const Limits& limits)
    : folder_(std::move(folder)), limits_(limits), id_(NewId()) {}

absl::Status StagedModel::Append(const v1::FileChunk& chunk) {
  if (chunk.has_name() || files_.empty()) {
    RETURN_IF_ERROR(StartFile(chunk.name()));
  }
  const int64_t size = std::ssize(chunk.data());
  if (size > limits_.max_model_bytes - size_bytes_)
    return ModelIsTooLarge(limits_);
  File& file = files_.back();
  size_bytes_ += size;
  file.size_bytes += size;
  file.contents.Add(chunk.data());
  return file.scratch->Append(chunk.data());
}

v1::Manifest StagedModel::Describe() const {
  v1::Manifest manifest;
  for (const File& file : files_) {
    v1::StoredFile& stored = *manifest.add_files();
    stored.set_name(file.name);
    stored.set_digest(file.contents.digest());
    stored.set_size_bytes(file.size_bytes);
  }
  manifest.mutable_model()->set_digest(DigestOfFiles(manifest));
  manifest.mutable_model()->set_size_bytes(size_bytes_);
  return manifest;
}

ModelSource StagedModel::source() const {
  return {id_,
          [this]() -> absl::StatusOr<std::vector<OpenFile>> {
            std::vector<OpenFile> opened;
            for (const File& file : files_) {
              ASSIGN_OR_RETURN(UniqueFd fd, OpenToRead(file.scratch->path()));
              opened.push_back({file.name, std::move(fd)});
            }
            return opened;
          },
          size_bytes_};
}

absl::Status StagedModel::StartFile(const std::string& name) {
  if (std::ssize(files_) >= limits_.max_model_files) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the model has more files than ",
                     DescribeLimit(limits_, &Limits::max_model_files)));
  }
  if (name.size() > kLongestFileName) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the file name %s is longer than %d bytes", Quote(name),
                        kLongestFileName));
  }
  if (std::ranges::find(files_, name, &File::name) != files_.end()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "two files are named %s; only a file's first chunk takes its name",
        Quote(name)));
  }
  ASSIGN_OR_RETURN(auto scratch, ScratchFile::Create(folder_));
  files_.push_back({.name = name, .scratch = std::move(scratch)});
  return absl::OkStatus();
}

}  // namespace assay
