#ifndef ASSAY_SERVER_ACCESS_TOKENS_H_
#define ASSAY_SERVER_ACCESS_TOKENS_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace assay {

// A set of the three below.
using Scopes = uint8_t;
inline constexpr Scopes kValidateScope = 1;
inline constexpr Scopes kInferScope = 2;
inline constexpr Scopes kManageScope = 4;
inline constexpr Scopes kAllScopes =
    kValidateScope | kInferScope | kManageScope;

// What a token stands for.
struct Grant {
  std::string name;
  Scopes scopes = 0;

  // PERMISSION_DENIED unless it has one of `scopes`.
  absl::Status Permit(Scopes needed, std::string_view action) const;

  friend bool operator==(const Grant&, const Grant&) = default;
};

// By each token's digest, so that the time of a lookup tells nothing of them.
using Tokens = std::map<std::string, Grant>;

// Takes lines of "NAME SCOPE[,SCOPE...] TOKEN". A failure gives its line, and
// quotes none of it.
absl::StatusOr<Tokens> ParseTokens(std::string_view text);

}  // namespace assay

#endif  // ASSAY_SERVER_ACCESS_TOKENS_H_
