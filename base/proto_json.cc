#include "base/proto_json.h"

#include "google/protobuf/util/json_util.h"

namespace assay {

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  std::string json;
  // Fails only on an Any of an unknown type, which none of our messages has.
  google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

}  // namespace assay
