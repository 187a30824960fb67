#ifndef ASSAY_BASE_TEXT_H_
#define ASSAY_BASE_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace assay {

// Bytes from a user as UTF-8, which a proto's string field must hold.
std::string ToUtf8(std::string_view bytes);

// As one line that cannot steer a terminal.
std::string Escape(std::string_view bytes);

// Escaped, in double quotes, and cut short if long: for names in messages.
std::string Quote(std::string_view bytes);

// "512 B", "1.5 MiB".
std::string HumanBytes(int64_t bytes);

}  // namespace assay

#endif  // ASSAY_BASE_TEXT_H_
