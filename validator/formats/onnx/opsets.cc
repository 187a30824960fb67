#include "validator/formats/onnx/opsets.h"

#include <algorithm>
#include <string>

#include "base/status_macros.h"
#include "base/text.h"
#include "validator/formats/onnx/already_reported.h"
#include "validator/formats/unsupported.h"
#include "validator/report/fault.h"

namespace assay::onnx {
namespace {

// An opset this far past the newest known may have been released since. One
// that is further is a mistake.
constexpr int64_t kUnreleasedOpsets = 10;
constexpr int64_t kFirstIrWithImports = 3;

// What ONNX Runtime adds to the default domain, at opsets that lack it.
struct RuntimeOperator {
  std::string_view type;
  int64_t last_opset = INT64_MAX;
};
constexpr RuntimeOperator kRuntimeOperators[] = {
    {"Affine", 9},
    {"Crop", 9},
    {"DynamicSlice", 9},
    {"GRUUnit", 9},
    {"GivenTensorFill", 9},
    {"ImageScaler", 9},
    {"ParametricSoftplus", 9},
    {"Scale", 9},
    {"ScaledTanh", 9},
    {"MeanVarianceNormalization"},
    {"MemcpyFromHost"},
    {"MemcpyToHost"},
    {"SimplifiedLayerNormalization"},
    {"DisentangledAttention_TRT"},
    {"EfficientNMS_TRT"},
    {"MultilevelCropAndResize_TRT"},
    {"PyramidROIAlign_TRT"},
};
// It has these at every opset, as the standard later took them over.
constexpr std::string_view kEarlyOperators[] = {"LayerNormalization",
                                                "ThresholdedRelu"};

std::string DomainLabel(std::string_view domain) {
  return domain.empty() ? "the default domain" : "the domain " + Quote(domain);
}

// Unset for a domain without signatures.
std::optional<int64_t> NewestOpset(std::string_view domain) {
  if (domain.empty()) return kNewestOpset;
  if (domain == kMlDomain) return kNewestMlOpset;
  return std::nullopt;
}

absl::Status CheckImport(const OpsetImport& opset) {
  const std::optional<int64_t> newest = NewestOpset(opset.domain);
  const bool sound =
      newest
          ? opset.version >= 1 && opset.version <= *newest + kUnreleasedOpsets
          : opset.version >= INT32_MIN && opset.version <= INT32_MAX;
  if (sound) return absl::OkStatus();
  return Fault(Rule::kOnnxOpsetImport,
               "the model imports version %d of %s, but %s", opset.version,
               DomainLabel(opset.domain),
               newest ? absl::StrFormat("its opsets run from 1 to %d", *newest)
                      : "a version fits in 32 bits");
}

absl::Status NoSuchOperator(const NodeMessage& node,
                            std::span<const Signature> versions,
                            int64_t opset) {
  if (node.domain.empty() &&
      std::ranges::any_of(kRuntimeOperators, [&](const RuntimeOperator& own) {
        return own.type == node.type && opset <= own.last_opset;
      })) {
    return Unsupported(
        "it is ONNX Runtime's own operator, not part of the standard");
  }
  if (node.domain.empty() && opset < kOldestOpset &&
      (versions.empty() || versions[0].version <= kOldestOpset)) {
    return Unsupported(absl::StrFormat(
        "opset %d is older than %d, the oldest that Assay reads", opset,
        kOldestOpset));
  }
  if (versions.empty())
    return Fault(Rule::kOnnxNodeSchema, "%s has no operator %s",
                 DomainLabel(node.domain), Quote(node.type));
  return WithHint(Fault(Rule::kOnnxNodeSchema,
                        "it came with opset %d, but the model imports opset %d",
                        versions[0].version, opset),
                  "Export the model again for a newer opset.");
}

}  // namespace

Opsets::Opsets(const ModelMessage& model, Findings& findings) {
  if (model.opsets.empty()) {
    const bool implied =
        model.ir_version > 0 && model.ir_version < kFirstIrWithImports;
    versions_[""] = implied ? 1 : 0;
    if (!implied)
      findings.Check(
          Fault(Rule::kOnnxOpsetImport, "the model imports no opset"));
  } else if (model.ir_version > 0 && model.ir_version < kFirstIrWithImports) {
    findings.Warn(
        Fault(Rule::kOnnxOpsetImport,
              "the model imports opsets, which IR version %d does not have",
              model.ir_version));
  }
  for (const OpsetImport& opset : model.opsets) {
    const int64_t version = findings.Check(CheckImport(opset))
                                ? std::max<int64_t>(opset.version, 1)
                                : 0;
    const auto [entry, added] = versions_.try_emplace(opset.domain, version);
    if (added || entry->second == version) continue;
    findings.Warn(
        Fault(Rule::kOnnxOpsetImport,
              "the model imports versions %d and %d of %s; the last one counts",
              entry->second, version, DomainLabel(opset.domain)));
    entry->second = version;
  }
}

int32_t Opsets::standard() const {
  const auto found = versions_.find("");
  return found == versions_.end() ? 0 : static_cast<int32_t>(found->second);
}

absl::StatusOr<int64_t> Opsets::VersionOf(std::string_view domain,
                                          std::span<const OpsetImport> wanted,
                                          std::vector<absl::Status>& warnings) {
  if (const auto found = versions_.find(domain); found != versions_.end()) {
    if (found->second == 0) return AlreadyReported();
    return found->second;
  }
  if (const auto own = std::ranges::find(wanted, domain, &OpsetImport::domain);
      own != wanted.end() && CheckImport(*own).ok())
    return own->version;
  absl::Status fault = Fault(Rule::kOnnxOpsetImport,
                             "it is in %s, which the model does not import",
                             DomainLabel(domain));
  // ONNX Runtime takes the newest version of these.
  if (domain != kMlDomain && !domain.starts_with("com.microsoft")) {
    versions_[domain] = 0;
    return fault;
  }
  warnings.push_back(std::move(fault));
  return versions_[domain] = NewestOpset(domain).value_or(1);
}

absl::StatusOr<const Signature*> Opsets::Find(
    const NodeMessage& node, std::span<const OpsetImport> wanted,
    std::vector<absl::Status>& warnings) {
  ASSIGN_OR_RETURN(const int64_t opset,
                   VersionOf(node.domain, wanted, warnings));
  const std::optional<int64_t> newest = NewestOpset(node.domain);
  if (!newest) return Unsupported("it is in " + DomainLabel(node.domain));
  if (opset > *newest)
    return Unsupported(absl::StrFormat(
        "opset %d is newer than %d, the newest that Assay knows", opset,
        *newest));

  const std::span<const Signature> versions =
      VersionsOf(node.domain, node.type);
  const Signature* signature = VersionIn(versions, opset);
  if (signature == nullptr) {
    absl::Status fault = NoSuchOperator(node, versions, opset);
    if (!node.domain.empty() ||
        std::ranges::count(kEarlyOperators, node.type) == 0)
      return fault;
    warnings.push_back(std::move(fault));
    return versions.data();
  }
  if (signature->deprecated) {
    return Fault(Rule::kOnnxNodeSchema,
                 "it was removed in opset %d, and the model imports opset %d",
                 signature->version, opset);
  }
  if (const auto own =
          std::ranges::find(wanted, node.domain, &OpsetImport::domain);
      own != wanted.end() && VersionIn(versions, own->version) != signature) {
    warnings.push_back(Fault(Rule::kOnnxFunction,
                             "its function imports opset %d, but it is read as "
                             "in the model's opset %d, where it differs",
                             own->version, opset));
  }
  return signature;
}

}  // namespace assay::onnx
