#include "validator/formats/import.h"

#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "validator/formats/onnx/external_data.h"
#include "validator/formats/onnx/importer.h"
#include "validator/formats/onnx/messages.h"
#include "validator/formats/tflite/importer.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

struct ForeignFormat {
  const char* start;
  const char* name;
  const char* hint;
  // Where `start` is.
  size_t offset = 0;
};

constexpr char kConvert[] =
    "Convert the model to ONNX or TFLite, and give Assay that file.";
constexpr char kDownload[] =
    "The download gave a web page. Fetch the file's raw content.";

constexpr ForeignFormat kForeignFormats[] = {
    {"version https://git-lfs", "a Git LFS pointer",
     "Run `git lfs pull` to fetch the file that it stands for."},
    {"<!doctype", "an HTML page", kDownload},
    {"<html", "an HTML page", kDownload},
    {"<head", "an HTML page", kDownload},
    {"<?xml", "an XML document", kDownload},
    {"PK\x03\x04", "a zip archive",
     "Unpack it if it holds a .onnx or .tflite file. Convert a PyTorch or "
     "Keras model to one."},
    {"\x1f\x8b", "a gzip archive", "Unpack it first."},
    {"\x80\x02", "a Python pickle", kConvert},
    {"\x80\x03", "a Python pickle", kConvert},
    {"\x80\x04", "a Python pickle", kConvert},
    {"\x80\x05", "a Python pickle", kConvert},
    {"\x89HDF", "an HDF5 file", kConvert},
    {"GGUF", "a GGUF file", kConvert},
    {"\x93NUMPY", "a NumPy array",
     "Arrays are a run's inputs; give the model in this place."},
    {"{\"", "a safetensors file, which has weights and no graph", kConvert, 8},
    {"ORTM", "in ONNX Runtime's own .ort format",
     "Give Assay the .onnx file that it was made from.", 4},
    {"{", "a JSON document", kConvert},
};

absl::Status CheckSize(const ModelFiles& files, const Limits& limits) {
  if (std::ssize(files) > limits.max_model_files) {
    return Fault(Rule::kLimitModelSize, "the model has %d files, over %s",
                 files.size(), DescribeLimit(limits, &Limits::max_model_files));
  }
  int64_t size = 0;
  for (const ModelFile& file : files) size += std::ssize(file.contents.bytes());
  if (size > limits.max_model_bytes) {
    return Fault(Rule::kLimitModelSize, "the model has %d bytes, over %s", size,
                 DescribeLimit(limits, &Limits::max_model_bytes));
  }
  if (files.empty() || files[0].contents.bytes().empty()) {
    return WithHint(Fault(Rule::kFileFormat, "the file is empty"),
                    "Check that the download or the export finished.");
  }
  return absl::OkStatus();
}

// Says what a file is that is in neither format.
absl::Status ForeignFileFault(ByteSpan bytes) {
  const absl::string_view content(AsText(bytes).data(),
                                  std::min<size_t>(bytes.size(), 1024));
  const absl::string_view text = absl::StripLeadingAsciiWhitespace(
      absl::StripPrefix(content, "\xef\xbb\xbf"));
  for (const ForeignFormat& format : kForeignFormats) {
    if (absl::StartsWithIgnoreCase(
            format.offset == 0 ? text
                               : absl::ClippedSubstr(content, format.offset),
            format.start)) {
      return WithHint(
          Fault(Rule::kFileFormat,
                "the file is %s, not a model that Assay reads", format.name),
          format.hint);
    }
  }
  if (content.size() < 8) {
    return Fault(Rule::kTfliteIdentifier,
                 "the file has only %d bytes, too few for the identifier "
                 "\"TFL3\" at bytes 4 to 7",
                 content.size());
  }
  return Fault(Rule::kTfliteIdentifier,
               "bytes 4 to 7 are \"%s\", but a TFLite file has \"TFL3\" there, "
               "and it does not start as an ONNX model does either",
               absl::CHexEscape(content.substr(4, 4)));
}

}  // namespace

bool Import(const ModelFiles& files, const Limits& limits, Graph& graph,
            Findings& findings) {
  if (!findings.Check(CheckSize(files, limits))) return false;
  const ByteSpan bytes = files[0].contents.bytes();
  if (onnx::LooksLikeModel(bytes))
    return onnx::ImportModel(files, limits, graph, findings);
  if (tflite::HasIdentifier(bytes))
    return tflite::ImportModel(files, limits, graph, findings);
  return findings.Check(ForeignFileFault(bytes));
}

std::vector<std::string> NamedFiles(ByteSpan model, const Limits& limits) {
  if (!onnx::LooksLikeModel(model)) return {};
  const absl::StatusOr<onnx::ModelMessage> message =
      onnx::ParseModel(model, limits);
  return message.ok() ? onnx::ExternalLocations(*message)
                      : std::vector<std::string>();
}

}  // namespace assay
