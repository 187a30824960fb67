#include "server/http/exchange.h"

#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/json_writer.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "google/protobuf/text_format.h"
#include "server/http/infer_json/messages.h"
#include "server/http/transport/compression.h"

namespace assay::http {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// `index` is -1 for a field that is not repeated.
std::string ValueOf(const Message& message, const FieldDescriptor* field,
                    int index) {
  const auto& fields = *message.GetReflection();
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE)
    return ToPlainJson(index < 0
                           ? fields.GetMessage(message, field)
                           : fields.GetRepeatedMessage(message, field, index));
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING)
    return JsonString(index < 0
                          ? fields.GetString(message, field)
                          : fields.GetRepeatedString(message, field, index));
  std::string text;
  google::protobuf::TextFormat::PrintFieldValueToString(message, field, index,
                                                        &text);
  return field->cpp_type() == FieldDescriptor::CPPTYPE_ENUM ? JsonString(text)
                                                            : text;
}

}  // namespace

absl::Status Exchange::ReadBody(const ByteSink& sink) const {
  ASSIGN_OR_RETURN(const auto body, Decode(request, engine().limits()));
  while (true) {
    ASSIGN_OR_RETURN(const std::string_view piece, body->Next());
    if (piece.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(sink(piece));
  }
}

absl::StatusOr<std::string> Exchange::ReadAll(
    int64_t most_bytes, const absl::Status& too_large) const {
  const uint64_t announced = request.head.content_length.value_or(0);
  if (std::cmp_greater(announced, most_bytes))
    return WithCode(Code::kContentTooLarge, too_large);
  // Only tried: bytes that are announced and never sent must not fill the
  // quota.
  RETURN_IF_ERROR(
      engine().pending_bytes().Take(static_cast<int64_t>(announced)).status());
  std::string all;
  all.reserve(announced);
  RETURN_IF_ERROR(ReadBody([&](std::string_view piece) {
    if (std::ssize(piece) > most_bytes - std::ssize(all))
      return WithCode(Code::kContentTooLarge, too_large);
    all += piece;
    return caller.reserve(std::ssize(piece));
  }));
  return all;
}

absl::StatusOr<Json> Exchange::ReadJson(int64_t most_bytes) const {
  ASSIGN_OR_RETURN(
      const std::string text,
      ReadAll(most_bytes, absl::ResourceExhaustedError(absl::StrCat(
                              "this route takes a body of at most ",
                              HumanBytes(most_bytes)))));
  return ParseBody(text, engine().limits());
}

std::string ToPlainJson(const Message& message) {
  const auto& fields = *message.GetReflection();
  JsonMembers members;
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    if (field->is_map() ||
        (field->has_presence() && !fields.HasField(message, field)))
      continue;
    if (!field->is_repeated()) {
      members.emplace_back(field->name(), ValueOf(message, field, -1));
      continue;
    }
    std::vector<std::string> values(fields.FieldSize(message, field));
    for (int index = 0; std::string & value : values)
      value = ValueOf(message, field, index++);
    members.emplace_back(field->name(), JsonArray(values));
  }
  return JsonObject(members);
}

}  // namespace assay::http
