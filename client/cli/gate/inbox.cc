#include "client/cli/gate/inbox.h"

#include <algorithm>
#include <string_view>

#include "base/json_reader.h"
#include "base/status_macros.h"
#include "client/cli/gate/signature.h"
#include "server/log.h"

namespace assay::cli {

http::Response Inbox::Answer(const http::Request& request) {
  if (request.head.method == "GET")
    return http::JsonResponse(R"({"live":true})");
  const absl::Status status = Accept(request);
  if (status.ok()) return http::JsonResponse("{}", http::Code::kAccepted);
  Log(LogLevel::kWarning, "webhook_refused",
      {{"peer", request.peer()}, {"error", std::string(status.message())}});
  return http::ErrorResponse(status);
}

std::optional<Inbox::Item> Inbox::Take(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  if (!has_items_.wait_until(lock, deadline, [&] { return !items_.empty(); }))
    return std::nullopt;
  Item item = std::move(items_.front());
  items_.pop_front();
  return item;
}

absl::Status Inbox::Accept(const http::Request& request) {
  constexpr size_t kLargestBody = 1 << 20;
  // A sweep finds those that do not fit.
  constexpr size_t kMostItems = 1000;
  std::string body;
  for (std::string_view piece = "?"; !piece.empty(); body += piece) {
    if (body.size() > kLargestBody)
      return http::WithCode(
          http::Code::kContentTooLarge,
          absl::ResourceExhaustedError("a delivery has at most 1 MiB"));
    ASSIGN_OR_RETURN(piece, request.body.Next());
  }
  RETURN_IF_ERROR(CheckDelivery(secret_, request.head, body));
  ASSIGN_OR_RETURN(const Json event, ParseJson(body));
  if (event["entity"].text != "model_version" ||
      event["action"].text != "created")
    return absl::OkStatus();
  Item item = {event["data"]["name"].text, event["data"]["version"].text};
  const std::scoped_lock lock(mutex_);
  if (items_.size() < kMostItems && std::ranges::count(items_, item) == 0)
    items_.push_back(std::move(item));
  has_items_.notify_one();
  return absl::OkStatus();
}

}  // namespace assay::cli
