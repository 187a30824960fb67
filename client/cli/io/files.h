#ifndef ASSAY_CLIENT_CLI_IO_FILES_H_
#define ASSAY_CLIENT_CLI_IO_FILES_H_

#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/client.h"
#include "validator/ir/limits.h"
#include "validator/validated_model.h"

namespace assay::cli {

// Every error here is a Failure() that names the file.

// The model and the files that it names. One that is missing or may not be read
// is left out for validation to report, in the second case with a note.
absl::StatusOr<ModelFiles> OpenModel(const std::string& path,
                                     const Limits& limits = {});

// Views of `files`.
std::vector<client::File> ForUpload(const ModelFiles& files);

// The name and the path in "[NAME=]FILE". Both may hold "=": the file is the
// longest that exists.
std::pair<std::string, std::string> SplitInput(const std::string& argument);

// Each argument is "[NAME=]FILE.npy".
absl::StatusOr<std::vector<client::Tensor>> ReadInputs(
    std::span<const std::string> arguments);

// Creates the file's folder. Returns `tensor` as it was written: see
// WidenForNumpy().
absl::StatusOr<client::Tensor> WriteOutput(client::Tensor tensor,
                                           const std::filesystem::path& path);

bool IsFile(const std::string& path);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_IO_FILES_H_
