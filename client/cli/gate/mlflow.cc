#include "client/cli/gate/mlflow.h"

#include <chrono>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "base/environment.h"
#include "base/json_writer.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay::cli {
namespace {

ModelVersion VersionOf(const Json& json) {
  ModelVersion version = {
      json["name"].text, json["version"].text, json["creation_timestamp"].text,
      json["status"].is_null() || json["status"].text == "READY"};
  for (const Json& tag : json["tags"].items)
    version.tags[tag["key"].text] = tag["value"].text;
  return version;
}

absl::Status FailureOf(const std::string& path, const FetchResponse& response) {
  const Json body = ParseJson(response.body).value_or(Json());
  const std::string message = absl::StrFormat(
      "MLflow answered %s with HTTP %d %s", Escape(path), response.status,
      Quote(body.is_null() ? response.body : body["message"].text));
  if (response.status == 404) return absl::NotFoundError(message);
  if (response.status == 400) return absl::InvalidArgumentError(message);
  return absl::UnavailableError(message);
}

}  // namespace

Mlflow::Mlflow(const std::string& url, std::function<bool()> is_cancelled)
    : url_(absl::StripSuffix(url, "/")),
      is_cancelled_(std::move(is_cancelled)),
      // It may fetch a whole file from its own store before the first byte.
      client_({.ca_file = Environment({"MLFLOW_TRACKING_SERVER_CERT_PATH"}),
               .stall_limit = std::chrono::minutes(5),
               .user = Environment({"MLFLOW_TRACKING_USERNAME"}),
               .password = Environment({"MLFLOW_TRACKING_PASSWORD"})}) {}

absl::StatusOr<ModelVersion> Mlflow::GetVersion(
    const std::string& name, const std::string& version) const {
  ASSIGN_OR_RETURN(const Json answer,
                   Get(MlflowApi("model-versions/get"),
                       {{"name", name}, {"version", version}}));
  return VersionOf(answer["model_version"]);
}

absl::Status Mlflow::ForEachVersion(
    absl::FunctionRef<absl::Status(const ModelVersion&)> visit) const {
  // Tagging a version changes the default order, and so would shift the pages.
  const Query first = {{"max_results", "50"},
                       {"order_by", "creation_timestamp ASC"}};
  for (Query query = first;;) {
    ASSIGN_OR_RETURN(const Json page,
                     Get(MlflowApi("model-versions/search"), query));
    for (const Json& version : page["model_versions"].items)
      RETURN_IF_ERROR(visit(VersionOf(version)));
    if (page["next_page_token"].text.empty()) return absl::OkStatus();
    query = first;
    query.emplace_back("page_token", page["next_page_token"].text);
  }
}

absl::Status Mlflow::SetTag(const ModelVersion& version, const std::string& key,
                            const std::string& value) const {
  return Change("POST", "model-versions/set-tag",
                {{"name", version.name},
                 {"version", version.version},
                 {"key", key},
                 {"value", value}});
}

absl::StatusOr<int64_t> Mlflow::GetAlias(const std::string& name,
                                         const std::string& alias) const {
  const absl::StatusOr<Json> answer = Get(MlflowApi("registered-models/alias"),
                                          {{"name", name}, {"alias", alias}});
  // MLflow says either of an alias that is not set.
  if (absl::IsNotFound(answer.status()) ||
      absl::IsInvalidArgument(answer.status()))
    return 0;
  RETURN_IF_ERROR(answer.status());
  int64_t version = 0;
  return absl::SimpleAtoi((*answer)["model_version"]["version"].text, &version)
             ? version
             : 0;
}

absl::Status Mlflow::SetAlias(const ModelVersion& version,
                              const std::string& alias) const {
  return Change(
      "POST", "registered-models/alias",
      {{"name", version.name}, {"alias", alias}, {"version", version.version}});
}

absl::Status Mlflow::DeleteAlias(const std::string& name,
                                 const std::string& alias) const {
  return Change("DELETE", "registered-models/alias",
                {{"name", name}, {"alias", alias}});
}

absl::StatusOr<Json> Mlflow::Get(const std::string& path,
                                 const Query& query) const {
  ASSIGN_OR_RETURN(const FetchResponse response, Send(path, query, {}));
  absl::StatusOr<Json> json =
      ParseJson(response.body, {.most_values = 1 << 20});
  if (json.ok()) return json;
  return absl::UnavailableError(absl::StrCat(
      "MLflow's answer to ", Escape(path), ": ", json.status().message()));
}

absl::Status Mlflow::Download(const std::string& path, const Query& query,
                              int64_t max_bytes, const ByteSink& sink) const {
  return Send(path, query, {.sink = sink, .max_response_bytes = max_bytes})
      .status();
}

absl::StatusOr<FetchResponse> Mlflow::Send(const std::string& path,
                                           const Query& query,
                                           FetchRequest request) const {
  request.url = url_ + path;
  const char* separator = "?";
  for (const auto& [name, value] : query)
    absl::StrAppend(&request.url, std::exchange(separator, "&"), name, "=",
                    UrlEncode(value));
  if (const std::string token = Environment({"MLFLOW_TRACKING_TOKEN"});
      !token.empty())
    request.headers.push_back("Authorization: Bearer " + token);
  request.is_cancelled = is_cancelled_;
  absl::StatusOr<FetchResponse> response = client_.Fetch(request);
  if (response.ok())
    return response->ok() ? response : FailureOf(path, *response);
  if (absl::IsResourceExhausted(response.status())) return response;
  return absl::UnavailableError(
      absl::StrCat("MLflow: ", response.status().message()));
}

absl::Status Mlflow::Change(const char* method, const char* endpoint,
                            const Query& fields) const {
  JsonMembers members;
  for (const auto& [name, value] : fields)
    members.emplace_back(name, JsonString(value));
  const std::string json = JsonObject(members);
  return Send(MlflowApi(endpoint), {},
              {.method = method,
               .headers = {"Content-Type: application/json"},
               .body = Body::OfBytes(json)})
      .status();
}

}  // namespace assay::cli
