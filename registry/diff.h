#ifndef ASSAY_REGISTRY_DIFF_H_
#define ASSAY_REGISTRY_DIFF_H_

#include <string>

#include "assay/v1/diff.pb.h"

namespace assay {

// Of two valid models. What cannot be shown to be harmless is breaking.
v1::ModelDiff Compare(const v1::Report& old_model, const v1::Report& new_model);

// The breaking changes' messages, on one line.
std::string ListBreaks(const v1::ModelDiff& diff);

}  // namespace assay

#endif  // ASSAY_REGISTRY_DIFF_H_
