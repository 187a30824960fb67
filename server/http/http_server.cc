#include "server/http/http_server.h"

#include <httplib.h>

#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "server/engine.h"
#include "server/json.h"
#include "server/oip/handlers.h"

namespace assay {
namespace {

using HttpRequest = httplib::Request;
using HttpResponse = httplib::Response;

constexpr int kOk = 200;
constexpr int kBadRequest = 400;
constexpr int kNotFound = 404;
constexpr int kUnavailable = 503;

void Answer(HttpResponse& response, int status, const std::string& json) {
  response.status = status;
  response.set_content(json, "application/json");
}

void AnswerError(HttpResponse& response, int status, std::string_view text) {
  Answer(response, status,
         absl::StrFormat(R"({"error":%s})", JsonString(text)));
}

void AnswerReady(HttpResponse& response, bool ready) {
  Answer(response, ready ? kOk : kBadRequest,
         ready ? R"({"ready":true})" : R"({"ready":false})");
}

void AnswerModelReady(Engine& engine, const HttpRequest& request,
                      HttpResponse& response) {
  const absl::StatusOr<bool> ready = oip::IsModelReady(
      engine, request.matches[1], request.matches[2],
      {.has_left = [&] { return !engine.admission().is_open(); }});
  if (ready.ok()) {
    AnswerReady(response, *ready);
    return;
  }
  int status = kUnavailable;
  if (absl::IsNotFound(ready.status())) status = kNotFound;
  if (absl::IsInvalidArgument(ready.status())) status = kBadRequest;
  AnswerError(response, status, std::string(ready.status().message()));
}

std::unique_ptr<httplib::Server> NewServer() {
  auto server = std::make_unique<httplib::Server>();
  // The default is SO_REUSEPORT, under which two servers would share a port.
  server->set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  server->set_tcp_nodelay(true);
  // An idle connection holds a thread, and holds up a stop.
  server->set_keep_alive_timeout(1);
  // No route takes a body, so refuse before one is read.
  server->set_pre_routing_handler(
      [](const HttpRequest& request, HttpResponse& response) {
        using Outcome = httplib::Server::HandlerResponse;
        if (request.method == "GET" || request.method == "HEAD") {
          return Outcome::Unhandled;
        }
        constexpr int kMethodNotAllowed = 405;
        response.set_header("Allow", "GET, HEAD");
        response.set_header("Connection", "close");
        AnswerError(response, kMethodNotAllowed,
                    "HTTP only reports on the server; send work over gRPC");
        return Outcome::Handled;
      });
  server->set_error_handler([](const HttpRequest&, HttpResponse& response) {
    if (response.status == kNotFound && response.body.empty()) {
      AnswerError(response, kNotFound, "no such route");
    }
  });
  return server;
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::StartApi(
    const Address& address, Engine& engine) {
  auto server = NewServer();
  server->Get("/v2/health/live", [](const HttpRequest&, HttpResponse& out) {
    Answer(out, kOk, R"({"live":true})");
  });
  server->Get("/v2/health/ready", [&](const HttpRequest&, HttpResponse& out) {
    AnswerReady(out, engine.admission().is_ready());
  });
  server->Get("/v2/?", [](const HttpRequest&, HttpResponse& out) {
    const inference::ServerMetadataResponse about = oip::ServerMetadata();
    Answer(
        out, kOk,
        absl::StrFormat(R"({"name":%s,"version":%s,"extensions":[]})",
                        JsonString(about.name()), JsonString(about.version())));
  });
  // Bounded, because std::regex recurses for each character.
  server->Get("/v2/models/([^/]{1,256})(?:/versions/([^/]{1,32}))?/ready",
              [&](const HttpRequest& request, HttpResponse& out) {
                AnswerModelReady(engine, request, out);
              });
  return Start(address, std::move(server));
}

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::StartMetrics(
    const Address& address, Engine& engine) {
  auto server = NewServer();
  server->Get("/metrics", [&](const HttpRequest&, HttpResponse& out) {
    out.set_content(engine.ScrapeMetrics(),
                    "text/plain; version=0.0.4; charset=utf-8");
  });
  return Start(address, std::move(server));
}

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(
    Address address, std::unique_ptr<httplib::Server> server) {
  const int port = address.port == 0 ? server->bind_to_any_port(address.host)
                   : server->bind_to_port(address.host, address.port)
                       ? address.port
                       : -1;
  if (port < 0) return address.CannotListen();
  address.port = port;
  return std::unique_ptr<HttpServer>(
      new HttpServer(std::move(address), std::move(server)));
}

HttpServer::HttpServer(Address address, std::unique_ptr<httplib::Server> server)
    : address_(std::move(address)),
      server_(std::move(server)),
      thread_([this] { server_->listen_after_bind(); }) {
  // Until then, stop() would do nothing.
  while (!server_->is_running()) std::this_thread::yield();
}

HttpServer::~HttpServer() {
  server_->stop();
  thread_.join();
}

}  // namespace assay
