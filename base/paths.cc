#include "base/paths.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

namespace assay {

Path RealPath(const Path& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

bool IsUnder(const Path& path, const Path& folder) {
  return !folder.empty() &&
         std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace assay
