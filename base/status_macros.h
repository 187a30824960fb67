#ifndef ASSAY_BASE_STATUS_MACROS_H_
#define ASSAY_BASE_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define RETURN_IF_ERROR(...)                                               \
  do {                                                                     \
    if (::absl::Status assay_status = (__VA_ARGS__); !assay_status.ok()) { \
      return assay_status;                                                 \
    }                                                                      \
  } while (false)

#define ASSAY_CONCAT_INNER(a, b) a##b
#define ASSAY_CONCAT(a, b) ASSAY_CONCAT_INNER(a, b)

// `target` may be a declaration, so it cannot go in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ASSAY_ASSIGN_OR_RETURN(result, target, ...)    \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define ASSIGN_OR_RETURN(target, ...)                                   \
  ASSAY_ASSIGN_OR_RETURN(ASSAY_CONCAT(assay_result_, __LINE__), target, \
                         __VA_ARGS__)

#endif  // ASSAY_BASE_STATUS_MACROS_H_
