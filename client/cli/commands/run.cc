#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/common.h"
#include "client/cli/io/files.h"
#include "client/library/messages.h"
#include "validator/ir/elements.h"
#include "validator/ir/shape.h"

namespace assay::cli {
namespace {

// The values of a tensor of real numbers, if they fit on the line.
std::string Preview(const client::Tensor& tensor) {
  constexpr int64_t kMostValues = 12;
  const DataType type = *ParseTypeName(tensor.dtype);
  const int64_t count = Product(tensor.shape);
  if (count > kMostValues) return "";
  const std::byte* data = AsBytes(tensor.data).data();
  std::vector<std::string> values;
  for (int64_t i = 0; i < count; ++i) {
    if (kFloatTypes.contains(type)) {
      values.push_back(absl::StrCat(LoadNumber(type, data, i)));
    } else if (type == DataType::kUint64) {
      values.push_back(absl::StrCat(LoadUnaligned<uint64_t>(data, i)));
    } else if (kIntegerTypes.contains(type) || type == DataType::kBool) {
      values.push_back(absl::StrCat(LoadInteger(type, data, i)));
    }
  }
  return absl::StrJoin(values, " ");
}

}  // namespace

Outcome RunCommand(const RunFlags& flags, const CommonFlags& common) {
  ASSIGN_OR_RETURN(const client::RunRequest request,
                   ReadRequest(flags.request));
  ASSIGN_OR_RETURN(client::RunResult result,
                   MakeEngine(common)->Run(flags.request.model, request));
  v1::RunSummary summary;
  summary.mutable_placement()->Add(result.placement.begin(),
                                   result.placement.end());
  TextRows rows;
  for (client::Tensor& output : result.outputs) {
    *summary.add_outputs() = client::HeaderOf(output);
    const auto path = std::filesystem::path(flags.output_dir) /
                      absl::StrCat("output_", rows.size(), ".npy");
    ASSIGN_OR_RETURN(output, WriteOutput(std::move(output), path));
    rows.push_back({Escape(path.string()), Quote(output.name), output.dtype,
                    Shape::Of(output.shape).ToString(), Preview(output)});
  }
  if (common.format == Format::kJson) {
    PrintJson(summary);
  } else {
    PrintTable(rows);
    PrintPlacement(result.placement);
  }
  return ExitStatus::kSuccess;
}

}  // namespace assay::cli
