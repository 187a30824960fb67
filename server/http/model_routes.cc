#include "server/http/model_routes.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/pool/wire.h"
#include "base/proto_json.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "registry/html.h"
#include "registry/sarif.h"
#include "validator/report/render_report.h"

namespace assay::http {
namespace {

// A route's query. A misspelt name is refused, since it would leave out a
// check.
class Query {
 public:
  static absl::StatusOr<Query> Of(const Exchange& exchange,
                                  const std::vector<std::string>& names) {
    for (const auto& [name, value] : exchange.request.head.query) {
      if (std::ranges::count(names, name) > 0) continue;
      return absl::InvalidArgumentError(
          absl::StrCat("there is no query parameter ", Quote(name), "; use ",
                       absl::StrJoin(names, ", ")));
    }
    return Query(exchange.request.head.query);
  }

  std::vector<std::string> All(const char* name) const {
    std::vector<std::string> values;
    for (const auto& [key, value] : fields_) {
      if (key == name) values.push_back(ToUtf8(value));
    }
    return values;
  }

  std::string Last(const char* name, const char* otherwise = "") const {
    const std::vector<std::string> values = All(name);
    return values.empty() ? otherwise : values.back();
  }

  absl::StatusOr<bool> Flag(const char* name) const {
    const std::string value = Last(name, "false");
    bool is_set = true;
    if (value.empty() || absl::SimpleAtob(value, &is_set)) return is_set;
    return absl::InvalidArgumentError(
        absl::StrCat(name, " must be true or false"));
  }

 private:
  explicit Query(const Fields& fields) : fields_(fields) {}

  const Fields& fields_;
};

absl::StatusOr<IncomingModel> ReceiveModel(const Exchange& exchange,
                                           const std::string& file_name) {
  const Head& head = exchange.request.head;
  const Limits& limits = exchange.engine().limits();
  if (head.Header("Content-Type").starts_with("multipart/")) {
    return WithCode(
        Code::kUnsupportedMediaType,
        absl::InvalidArgumentError("the body must be the model itself, as with "
                                   "curl --data-binary @FILE"));
  }
  if (std::cmp_greater(head.content_length.value_or(0), limits.max_model_bytes))
    return WithCode(Code::kContentTooLarge, ModelIsTooLarge(limits));
  ASSIGN_OR_RETURN(IncomingModel model, exchange.engine().Stage());
  v1::FileChunk chunk;
  chunk.set_name(file_name);
  RETURN_IF_ERROR(model.files.Append(chunk));
  chunk.clear_name();
  RETURN_IF_ERROR(exchange.ReadBody([&](std::string_view piece) {
    chunk.set_data(piece.data(), piece.size());
    return model.files.Append(chunk);
  }));
  return model;
}

}  // namespace

Answer Validate(const Exchange& exchange) {
  ASSIGN_OR_RETURN(const Query query,
                   Query::Of(exchange, {"target", "trial", "check_weights",
                                        "format", "file"}));
  const std::string format = query.Last("format", "json");
  if (format != "json" && format != "text" && format != "sarif" &&
      format != "html")
    return absl::InvalidArgumentError(
        "format must be json, text, sarif or html");
  v1::ValidateOptions options;
  for (const std::string& target : query.All("target"))
    options.add_targets(target);
  ASSIGN_OR_RETURN(const bool check_weights, query.Flag("check_weights"));
  ASSIGN_OR_RETURN(const bool trial, query.Flag("trial"));
  options.set_check_weights(check_weights);
  options.set_outline_graphs(format == "html");
  if (trial) options.mutable_trial();
  RETURN_IF_ERROR(
      ToValidateOptions(options, exchange.engine().limits()).status());

  ASSIGN_OR_RETURN(const IncomingModel model,
                   ReceiveModel(exchange, query.Last("file")));
  ASSIGN_OR_RETURN(
      const v1::Report report,
      exchange.engine().Validate(model.files, options, exchange.caller));
  if (format == "text")
    return MakeResponse("text/plain; charset=utf-8",
                        RenderReport(report, Palette()));
  if (format == "sarif")
    return MakeResponse("application/sarif+json", RenderSarif({&report, 1}));
  if (format == "html")
    return MakeResponse("text/html; charset=utf-8", RenderHtml({&report, 1}));
  return JsonResponse(ToJson(report));
}

Answer Upload(const Exchange& exchange) {
  ASSIGN_OR_RETURN(const Query query,
                   Query::Of(exchange, {"if_compatible", "file"}));
  UploadSettings settings = {exchange.name};
  ASSIGN_OR_RETURN(settings.if_compatible, query.Flag("if_compatible"));
  RETURN_IF_ERROR(exchange.engine().CheckUpload(settings.name));
  ASSIGN_OR_RETURN(const IncomingModel model,
                   ReceiveModel(exchange, query.Last("file")));
  ASSIGN_OR_RETURN(
      const auto response,
      exchange.engine().Upload(settings, model.files, exchange.caller));
  return JsonResponse(ToJson(response));
}

Answer GetModel(const Exchange& exchange) {
  v1::GetModelRequest request;
  ASSIGN_OR_RETURN(*request.mutable_model(),
                   oip::ParseReference(exchange.name, exchange.version));
  ASSIGN_OR_RETURN(const auto response,
                   exchange.engine().Get(request, exchange.caller));
  return JsonResponse(ToJson(response));
}

Answer ListModels(const Exchange& exchange) {
  ASSIGN_OR_RETURN(const Query query,
                   Query::Of(exchange, {"name", "page_size", "page_token"}));
  int32_t page_size = 0;
  if (!absl::SimpleAtoi(query.Last("page_size", "0"), &page_size))
    return absl::InvalidArgumentError("page_size must be an integer");
  v1::ListModelsRequest request;
  request.set_name(query.Last("name"));
  request.set_page_size(page_size);
  request.set_page_token(query.Last("page_token"));
  ASSIGN_OR_RETURN(const auto response, exchange.engine().List(request));
  return JsonResponse(ToJson(response));
}

Answer DeleteModel(const Exchange& exchange) {
  // "?version=2" must not delete every version.
  if (!exchange.request.head.query.empty())
    return absl::InvalidArgumentError(
        "a delete takes no query; its path names the version");
  ASSIGN_OR_RETURN(const v1::ModelRef model,
                   oip::ParseReference(exchange.name, exchange.version));
  ASSIGN_OR_RETURN(const auto versions,
                   exchange.engine().Delete(model.name(), model.version()));
  v1::DeleteModelResponse response;
  response.mutable_versions()->Add(versions.begin(), versions.end());
  return JsonResponse(ToJson(response));
}

Answer ListDevices(const Exchange& exchange) {
  return JsonResponse(ToJson(exchange.engine().ListDevices()));
}

}  // namespace assay::http
