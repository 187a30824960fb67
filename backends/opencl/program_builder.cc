#include "backends/opencl/program_builder.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "backends/opencl/disk_cache.h"
#include "backends/opencl/kernels/sources.h"
#include "base/text.h"

namespace assay::opencl {
namespace {

// A program's text, and all else that its binary depends on.
struct Recipe {
  std::string key() const { return absl::StrCat(options, "\n", text); }

  cl_context context;
  cl_device_id device;
  std::string options;
  std::string text;
};

std::string BuildLog(cl_program program, cl_device_id device) {
  size_t size = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr,
                        &size);
  std::string log(size, '\0');
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(),
                        nullptr);
  return Escape(log.substr(0, log.find('\0')));
}

absl::StatusOr<Owned<cl_program>> Build(const Recipe& recipe,
                                        Owned<cl_program> program) {
  const absl::Status built =
      CL_CALL(clBuildProgram, program.get(), 1, &recipe.device,
              recipe.options.c_str(), nullptr, nullptr);
  if (built.ok()) return program;
  return absl::Status(built.code(),
                      absl::StrCat(built.message(), ": ",
                                   BuildLog(program.get(), recipe.device)));
}

absl::StatusOr<Owned<cl_program>> FromSource(const Recipe& recipe) {
  const char* text = recipe.text.c_str();
  ASSIGN_OR_RETURN(
      Owned<cl_program> program,
      CL_CREATE(clCreateProgramWithSource, recipe.context, 1, &text, nullptr));
  return Build(recipe, std::move(program));
}

absl::StatusOr<Owned<cl_program>> FromBinary(const Recipe& recipe,
                                             const std::string& binary) {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  ASSIGN_OR_RETURN(Owned<cl_program> program,
                   CL_CREATE(clCreateProgramWithBinary, recipe.context, 1,
                             &recipe.device, &size, &bytes, nullptr));
  return Build(recipe, std::move(program));
}

absl::Status Store(const Recipe& recipe, cl_program program,
                   const DiskCache& cache) {
  size_t size = 0;
  RETURN_IF_ERROR(CL_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES,
                          sizeof(size), &size, nullptr));
  std::string binary(size, '\0');
  char* bytes = binary.data();
  RETURN_IF_ERROR(CL_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES,
                          sizeof(bytes), static_cast<void*>(&bytes), nullptr));
  return cache.Write(recipe.key(), binary);
}

}  // namespace

absl::StatusOr<Owned<cl_program>> BuildProgram(
    cl_context context, const DeviceDescription& device,
    std::span<const char* const> sources, const std::string& defines) {
  // Some drivers print their warnings on our standard error.
  Recipe recipe = {
      context, device.id,
      absl::StrFormat("-cl-std=CL1.2 -w -DGROUP_SIZE=%d %s%s",
                      device.capabilities.group_size, defines,
                      device.capabilities.exact_division
                          ? " -cl-fp32-correctly-rounded-divide-sqrt"
                          : ""),
      absl::StrCat(source::kParameters, source::kCommon)};
  for (const char* source : sources) recipe.text += source;

  const DiskCache cache(device.info);
  // A driver for a processor, such as PoCL, has a cache of its own, and to give
  // a binary it compiles even the kernels that no model uses.
  if (!cache.exists() ||
      (device.info.kind == "cpu" && !DiskCache::IsRequested())) {
    return FromSource(recipe);
  }
  if (const std::optional<std::string> binary = cache.Read(recipe.key())) {
    absl::StatusOr<Owned<cl_program>> program = FromBinary(recipe, *binary);
    if (program.ok()) return program;
  }
  ASSIGN_OR_RETURN(Owned<cl_program> program, FromSource(recipe));
  // A cache that cannot be written only costs time.
  Store(recipe, program.get(), cache).IgnoreError();
  return program;
}

}  // namespace assay::opencl
