// What is accepted runs, or is refused for its data or a limit: never for a
// failure of our own.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "backends/cpu/cpu_backend.h"
#include "backends/reference/reference_backend.h"
#include "backends/runtime/program.h"
#include "backends/runtime/session.h"
#include "validator/ir/elements.h"
#include "validator/validate.h"

namespace assay {
namespace {

// Small, so that no input slows the search.
constexpr int64_t kMaxBytes = 1 << 20;
constexpr int64_t kMaxMacs = 1 << 21;
constexpr std::chrono::milliseconds kDeadline(50);

void RequireNoFailureOfOurs(const absl::Status& status) {
  if (status.ok() || absl::IsInvalidArgument(status) ||
      absl::IsFailedPrecondition(status) || absl::IsResourceExhausted(status) ||
      absl::IsDeadlineExceeded(status)) {
    return;
  }
  std::fprintf(stderr, "%s\n", status.ToString().c_str());
  std::abort();
}

// `tame` integers are small enough to pass as indices and sizes. Otherwise all
// bits are random.
std::string MakeBytes(DataType type, int64_t count, bool tame,
                      std::mt19937& random) {
  if (type == DataType::kString)
    return EncodeStrings(std::vector<std::string_view>(count, "to be or not"));
  std::string bytes(ByteSize(type, count), '\0');
  const size_t step =
      tame && kIndexTypes.contains(type) ? ByteSize(type, 1) : 1;
  for (size_t i = 0; i < bytes.size(); i += step)
    bytes[i] = static_cast<char>(random() % (step > 1 ? 4 : 256));
  return bytes;
}

// `tame` extents are those that the file states, or else all alike.
Extents ChooseExtents(const Tensor& tensor, bool tame, std::mt19937& random) {
  if (tame && !tensor.stated_extents.empty()) return tensor.stated_extents;
  const Shape shape = tensor.shape.has_rank()
                          ? tensor.shape
                          : Shape::OfRank(static_cast<int>(random() % 5));
  Extents extents;
  for (const Dim& dim : shape.dims())
    extents.push_back(
        dim.value_or(tame ? 4 : static_cast<int64_t>(random() % 5)));
  return extents;
}

void RunEntry(Session& session, const Graph& graph, const EntryPoint& entry,
              bool tame, std::mt19937& random) {
  Request request = {.signature = entry.name};
  std::vector<std::string> storage(entry.inputs.size());
  int64_t total = 0;
  for (size_t i = 0; i < storage.size(); ++i) {
    const Tensor& tensor =
        graph.subgraphs[entry.subgraph].tensors[entry.inputs[i].tensor];
    const Extents dims = ChooseExtents(tensor, tame, random);
    if (Product(dims) > kMaxBytes ||
        (total += ByteSize(tensor.dtype, Product(dims))) > kMaxBytes)
      return;
    storage[i] = MakeBytes(tensor.dtype, Product(dims), tame, random);
    request.inputs.push_back(
        {.dtype = tensor.dtype, .dims = dims, .bytes = AsBytes(storage[i])});
  }
  RequireNoFailureOfOurs(
      session
          .Run(request,
               {.deadline = std::chrono::steady_clock::now() + kDeadline})
          .status());
}

void ValidateAndRun(ByteSpan bytes) {
  static const BackendChain kChains[] = {
      {MakeReferenceBackend()}, {MakeCpuBackend(), MakeReferenceBackend()}};
  const Limits limits = {.max_memory_bytes = kMaxBytes};
  const Validation validation =
      Validate({{.contents = Blob::Copy(bytes)}}, {.limits = limits});
  if (validation.model == nullptr || validation.report.cost().macs() > kMaxMacs)
    return;
  std::mt19937 random(bytes.size());
  for (const BackendChain& chain : kChains) {
    const auto program = Program::Compile(validation.model, chain, limits);
    RequireNoFailureOfOurs(program.status());
    if (!program.ok()) return;
    Session session(*program);
    const Graph& graph = validation.model->graph();
    for (const bool tame : {true, false})
      RunEntry(session, graph,
               tame ? graph.entry_points.front() : graph.entry_points.back(),
               tame, random);
  }
}

}  // namespace
}  // namespace assay

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  assay::ValidateAndRun(std::as_bytes(std::span(data, size)));
  return 0;
}
