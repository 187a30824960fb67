#ifndef ASSAY_BACKENDS_OPENCL_API_H_
#define ASSAY_BACKENDS_OPENCL_API_H_

// OpenCL's C API with ownership and statuses.

#include <CL/cl.h>

#include <memory>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/status_macros.h"

namespace assay::opencl {

// OK for CL_SUCCESS. Otherwise names the call and the code, as
// RESOURCE_EXHAUSTED if memory ran out and as INTERNAL if not.
absl::Status Check(const char* call, cl_int code);

struct Release {
  void operator()(cl_context context) const { clReleaseContext(context); }
  void operator()(cl_command_queue queue) const {
    clReleaseCommandQueue(queue);
  }
  void operator()(cl_mem memory) const { clReleaseMemObject(memory); }
  void operator()(cl_program program) const { clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { clReleaseKernel(kernel); }
};

template <typename Object>
using Owned = std::unique_ptr<std::remove_pointer_t<Object>, Release>;

// Calls a clCreate function, less its last argument, and owns the result.
template <typename Object, typename... Parameters, typename... Arguments>
absl::StatusOr<Owned<Object>> Create(const char* call,
                                     Object (*create)(Parameters...),
                                     Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  Owned<Object> object(create(arguments..., &code));
  RETURN_IF_ERROR(Check(call, code));
  return object;
}

}  // namespace assay::opencl

#define CL_CALL(function, ...) \
  ::assay::opencl::Check(#function, function(__VA_ARGS__))
#define CL_CREATE(function, ...) \
  ::assay::opencl::Create(#function, function, __VA_ARGS__)

#endif  // ASSAY_BACKENDS_OPENCL_API_H_
