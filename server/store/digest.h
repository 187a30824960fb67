#ifndef ASSAY_SERVER_STORE_DIGEST_H_
#define ASSAY_SERVER_STORE_DIGEST_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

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

// The hex digits, if `digest` is well formed.
std::optional<std::string> HexOf(std::string_view digest);

}  // namespace assay

#endif  // ASSAY_SERVER_STORE_DIGEST_H_
