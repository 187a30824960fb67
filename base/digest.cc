#include "base/digest.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>

#include "absl/strings/escaping.h"
#include "base/status_macros.h"

namespace assay {
namespace {

constexpr std::string_view kPrefix = "sha256:";

}  // namespace

Digester::Digester() : state_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  EVP_DigestInit_ex(state_.get(), EVP_sha256(), nullptr);
}

void Digester::Add(std::string_view bytes) {
  EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size());
}

std::string Digester::digest() const {
  const Digester copy;
  EVP_MD_CTX_copy_ex(copy.state_.get(), state_.get());
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash = {};
  EVP_DigestFinal_ex(copy.state_.get(), hash.data(), nullptr);
  return std::string(kPrefix) +
         absl::BytesToHexString(std::string(hash.begin(), hash.end()));
}

std::string DigestOf(std::string_view bytes) {
  Digester digester;
  digester.Add(bytes);
  return digester.digest();
}

absl::StatusOr<std::string> DigestOf(const Body& body) {
  Digester digester;
  RETURN_IF_ERROR(body.ReadAll([&](std::string_view piece) {
    digester.Add(piece);
    return absl::OkStatus();
  }));
  return digester.digest();
}

std::optional<std::string> HexOf(std::string_view digest) {
  if (!digest.starts_with(kPrefix)) return std::nullopt;
  const std::string_view hex = digest.substr(kPrefix.size());
  if (hex.size() != size_t{2} * SHA256_DIGEST_LENGTH ||
      hex.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    return std::nullopt;
  }
  return std::string(hex);
}

}  // namespace assay
