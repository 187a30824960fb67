#ifndef ASSAY_CLIENT_CLI_IO_CONSOLE_H_
#define ASSAY_CLIENT_CLI_IO_CONSOLE_H_

#include <google/protobuf/message.h>

#include <cstdio>
#include <string>

#include "absl/status/status.h"
#include "validator/report/render_layout.h"

namespace assay::cli {

enum class Format { kText, kJson, kMarkdown, kSarif, kHtml };

// The worst of several is the greatest.
enum class ExitStatus { kSuccess = 0, kRefused = 1, kFailure = 2 };

// As an error that ends in ExitStatus::kFailure whatever its code was: for
// usage and for local files.
absl::Status AsFailure(const absl::Status& error);
absl::Status Failure(const std::string& message);
// AsFailure(), but OK stays OK.
inline absl::Status OrFailure(const absl::Status& status) {
  return status.ok() ? status : AsFailure(status);
}

// Coloured only on a terminal, and not if NO_COLOR is set.
Palette PaletteFor(std::FILE* stream);

// All three write to standard output.
void Print(const std::string& text);
void PrintJson(const google::protobuf::Message& message);
void PrintTable(const TextRows& rows);

// Writes to standard error.
void PrintNote(const std::string& note);

// Writes `error`, and the findings that came with it, to standard error. With
// Format::kJson, a report that came with it also goes to standard output.
ExitStatus PrintError(const absl::Status& error, Format format);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_IO_CONSOLE_H_
