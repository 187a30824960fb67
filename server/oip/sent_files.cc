#include "server/oip/sent_files.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay::oip {
namespace {

// By their paths within one version's folder, which are only ever compared.
using Files = std::map<Path, const std::string*>;

absl::Status UploadVersion(Engine& engine, const std::string& name,
                           const Files& files, const Caller& caller) {
  auto model = std::ranges::find_if(files, [](const Files::value_type& file) {
    return file.first.filename() == "model.onnx" ||
           file.first.filename() == "model.tflite";
  });
  if (files.size() == 1) model = files.begin();
  if (model == files.end())
    return absl::InvalidArgumentError(
        "none of a version's files is model.onnx or model.tflite");
  ASSIGN_OR_RETURN(IncomingModel incoming, engine.Stage());
  const auto append = [&](const Files::value_type& file) {
    v1::FileChunk chunk;
    chunk.set_name(file.first.lexically_relative(model->first.parent_path()));
    chunk.set_data(*file.second);
    return incoming.files.Append(chunk);
  };
  RETURN_IF_ERROR(append(*model));
  for (const Files::value_type& file : files) {
    if (&file != &*model) RETURN_IF_ERROR(append(file));
  }
  return engine.Upload({name}, incoming.files, caller).status();
}

}  // namespace

absl::Status UploadSentFiles(
    Engine& engine, const std::string& name,
    const inference::RepositoryModelLoadRequest& request,
    const Caller& caller) {
  std::map<int64_t, Files> versions;
  for (const auto& [key, value] : request.parameters()) {
    absl::string_view place = key;
    if (!absl::ConsumePrefix(&place, "file:")) continue;
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(place, absl::MaxSplits('/', 1));
    int64_t version = 0;
    if (!absl::SimpleAtoi(parts.first, &version) || parts.second.empty() ||
        !value.has_bytes_param()) {
      return absl::InvalidArgumentError(
          absl::StrCat("the parameter ", Quote(key),
                       " must be named file:VERSION/PATH, and hold bytes"));
    }
    versions[version][parts.second] = &value.bytes_param();
  }
  for (const auto& [version, files] : versions)
    RETURN_IF_ERROR(UploadVersion(engine, name, files, caller));
  return absl::OkStatus();
}

}  // namespace assay::oip
