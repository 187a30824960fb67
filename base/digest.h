#ifndef ASSAY_BASE_DIGEST_H_
#define ASSAY_BASE_DIGEST_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/body.h"

struct evp_md_ctx_st;

namespace assay {

// Computes a digest: "sha256:" and 64 hex digits.
class Digester {
 public:
  Digester();

  void Add(std::string_view bytes);
  // Of all that was added so far.
  std::string digest() const;

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> state_;
};

std::string DigestOf(std::string_view bytes);
absl::StatusOr<std::string> DigestOf(const Body& body);

// The hex digits, if `digest` is well formed.
std::optional<std::string> HexOf(std::string_view digest);

}  // namespace assay

#endif  // ASSAY_BASE_DIGEST_H_
