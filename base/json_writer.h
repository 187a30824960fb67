#ifndef ASSAY_BASE_JSON_WRITER_H_
#define ASSAY_BASE_JSON_WRITER_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace assay {

// Any bytes as a JSON string, with its quotes.
std::string JsonString(std::string_view bytes);

// A JSON object, from names and values that are JSON already. A member whose
// value is empty is left out.
using JsonMembers = std::vector<std::pair<std::string, std::string>>;
std::string JsonObject(const JsonMembers& members);

std::string JsonArray(const std::vector<std::string>& values);

}  // namespace assay

#endif  // ASSAY_BASE_JSON_WRITER_H_
