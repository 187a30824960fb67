#ifndef ASSAY_SERVER_JSON_H_
#define ASSAY_SERVER_JSON_H_

#include <string>
#include <string_view>

namespace assay {

// Any bytes as a JSON string, with its quotes.
std::string JsonString(std::string_view bytes);

}  // namespace assay

#endif  // ASSAY_SERVER_JSON_H_
