#include "server/http/transport/request_parser.h"

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay::http {
namespace {

namespace beast = boost::beast::http;
using Error = boost::beast::error_code;
using Text = boost::beast::string_view;

absl::Status TooLarge() {
  return WithCode(Code::kHeadTooLarge,
                  absl::ResourceExhaustedError(absl::StrCat(
                      "the request's URL and headers take more than ",
                      HumanBytes(RequestParser::kLargestHead))));
}

absl::Status Malformed(const Error& error) {
  if (error == beast::error::header_limit) return TooLarge();
  return absl::InvalidArgumentError(absl::StrCat(
      "the request is not HTTP/1.1: ", error.message(),
      error == beast::error::bad_version ? "; gRPC has a port of its own"
                                         : ""));
}

}  // namespace

struct RequestParser::State : beast::basic_parser</*isRequest=*/true> {
  // What Beast leaves to us.
  absl::Status CompleteHead() {
    for (const auto& [name, value] : head.headers) {
      // To guess where the body ends could take a part of it for a request.
      if (absl::EqualsIgnoreCase(name, "Transfer-Encoding") &&
          !absl::EqualsIgnoreCase(value, "chunked")) {
        return absl::UnimplementedError(absl::StrCat(
            "the Transfer-Encoding ", Quote(value), " is not chunked"));
      }
    }
    if (!chunked()) head.content_length = content_length().value_or(0);
    return ParseTarget(target, head);
  }

  void on_request_impl(beast::verb verb, Text method, Text request_target,
                       int version, Error&) override {
    wants_no_body = verb == beast::verb::head;
    head.method = wants_no_body ? "GET" : method;
    target = request_target;
    is_version_1_1 = version == 11;
  }
  void on_field_impl(beast::field, Text name, Text value, Error&) override {
    // Trailers are dropped.
    if (!has_head) head.headers.emplace_back(name, value);
  }
  size_t on_body_impl(Text bytes, Error&) override {
    piece = bytes;
    return bytes.size();
  }
  size_t on_chunk_body_impl(uint64_t, Text bytes, Error& error) override {
    return on_body_impl(bytes, error);
  }
  void on_response_impl(int, Text, int, Error&) override {}
  void on_header_impl(Error&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Error&) override {}
  void on_chunk_header_impl(uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}

  Head head;
  std::string target;
  size_t head_bytes = 0;
  bool has_head = false;
  bool wants_no_body = false;
  bool is_version_1_1 = false;
  std::string_view piece;
};

RequestParser::RequestParser() : state_(std::make_unique<State>()) {
  state_->header_limit(kLargestHead);
  state_->body_limit(boost::none);
}

RequestParser::~RequestParser() = default;

absl::StatusOr<std::string_view> RequestParser::Take(std::string_view& input) {
  State& state = *state_;
  const size_t given = input.size();
  // Some clients end a body with an empty line that its length leaves out.
  if (!state.got_some())
    input.remove_prefix(std::min(input.find_first_not_of("\r\n"), given));
  if (input.empty()) return "";
  Error error;
  input.remove_prefix(state.put(boost::asio::buffer(input), error));
  const bool needs_more = error == beast::error::need_more;
  if (error && !needs_more) return Malformed(error);
  if (!state.has_head) state.head_bytes += given - input.size();
  // Beast's own limit starts anew with each call, and spares chunks' lines.
  if (state.head_bytes > kLargestHead ||
      (needs_more && input.size() > kLargestHead)) {
    return TooLarge();
  }
  if (!state.has_head && state.is_header_done()) {
    RETURN_IF_ERROR(state.CompleteHead());
    state.has_head = true;
  }
  return std::exchange(state.piece, {});
}

bool RequestParser::has_head() const { return state_->has_head; }
bool RequestParser::is_done() const { return state_->is_done(); }
const Head& RequestParser::head() const { return state_->head; }
bool RequestParser::keeps_alive() const { return state_->keep_alive(); }
bool RequestParser::wants_no_body() const { return state_->wants_no_body; }

bool RequestParser::expects_continue() const {
  return state_->is_version_1_1 &&
         boost::beast::iequals(head().Header("Expect"), "100-continue");
}

std::string_view ReasonPhrase(Code code) {
  return beast::obsolete_reason(static_cast<beast::status>(code));
}

}  // namespace assay::http
