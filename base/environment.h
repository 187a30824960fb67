#ifndef ASSAY_BASE_ENVIRONMENT_H_
#define ASSAY_BASE_ENVIRONMENT_H_

#include <cstdlib>
#include <string>

namespace assay {

// The value of the first of these variables that has one, or else "".
inline std::string Environment(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return "";
}

}  // namespace assay

#endif  // ASSAY_BASE_ENVIRONMENT_H_
