#include "validator/formats/import.h"

#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "validator/formats/tflite/importer.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

struct ForeignFormat {
  const char* start;
  const char* name;
  const char* hint;
};

constexpr char kConvert[] =
    "Convert the model to TFLite, and give Assay the .tflite file.";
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
     "Unpack it if it holds a .tflite file. Convert a PyTorch or Keras model "
     "to TFLite."},
    {"\x1f\x8b", "a gzip archive", "Unpack it first."},
    {"\x80\x02", "a Python pickle", kConvert},
    {"\x80\x03", "a Python pickle", kConvert},
    {"\x80\x04", "a Python pickle", kConvert},
    {"\x80\x05", "a Python pickle", kConvert},
    {"\x89HDF", "an HDF5 file", kConvert},
    {"GGUF", "a GGUF file", kConvert},
    {"\x93NUMPY", "a NumPy array",
     "Arrays are a run's inputs; give the model in this place."},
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

// An ONNX model opens with its IR version, a small number in field 1, then
// another field.
bool LooksLikeOnnx(absl::string_view content) {
  constexpr std::string_view kLaterFields = "\x12\x1a\x22\x28\x32\x3a\x42";
  return content.size() > 2 && content[0] == '\x08' && content[1] > 0 &&
         content[1] < 32 &&
         kLaterFields.find(content[2]) != std::string_view::npos;
}

// Says what a file is that has no TFLite identifier.
absl::Status ForeignFileFault(ByteSpan bytes) {
  const absl::string_view content(AsText(bytes).data(),
                                  std::min<size_t>(bytes.size(), 1024));
  const absl::string_view text = absl::StripLeadingAsciiWhitespace(
      absl::StripPrefix(content, "\xef\xbb\xbf"));
  for (const ForeignFormat& format : kForeignFormats) {
    if (absl::StartsWithIgnoreCase(text, format.start)) {
      return WithHint(
          Fault(Rule::kFileFormat,
                "the file is %s, not a model that Assay reads", format.name),
          format.hint);
    }
  }
  if (LooksLikeOnnx(content)) {
    return WithHint(
        Fault(Rule::kFileFormat,
              "the file looks like an ONNX model, and Assay reads only TFLite"),
        kConvert);
  }
  if (content.size() < 8) {
    return Fault(Rule::kTfliteIdentifier,
                 "the file has only %d bytes, too few for the identifier "
                 "\"TFL3\" at bytes 4 to 7",
                 content.size());
  }
  return Fault(Rule::kTfliteIdentifier,
               "bytes 4 to 7 are \"%s\", but a TFLite file has \"TFL3\" there",
               absl::CHexEscape(content.substr(4, 4)));
}

}  // namespace

bool Import(const ModelFiles& files, const Limits& limits, Graph& graph,
            Findings& findings) {
  if (!findings.Check(CheckSize(files, limits))) return false;
  const ByteSpan bytes = files[0].contents.bytes();
  if (tflite::HasIdentifier(bytes))
    return tflite::ImportModel(files, limits, graph, findings);
  return findings.Check(ForeignFileFault(bytes));
}

}  // namespace assay
