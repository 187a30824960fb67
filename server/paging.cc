#include "server/paging.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay {
namespace {

constexpr int kDefaultPageSize = 100;
constexpr int kLargestPageSize = 1000;

std::string TokenAfter(const v1::ModelInfo& model) {
  v1::ModelRef last;
  last.set_name(model.name());
  last.set_version(model.version());
  return absl::WebSafeBase64Escape(last.SerializeAsString());
}

absl::StatusOr<v1::ModelRef> ParseToken(const std::string& token) {
  v1::ModelRef last;
  std::string bytes;
  if (token.empty() || (absl::WebSafeBase64Unescape(token, &bytes) &&
                        last.ParseFromString(bytes) && last.version() > 0)) {
    return last;
  }
  return absl::InvalidArgumentError(
      absl::StrCat(Quote(token), " is not a page token from this service"));
}

}  // namespace

absl::StatusOr<v1::ListModelsResponse> ListPage(
    const ModelStore& store, const v1::ListModelsRequest& request) {
  if (request.page_size() < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("the page size ", request.page_size(), " is negative"));
  }
  const int size = request.page_size() == 0
                       ? kDefaultPageSize
                       : std::min(request.page_size(), kLargestPageSize);
  ASSIGN_OR_RETURN(const v1::ModelRef after, ParseToken(request.page_token()));
  ASSIGN_OR_RETURN(std::vector<v1::ModelInfo> models,
                   store.List(request.name(), after, size + 1));
  v1::ListModelsResponse page;
  if (std::ssize(models) > size) {
    models.pop_back();
    page.set_next_page_token(TokenAfter(models.back()));
  }
  page.mutable_models()->Add(models.begin(), models.end());
  return page;
}

}  // namespace assay
