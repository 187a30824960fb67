#include "server/json.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>

#include "base/text.h"

namespace assay {

std::string JsonString(std::string_view bytes) {
  google::protobuf::StringValue value;
  value.set_value(ToUtf8(bytes));
  std::string json;
  google::protobuf::util::MessageToJsonString(value, &json);
  return json;
}

}  // namespace assay
