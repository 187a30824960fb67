#ifndef ASSAY_SERVER_HTTP_TRANSPORT_REQUEST_PARSER_H_
#define ASSAY_SERVER_HTTP_TRANSPORT_REQUEST_PARSER_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/http/transport/message.h"

namespace assay::http {

// Reads one request from bytes as they come.
class RequestParser {
 public:
  // Also bounds the line before a chunk, and trailers.
  static constexpr size_t kLargestHead = 32 << 10;

  RequestParser();
  ~RequestParser();

  // Takes one part of the request off the front of `input`, or leaves `input`
  // as it is if more must come first. Returns the bytes of the body that it
  // took, if any. Not to be called once is_done().
  absl::StatusOr<std::string_view> Take(std::string_view& input);

  bool has_head() const;
  bool is_done() const;

  // These three are for after has_head().
  const Head& head() const;
  bool keeps_alive() const;
  bool expects_continue() const;

  // Whether the method was HEAD.
  bool wants_no_body() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

// Such as "Not Found".
std::string_view ReasonPhrase(Code code);

}  // namespace assay::http

#endif  // ASSAY_SERVER_HTTP_TRANSPORT_REQUEST_PARSER_H_
