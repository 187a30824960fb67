#ifndef ASSAY_BASE_PATHS_H_
#define ASSAY_BASE_PATHS_H_

#include "base/files.h"

namespace assay {

// Absolute and without links. Empty if there is no such file.
Path RealPath(const Path& path);

// Whether `path` is `folder` or inside it, going by their text alone.
bool IsUnder(const Path& path, const Path& folder);

}  // namespace assay

#endif  // ASSAY_BASE_PATHS_H_
