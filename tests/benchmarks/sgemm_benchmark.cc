// Times Assay's product of square float32 matrices on an OpenCL device, beside
// the device's peak and, if the build found it, CLBlast's. All take turns, and
// each counts with its fastest round.
//
// Usage: sgemm_benchmark DEVICE_INDEX SIZE...

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "backends/opencl/timed_product.h"

#ifdef ASSAY_HAS_CLBLAST
#include <clblast_c.h>
#endif

namespace assay::opencl {
namespace {

constexpr int kRounds = 15;

// Eight chains of multiply-adds that depend on no memory.
constexpr char kPeakSource[] = R"(
#define Vector JOIN(float, WIDTH)
#define FOR_EACH_CHAIN _Pragma("unroll") for (int i = 0; i < 8; ++i)
KERNEL peak(global float* output) {
  const float factor = 1 / (2.0f + get_global_id(0));
  Vector chains[8];
  FOR_EACH_CHAIN chains[i] = ((global Vector*)output)[i];
  for (int turn = 0; turn < TURNS / 8; ++turn) {
    _Pragma("unroll") for (int repeat = 0; repeat < 8; ++repeat) {
      FOR_EACH_CHAIN chains[i] = chains[i] * factor + factor;
    }
  }
  Vector total = 0;
  FOR_EACH_CHAIN total += chains[i];
  if (any(total < 0)) output[0] = 1;
})";
constexpr int kPeakTurns = 4096;

struct Contender {
  // Those of one name are ways to do the same.
  std::string name;
  double flops;
  // Waits for the result.
  std::function<absl::Status()> run;
  double gflops = 0;
};

class Benchmark {
 public:
  Benchmark(const DeviceDescription& description,
            std::shared_ptr<Device> device, Owned<cl_command_queue> queue)
      : description_(description),
        device_(std::move(device)),
        queue_(std::move(queue)) {}

  absl::Status Run(int64_t size) {
    contenders_.clear();
    const ProductSize square = {size, size, size};
    ASSIGN_OR_RETURN(const std::shared_ptr<TimedProduct> ours,
                     TimedProduct::Prepare(device_, square, device_->tiling()));
    contenders_.push_back(
        {"assay", square.flops(), [ours] { return ours->Seconds().status(); }});
    RETURN_IF_ERROR(AddClblast(square));
    for (const int width : {4, 16}) RETURN_IF_ERROR(AddPeak(width));
    for (int round = 0; round < kRounds; ++round) {
      for (Contender& contender : contenders_) RETURN_IF_ERROR(Time(contender));
    }
    std::cout << absl::StrFormat("%-6d %9s %9s %9s\n", size, Best("assay"),
                                 Best("clblast"), Best("peak"));
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Constant> Ones(int64_t count) const {
    const std::vector<float> ones(count, 1);
    ASSIGN_OR_RETURN(Constant buffer, device_->Allocate(count * sizeof(float)));
    RETURN_IF_ERROR(CL_CALL(clEnqueueWriteBuffer, queue_.get(),
                            Buffer::MemoryOf(buffer.get()), CL_BLOCKING, 0,
                            count * sizeof(float), ones.data(), 0, nullptr,
                            nullptr));
    return buffer;
  }

  // It has its choice of the operands' layouts.
  absl::Status AddClblast([[maybe_unused]] ProductSize square) {
#ifdef ASSAY_HAS_CLBLAST
    const size_t n = square.rows;
    ASSIGN_OR_RETURN(const Constant a, Ones(n * n));
    ASSIGN_OR_RETURN(const Constant b, Ones(n * n));
    ASSIGN_OR_RETURN(const Constant c, Ones(n * n));
    for (const auto first : {CLBlastTransposeNo, CLBlastTransposeYes}) {
      for (const auto second : {CLBlastTransposeNo, CLBlastTransposeYes}) {
        const auto run = [=, queue = queue_.get()]() mutable {
          RETURN_IF_ERROR(CL_CALL(
              CLBlastSgemm, CLBlastLayoutRowMajor, first, second, n, n, n, 1,
              Buffer::MemoryOf(a.get()), 0, n, Buffer::MemoryOf(b.get()), 0, n,
              0, Buffer::MemoryOf(c.get()), 0, n, &queue, nullptr));
          return CL_CALL(clFinish, queue);
        };
        contenders_.push_back({"clblast", square.flops(), run});
      }
    }
#endif
    return absl::OkStatus();
  }

  absl::Status AddPeak(int width) {
    const size_t local = device_->capabilities().group_size;
    const size_t global = local * description_.info.compute_units *
                          (description_.info.kind == "cpu" ? 8 : 128);
    ASSIGN_OR_RETURN(
        cl_program program,
        device_->Program(kPeakSource,
                         absl::StrCat("-DT=float -DQUANTIZED=0 -DWIDTH=", width,
                                      " -DTURNS=", kPeakTurns)));
    ASSIGN_OR_RETURN(const std::shared_ptr<_cl_kernel> kernel,
                     device_->NewKernel(program, "peak", local));
    ASSIGN_OR_RETURN(const Constant output, Ones(8 * width));
    const auto run = [=, queue = queue_.get()] {
      cl_mem memory = Buffer::MemoryOf(output.get());
      RETURN_IF_ERROR(CL_CALL(clSetKernelArg, kernel.get(), 0, sizeof(cl_mem),
                              static_cast<const void*>(&memory)));
      RETURN_IF_ERROR(CL_CALL(clEnqueueNDRangeKernel, queue, kernel.get(), 1,
                              nullptr, &global, &local, 0, nullptr, nullptr));
      return CL_CALL(clFinish, queue);
    };
    contenders_.push_back({"peak", 2.0 * 8 * width * kPeakTurns * global, run});
    return absl::OkStatus();
  }

  static absl::Status Time(Contender& contender) {
    const auto start = std::chrono::steady_clock::now();
    RETURN_IF_ERROR(contender.run());
    const std::chrono::duration<double> taken =
        std::chrono::steady_clock::now() - start;
    contender.gflops =
        std::max(contender.gflops, contender.flops / taken.count() / 1e9);
    return absl::OkStatus();
  }

  std::string Best(const std::string& name) const {
    double best = 0;
    for (const Contender& contender : contenders_) {
      if (contender.name == name) best = std::max(best, contender.gflops);
    }
    return best > 0 ? absl::StrFormat("%.1f", best) : "-";
  }

  const DeviceDescription& description_;
  std::shared_ptr<Device> device_;
  Owned<cl_command_queue> queue_;
  std::vector<Contender> contenders_;
};

absl::Status Main(std::span<char*> arguments) {
  constexpr int kLargestSize = 16384;
  absl::Status usage =
      absl::InvalidArgumentError("usage: sgemm_benchmark DEVICE_INDEX SIZE...");
  const std::vector<DeviceDescription> devices = DiscoverDevices();
  size_t index = 0;
  if (arguments.size() < 2 || !absl::SimpleAtoi(arguments[0], &index)) {
    return usage;
  }
  if (index >= devices.size()) {
    return absl::NotFoundError(absl::StrCat("there is no opencl:", index));
  }
  ASSIGN_OR_RETURN(const auto device, Device::Open(devices[index]));
  ASSIGN_OR_RETURN(Owned<cl_command_queue> queue, device->NewQueue());
  Benchmark benchmark(devices[index], device, std::move(queue));
  std::cout << "GFLOP/s on " << devices[index].info.name << "\n"
            << "size       Assay   CLBlast      peak\n";
  for (const char* argument : arguments.subspan(1)) {
    int size = 0;
    if (!absl::SimpleAtoi(argument, &size) || size < 1 || size > kLargestSize) {
      return usage;
    }
    RETURN_IF_ERROR(benchmark.Run(size));
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace assay::opencl

int main(int argc, char** argv) {
  const absl::Status status = assay::opencl::Main({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
