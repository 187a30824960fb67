#ifndef ASSAY_BASE_PROTO_JSON_H_
#define ASSAY_BASE_PROTO_JSON_H_

#include <string>

#include "google/protobuf/message.h"

namespace assay {

// On one line, in protobuf's JSON mapping, with the fields that hold defaults.
std::string ToJson(const google::protobuf::Message& message);

}  // namespace assay

#endif  // ASSAY_BASE_PROTO_JSON_H_
