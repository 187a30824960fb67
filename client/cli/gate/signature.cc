#include "client/cli/gate/signature.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include <array>
#include <cstdint>
#include <ctime>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace assay::cli {

std::string Sign(const std::string& secret, const std::string& text) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> code = {};
  unsigned size = 0;
  HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       code.data(), &size);
  return "v1," +
         absl::Base64Escape(std::string(code.begin(), code.begin() + size));
}

absl::Status CheckDelivery(const std::string& secret, const http::Head& head,
                           const std::string& body) {
  constexpr int64_t kMostSeconds = 600;
  const std::string sent_at(head.Header("X-MLflow-Timestamp"));
  const std::string_view given = head.Header("X-MLflow-Signature");
  const std::string expected = Sign(
      secret, absl::StrCat(std::string(head.Header("X-MLflow-Delivery-Id")),
                           ".", sent_at, ".", body));
  if (given.size() != expected.size() ||
      CRYPTO_memcmp(given.data(), expected.data(), given.size()) != 0)
    return absl::UnauthenticatedError(
        "the signature is missing, or was not made with the gate's secret");
  const int64_t now = std::time(nullptr);
  if (int64_t time = 0; absl::SimpleAtoi(sent_at, &time) &&
                        time >= now - kMostSeconds &&
                        time <= now + kMostSeconds)
    return absl::OkStatus();
  return absl::UnauthenticatedError(
      absl::StrCat("the delivery's time is more than ", kMostSeconds,
                   " seconds from the gate's"));
}

}  // namespace assay::cli
