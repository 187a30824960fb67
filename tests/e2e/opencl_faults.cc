// Preloaded in front of the OpenCL loader, to make a sound device misbehave.
// The file $OPENCL_FAULTS/N holds one word that says how device N does, and may
// change at any time:
//
//   error    launches fail          once     one launch fails
//   crash    a launch kills us      hold     launches wait
//   skip     launches do nothing    full     allocations fail
//   small    it has 1 MiB           idle     it has no compute units
//   garbled  its extensions are no names

#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

#define REAL(function) \
  reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

std::string FileOf(cl_device_id device) {
  cl_platform_id platform = nullptr;
  REAL(clGetDeviceInfo)(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                        &platform, nullptr);
  cl_device_id devices[8] = {};
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, std::size(devices), devices,
                 nullptr);
  return std::string(std::getenv("OPENCL_FAULTS")) + "/" +
         std::to_string(std::ranges::find(devices, device) - devices);
}

std::string FaultOf(cl_device_id device) {
  std::string fault;
  std::ifstream(FileOf(device)) >> fault;
  return fault;
}

template <typename T>
cl_int Answer(const T& answer, void* value, size_t* size) {
  if (value != nullptr) std::memcpy(value, &answer, sizeof(T));
  if (size != nullptr) *size = sizeof(T);
  return CL_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room,
                       void* value, size_t* size) {
  const std::string fault = FaultOf(device);
  if (fault == "small" && (name == CL_DEVICE_GLOBAL_MEM_SIZE ||
                           name == CL_DEVICE_MAX_MEM_ALLOC_SIZE)) {
    return Answer(cl_ulong{1} << 20, value, size);
  }
  if (fault == "idle" && name == CL_DEVICE_MAX_COMPUTE_UNITS)
    return Answer(cl_uint{0}, value, size);
  if (fault == "garbled" && name == CL_DEVICE_EXTENSIONS)
    return Answer("cl_khr_fp64 cl#?", value, size);
  return REAL(clGetDeviceInfo)(device, name, room, value, size);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size,
                      void* data, cl_int* error) {
  cl_device_id device = nullptr;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device,
                   nullptr);
  if (FaultOf(device) != "full")
    return REAL(clCreateBuffer)(context, flags, size, data, error);
  *error = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return nullptr;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel,
                              cl_uint rank, const size_t* offset,
                              const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* wait_list,
                              cl_event* event) {
  cl_device_id device = nullptr;
  clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device,
                        nullptr);
  while (FaultOf(device) == "hold") usleep(10'000);
  const std::string fault = FaultOf(device);
  if (fault == "crash") std::raise(SIGKILL);
  if (fault == "once") std::remove(FileOf(device).c_str());
  if (fault == "error" || fault == "once") return CL_OUT_OF_RESOURCES;
  if (fault == "skip")
    return clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global,
                                      local, waits, wait_list, event);
}

// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
