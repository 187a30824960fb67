#include "tests/support/model_text.h"

#include <flatbuffers/idl.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/blob.h"
#include "re2/re2.h"
#include "tests/support/run_model.h"
#include "validator/formats/tflite/builtins.h"
#include "validator/formats/tflite/file.h"

namespace assay::test {
namespace {

using Strings = std::vector<std::string>;

void Require(bool holds, const std::string& what) {
  if (holds) return;
  std::fprintf(stderr, "bad model text: %s\n", what.c_str());
  std::abort();
}

Strings Split(const std::string& text, char separator) {
  Strings parts = absl::StrSplit(text, separator, absl::SkipWhitespace());
  for (std::string& part : parts) absl::StripAsciiWhitespace(&part);
  return parts;
}

template <typename List>
std::string JsonList(const List& items) {
  return absl::StrCat("[", absl::StrJoin(items, ","), "]");
}

int TypeCode(DataType type) {
  int code = 0;
  while (tflite::TypeOfCode(code) != type) ++code;
  return code;
}

std::string QuantizationJson(const std::string& text) {
  const Strings parts = Split(text, ',');
  Require(parts.size() >= 2, text);
  const Strings scales = Split(parts[0], '|');
  return absl::StrCat(
      ",quantization:{scales:", JsonList(scales),
      ",zero_points:", JsonList(Strings(scales.size(), parts[1])),
      ",axis:", parts.size() > 2 ? parts[2] : "0", "}");
}

// Builds the JSON that the flatbuffers parser turns into the file.
class ModelWriter {
 public:
  void AddLine(const std::string& line) {
    static const RE2 kOutput(R"(output (.*))");
    static const RE2 kTensor(
        R"((?:(input|const|variable|intermediate) )?(\w+) (\w+)(?:\[(.*?)\])?(?: q\((.*?)\))?(?: = (.*))?)");
    std::string role, name, type, shape, quantization, value;
    if (RE2::FullMatch(line, kOutput, &name)) {
      for (const std::string& output : Split(name, ','))
        outputs_.push_back(Find(output));
      return;
    }
    Require(RE2::FullMatch(line, kTensor, &role, &name, &type, &shape,
                           &quantization, &value) &&
                ParseTypeName(type),
            line);
    const int id = ids_[name] = static_cast<int>(tensors_.size());
    Array array = {.dtype = *ParseTypeName(type)};
    for (const std::string& extent : Split(shape, ','))
      array.dims.push_back(std::stoll(extent));
    const std::string signature = JsonList(array.dims);
    std::ranges::replace(array.dims, -1, 1);
    tensors_.push_back(absl::StrCat(
        "{name:\"", name, "\",type:", TypeCode(array.dtype),
        ",shape:", JsonList(array.dims), ",shape_signature:", signature,
        ",buffer:", role == "const" ? AddBuffer(array, value) : 0,
        role == "variable" ? ",variable:true" : "",
        quantization.empty() ? "" : QuantizationJson(quantization), "}"));
    if (role == "input") inputs_.push_back(id);
    if (role == "intermediate") intermediates_.push_back(id);
    if (role.empty()) AddOperator(value, id);
  }

  std::string Json() const {
    return absl::StrCat("{version:3,operator_codes:", JsonList(codes_),
                        ",buffers:", JsonList(buffers_),
                        ",subgraphs:[{tensors:", JsonList(tensors_),
                        ",inputs:", JsonList(inputs_),
                        ",outputs:", JsonList(outputs_),
                        ",operators:", JsonList(operators_), "}]}");
  }

 private:
  int Find(const std::string& name) const {
    Require(name == "_" || ids_.contains(name), name);
    return name == "_" ? -1 : ids_.at(name);
  }

  size_t AddBuffer(Array array, const std::string& values) {
    if (values == "random") {
      array = RandomArray(array.dtype, array.dims, 1000 + buffers_.size());
    } else {
      for (const std::string& value : Split(values, ','))
        array.values.push_back(std::stod(value));
    }
    std::string json = "{data:[";
    for (const unsigned char byte : Encode(array))
      absl::StrAppend(&json, int{byte}, ",");
    buffers_.push_back(json + "]}");
    return buffers_.size() - 1;
  }

  void AddOperator(const std::string& text, int output) {
    static const RE2 kOperator(R"((\w+)\((.*?)\)(?: (\w+)(\{.*\}))?)");
    std::string name, operands, tag, options;
    Require(RE2::FullMatch(text, kOperator, &name, &operands, &tag, &options),
            text);
    const auto builtins = tflite::AllBuiltins();
    const auto builtin =
        std::ranges::find(builtins, name, &tflite::Builtin::name);
    Require(builtin != builtins.end(), name);
    std::vector<int> inputs;
    for (const std::string& operand : Split(operands, ','))
      inputs.push_back(Find(operand));
    operators_.push_back(absl::StrCat(
        "{code_index:", codes_.size(), ",inputs:", JsonList(inputs),
        ",outputs:[", output,
        "],intermediates:", JsonList(std::exchange(intermediates_, {})),
        tag.empty() ? ""
                    : absl::StrCat(",options_type:", tag, ",options:", options),
        "}"));
    codes_.push_back(absl::StrCat("{code:", builtin - builtins.begin(), "}"));
  }

  std::map<std::string, int> ids_;
  Strings tensors_;
  Strings operators_;
  Strings codes_;
  Strings buffers_ = {"{}"};
  std::vector<int> inputs_;
  std::vector<int> outputs_;
  std::vector<int> intermediates_;
};

}  // namespace

std::string TfliteFromText(const std::string& text) {
  ModelWriter writer;
  for (const std::string& line : Split(text, '\n')) writer.AddLine(line);
  // The variable is for a test that runs away from the checkout.
  const char* moved = std::getenv("ASSAY_TFLITE_SCHEMA");
  const absl::StatusOr<Blob> schema =
      Blob::Open(moved != nullptr ? moved : ASSAY_TFLITE_SCHEMA);
  Require(schema.ok(), schema.status().ToString());
  flatbuffers::Parser parser;
  const bool parsed =
      parser.Parse(std::string(AsText(schema->bytes())).c_str()) &&
      parser.Parse(writer.Json().c_str());
  Require(parsed, parser.error_);
  return {reinterpret_cast<const char*>(parser.builder_.GetBufferPointer()),
          parser.builder_.GetSize()};
}

}  // namespace assay::test
