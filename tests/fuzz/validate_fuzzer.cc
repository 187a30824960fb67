// Any bytes give a report that can be sent and shown.

#include <cstdint>
#include <cstdlib>
#include <span>

#include "validator/validate.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const assay::ValidateOptions kOptions = {
      .targets = {*assay::ParseTarget("nnapi:3"), *assay::ParseTarget("armnn"),
                  *assay::ParseTarget("tflite:2.3")},
      .check_weights = true,
      .outline_graphs = true};
  const assay::Validation validation = assay::Validate(
      {{.contents = assay::Blob::Copy(std::as_bytes(std::span(data, size)))}},
      kOptions);

  const assay::v1::Report& report = validation.report;
  const bool explained = report.findings_size() > 0 &&
                         report.findings(0).severity() == assay::v1::ERROR;
  if (report.valid() == explained ||
      report.valid() != (validation.model != nullptr))
    std::abort();
  // Parsing fails on a string that is not UTF-8.
  if (!assay::v1::Report().ParseFromString(report.SerializeAsString()))
    std::abort();
  return 0;
}
