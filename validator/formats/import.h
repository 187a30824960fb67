#ifndef ASSAY_VALIDATOR_FORMATS_IMPORT_H_
#define ASSAY_VALIDATOR_FORMATS_IMPORT_H_

#include <string>
#include <vector>

#include "validator/ir/graph.h"
#include "validator/ir/limits.h"
#include "validator/report/findings.h"
#include "validator/validated_model.h"

namespace assay {

// Tells the format from the content, checks the container, and fills `graph`
// with views into `files`. Marks what it finds broken as faulty and goes on;
// returns false if too little could be read for the passes to run.
bool Import(const ModelFiles& files, const Limits& limits, Graph& graph,
            Findings& findings);

// The files that a model keeps its weights in: distinct, normalized, relative
// and without "..". Import() looks each up by that name. Empty for a damaged
// model.
std::vector<std::string> NamedFiles(ByteSpan model, const Limits& limits);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_FORMATS_IMPORT_H_
