#include "server/http/routes.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "backends/pool/refusal.h"
#include "base/json_writer.h"
#include "base/proto_json.h"
#include "base/status_macros.h"
#include "server/call.h"
#include "server/http/inference_routes.h"
#include "server/http/model_routes.h"
#include "server/http/transport/compression.h"

namespace assay::http {
namespace {

struct Route {
  std::string_view verb;
  // NAME is any segment. MODEL is NAME, or NAME/versions/VERSION.
  const char* path;
  // As in Call.
  const char* method;
  Answer (*answer)(const Exchange&);
};

// The first that matches answers.
constexpr Route kRoutes[] = {
    {"POST", "v2/models/MODEL/infer", "ModelInfer", ModelInfer},
    {"GET", "v2", "ServerMetadata", ServerMetadata},
    {"GET", "v2/models/stats", "ModelStatistics", ModelStatistics},
    {"GET", "v2/models/MODEL", "ModelMetadata", ModelMetadata},
    {"GET", "v2/models/MODEL/ready", "ModelReady", ModelReady},
    {"GET", "v2/models/MODEL/config", "ModelConfig", ModelConfig},
    {"GET", "v2/models/MODEL/stats", "ModelStatistics", ModelStatistics},
    {"POST", "v2/repository/index", "RepositoryIndex", RepositoryIndex},
    {"POST", "v2/repository/models/NAME/load", "RepositoryModelLoad",
     RepositoryModelLoad},
    {"POST", "v2/repository/models/NAME/unload", "RepositoryModelUnload",
     RepositoryModelUnload},
    {"GET", "v2/systemsharedmemory/status", "SystemSharedMemoryStatus",
     SystemSharedMemoryStatus},
    {"GET", "v2/systemsharedmemory/region/NAME/status",
     "SystemSharedMemoryStatus", SystemSharedMemoryStatus},
    {"POST", "v2/systemsharedmemory/region/NAME/register",
     "SystemSharedMemoryRegister", SystemSharedMemoryRegister},
    {"POST", "v2/systemsharedmemory/unregister", "SystemSharedMemoryUnregister",
     SystemSharedMemoryUnregister},
    {"POST", "v2/systemsharedmemory/region/NAME/unregister",
     "SystemSharedMemoryUnregister", SystemSharedMemoryUnregister},
    {"GET", "v2/cudasharedmemory/status", "CudaSharedMemoryStatus",
     CudaSharedMemoryStatus},
    {"POST", "v2/cudasharedmemory/unregister", "CudaSharedMemoryUnregister",
     CudaSharedMemoryUnregister},
    {"POST", "v1/validate", "Validate", Validate},
    {"POST", "v1/models/NAME", "Upload", Upload},
    {"GET", "v1/models", "ListModels", ListModels},
    {"GET", "v1/models/MODEL", "GetModel", GetModel},
    {"DELETE", "v1/models/MODEL", "DeleteModel", DeleteModel},
    {"GET", "v1/devices", "ListDevices", ListDevices},
};

struct PathValues {
  std::string name;
  std::string version;
};

std::optional<PathValues> Match(const char* pattern,
                                std::span<const std::string> path) {
  PathValues values;
  for (const absl::string_view part : absl::StrSplit(pattern, '/')) {
    const bool is_name = part == "NAME" || part == "MODEL";
    if (path.empty() || (!is_name && path[0] != part)) return std::nullopt;
    if (is_name) values.name = path[0];
    const bool has_version =
        part == "MODEL" && path.size() > 2 && path[1] == "versions";
    if (has_version) values.version = path[2];
    path = path.subspan(has_version ? 3 : 1);
  }
  return path.empty() ? std::optional(values) : std::nullopt;
}

std::optional<Response> AnswerHealth(Engine& engine, const Head& head) {
  if (head.method != "GET") return std::nullopt;
  if (Match("v2/health/live", head.path))
    return JsonResponse(R"({"live":true})");
  if (!Match("v2/health/ready", head.path)) return std::nullopt;
  return engine.admission().is_ready()
             ? JsonResponse(R"({"ready":true})")
             : JsonResponse(R"({"ready":false})", Code::kBadRequest);
}

Response Refusal(const absl::Status& failure) {
  const std::optional<v1::Report> report = ReportOf(failure);
  if (!report) return ErrorResponse(failure);
  return JsonResponse(
      JsonObject({{"error", JsonString(std::string(failure.message()))},
                  {"report", ToJson(*report)}}),
      Code::kBadRequest);
}

Response Handle(oip::Handlers& handlers, const Request& request,
                const Route& route, const PathValues& values) {
  const auto held =
      std::make_shared<Quota::Lease>(handlers.engine().pending_bytes());
  const Call call = {
      .method = route.method,
      .request_id = RequestIdFor(request.head.Header(kRequestIdHeader)),
      .authorization = request.head.Header("Authorization"),
      .certified_name = request.certified_name,
      .peer = request.peer,
      .caller = {
          .has_left = request.has_left,
          .reserve = [&held](int64_t bytes) { return held->Grow(bytes); }}};
  Response response;
  const absl::Status status = HandleCall(
      handlers.engine(), call, [&](const Caller& caller) -> absl::Status {
        // Any page may have a browser post to loopback, though not read the
        // answer.
        if (route.verb != "GET" && !request.head.Header("Origin").empty() &&
            call.authorization.empty())
          return absl::PermissionDeniedError(
              "a request from a web page needs an Authorization header");
        ASSIGN_OR_RETURN(response, route.answer({handlers, request, caller,
                                                 values.name, values.version}));
        Encode(request.head, response);
        return absl::OkStatus();
      });
  if (!status.ok()) response = Refusal(status);
  response.headers.emplace_back(kRequestIdHeader, call.request_id);
  if (status.ok()) response.held = held;
  return response;
}

Response NoSuchRoute() {
  return ErrorResponse(absl::NotFoundError("no such route"));
}

}  // namespace

Response AnswerApi(oip::Handlers& handlers, const Request& request) {
  std::set<std::string> verbs;
  for (const Route& route : kRoutes) {
    const std::optional<PathValues> values =
        Match(route.path, request.head.path);
    if (!values) continue;
    if (route.verb == request.head.method)
      return Handle(handlers, request, route, *values);
    verbs.emplace(route.verb);
  }
  if (auto health = AnswerHealth(handlers.engine(), request.head))
    return *std::move(health);
  if (verbs.empty()) return NoSuchRoute();
  const std::string allowed = absl::StrJoin(verbs, ", ");
  Response response = ErrorResponse(
      WithCode(Code::kMethodNotAllowed,
               absl::InvalidArgumentError("this route takes " + allowed)));
  response.headers.emplace_back("Allow", allowed);
  return response;
}

Response AnswerMetrics(Engine& engine, const Request& request) {
  if (request.head.method == "GET" && Match("metrics", request.head.path))
    return MakeResponse("text/plain; version=0.0.4; charset=utf-8",
                        engine.ScrapeMetrics());
  return AnswerHealth(engine, request.head).value_or(NoSuchRoute());
}

}  // namespace assay::http
