#include "backends/opencl/api.h"

#include "absl/strings/str_format.h"
#include "backends/device_status.h"

namespace assay::opencl {
namespace {

const char* ErrorName(cl_int code) {
#define ASSAY_NAME(code) \
  case code:             \
    return #code
  switch (code) {
    ASSAY_NAME(CL_DEVICE_NOT_FOUND);
    ASSAY_NAME(CL_DEVICE_NOT_AVAILABLE);
    ASSAY_NAME(CL_COMPILER_NOT_AVAILABLE);
    ASSAY_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    ASSAY_NAME(CL_OUT_OF_RESOURCES);
    ASSAY_NAME(CL_OUT_OF_HOST_MEMORY);
    ASSAY_NAME(CL_BUILD_PROGRAM_FAILURE);
    ASSAY_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    ASSAY_NAME(CL_INVALID_VALUE);
    ASSAY_NAME(CL_INVALID_PLATFORM);
    ASSAY_NAME(CL_INVALID_DEVICE);
    ASSAY_NAME(CL_INVALID_CONTEXT);
    ASSAY_NAME(CL_INVALID_COMMAND_QUEUE);
    ASSAY_NAME(CL_INVALID_MEM_OBJECT);
    ASSAY_NAME(CL_INVALID_BUILD_OPTIONS);
    ASSAY_NAME(CL_INVALID_PROGRAM);
    ASSAY_NAME(CL_INVALID_PROGRAM_EXECUTABLE);
    ASSAY_NAME(CL_INVALID_KERNEL_NAME);
    ASSAY_NAME(CL_INVALID_KERNEL);
    ASSAY_NAME(CL_INVALID_ARG_INDEX);
    ASSAY_NAME(CL_INVALID_ARG_VALUE);
    ASSAY_NAME(CL_INVALID_ARG_SIZE);
    ASSAY_NAME(CL_INVALID_KERNEL_ARGS);
    ASSAY_NAME(CL_INVALID_WORK_GROUP_SIZE);
    ASSAY_NAME(CL_INVALID_WORK_ITEM_SIZE);
    ASSAY_NAME(CL_INVALID_OPERATION);
    ASSAY_NAME(CL_INVALID_BUFFER_SIZE);
    ASSAY_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
    default:
      return "an error";
  }
#undef ASSAY_NAME
}

}  // namespace

absl::Status Check(const char* call, cl_int code) {
  if (code == CL_SUCCESS) return absl::OkStatus();
  const std::string message = absl::StrFormat("OpenCL's %s failed with %s (%d)",
                                              call, ErrorName(code), code);
  if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE) return DeviceFullError(message);
  // CL_OUT_OF_RESOURCES is also how drivers report a kernel that crashed.
  return code == CL_OUT_OF_HOST_MEMORY ? absl::ResourceExhaustedError(message)
                                       : absl::InternalError(message);
}

}  // namespace assay::opencl
