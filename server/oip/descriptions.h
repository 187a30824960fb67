#ifndef ASSAY_SERVER_OIP_DESCRIPTIONS_H_
#define ASSAY_SERVER_OIP_DESCRIPTIONS_H_

#include "assay/v1/service.pb.h"
#include "inference/inference.pb.h"
#include "server/model_statistics.h"
#include "validator/ir/limits.h"

// A model, in the protocol's words.
namespace assay::oip {

// All but the versions.
inference::ModelMetadataResponse MetadataOf(const v1::ModelInfo& model,
                                            const v1::Report& report);

inference::ModelConfig ConfigOf(const v1::ModelInfo& model,
                                const v1::Report& report, const Limits& limits);

inference::ModelStatistics ToMessage(const v1::ModelInfo& model,
                                     const ModelStatistics& statistics);

}  // namespace assay::oip

#endif  // ASSAY_SERVER_OIP_DESCRIPTIONS_H_
