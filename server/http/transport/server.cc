#include "server/http/transport/server.h"

#include <csignal>
#include <system_error>
#include <utility>

#include "base/status_macros.h"
#include "server/http/transport/connection.h"
#include "server/log.h"

namespace assay::http {

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const Address& address,
                                                      ServerOptions options) {
  // OpenSSL writes without MSG_NOSIGNAL.
  std::signal(SIGPIPE, SIG_IGN);
  ASSIGN_OR_RETURN(auto listener, Listener::Bind(address, options.limits));
  return std::unique_ptr<Server>(
      new Server(std::move(listener), std::move(options)));
}

Server::Server(std::unique_ptr<Listener> listener, ServerOptions options)
    : options_(std::move(options)),
      address_(listener->address()),
      listener_(std::move(listener)) {
  listener_->Start(
      {.accept = [this](UniqueFd socket) { Accept(std::move(socket)); },
       .refuse =
           [](const absl::Status& reason) {
             return LastWords(WithCode(Code::kUnavailable, reason));
           }});
}

Server::~Server() {
  listener_.reset();
  stop_.Raise();
  std::unique_lock lock(mutex_);
  retired_.wait(lock, [this] { return threads_.empty(); });
  if (last_.joinable()) last_.join();
}

void Server::Accept(UniqueFd socket) {
  if (auto identity = options_.tls(); identity != identity_) {
    tls_ = identity == nullptr ? nullptr : NewTlsContext(*identity);
    identity_ = std::move(identity);
  }
  if (identity_ != nullptr && tls_ == nullptr) {
    Log(LogLevel::kError, "connection_refused",
        {{"address", address_.ToString()},
         {"error", "OpenSSL does not take the certificate or its key"}});
    return;
  }
  const std::scoped_lock lock(mutex_);
  const auto self = threads_.emplace(threads_.end());
  try {
    *self = std::thread(
        [this, self, socket = std::move(socket), tls = tls_]() mutable {
          ServeConnection(Socket(std::move(socket), stop_), tls, options_);
          Retire(self);
        });
  } catch (const std::system_error& error) {
    threads_.erase(self);
    Log(LogLevel::kWarning, "connection_refused",
        {{"address", address_.ToString()}, {"error", error.what()}});
  }
}

void Server::Retire(Threads::iterator self) {
  std::unique_lock lock(mutex_);
  std::thread before = std::exchange(last_, std::move(*self));
  threads_.erase(self);
  retired_.notify_all();
  lock.unlock();
  if (before.joinable()) before.join();
}

}  // namespace assay::http
