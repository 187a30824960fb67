#include "base/json_writer.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "rapidjson/stringbuffer.h"
#include "rapidjson/writer.h"

namespace assay {

std::string JsonString(std::string_view bytes) {
  const std::string text = ToUtf8(bytes);
  rapidjson::StringBuffer json;
  rapidjson::Writer<rapidjson::StringBuffer>(json).String(text.data(),
                                                          text.size());
  return {json.GetString(), json.GetSize()};
}

std::string JsonObject(const JsonMembers& members) {
  std::string json = "{";
  for (const auto& [name, value] : members) {
    if (value.empty()) continue;
    absl::StrAppend(&json, json.size() > 1 ? "," : "", JsonString(name), ":",
                    value);
  }
  return std::move(json) + "}";
}

std::string JsonArray(const std::vector<std::string>& values) {
  return absl::StrCat("[", absl::StrJoin(values, ","), "]");
}

}  // namespace assay
