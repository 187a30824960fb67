#include "client/cli/io/console.h"

#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <string_view>

#include "absl/strings/str_format.h"
#include "assay/client.h"
#include "base/environment.h"
#include "base/proto_json.h"
#include "validator/report/fault.h"
#include "validator/report/render_report.h"

namespace assay::cli {
namespace {

ExitStatus ExitStatusOf(const absl::Status& error) {
  switch (error.code()) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kNotFound:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kOutOfRange:
    case absl::StatusCode::kResourceExhausted:
    case absl::StatusCode::kDeadlineExceeded:
      return ExitStatus::kRefused;
    default:
      return ExitStatus::kFailure;
  }
}

}  // namespace

absl::Status AsFailure(const absl::Status& error) {
  return Failure(std::string(error.message()));
}

absl::Status Failure(const std::string& message) {
  return absl::UnknownError(message);
}

Palette PaletteFor(std::FILE* stream) {
  return Palette(isatty(fileno(stream)) == 1 &&
                 Environment({"NO_COLOR"}).empty() &&
                 Environment({"TERM"}) != "dumb");
}

void Print(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  // Keeps results and errors in order when both go to one pipe.
  std::fflush(stdout);
}

void PrintJson(const google::protobuf::Message& message) {
  Print(ToJson(message) + "\n");
}

void PrintTable(const TextRows& rows) {
  for (const std::string& line : AlignColumns(rows)) Print(line + "\n");
}

void PrintNote(const std::string& note) {
  absl::FPrintF(stderr, "%s %s\n", PaletteFor(stderr).Cyan("note:"), note);
}

ExitStatus PrintError(const absl::Status& error, Format format) {
  const Palette palette = PaletteFor(stderr);
  std::string message(Flatten(error).message());
  if (const std::optional<v1::Report> report = client::ReportOf(error)) {
    if (format == Format::kJson) PrintJson(*report);
    std::fputs(RenderFindings(*report, palette).c_str(), stderr);
    // The status's own message would repeat the first finding.
    message = report->valid() ? "the policy refuses the model"
                              : "the model is invalid";
  }
  absl::FPrintF(stderr, "%s %s\n", palette.Red("error:"), message);
  return ExitStatusOf(error);
}

}  // namespace assay::cli
