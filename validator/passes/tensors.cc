#include <algorithm>
#include <cmath>
#include <limits>

#include "base/status_macros.h"
#include "validator/ir/elements.h"
#include "validator/ir/reach.h"
#include "validator/passes/passes.h"
#include "validator/passes/tensor_uses.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

bool OnlyZerosHaveScale0(const Tensor& constant) {
  const Quantization& quantization = constant.quantization;
  const Extents& extents = constant.stated_extents;
  int64_t stride = 1;
  for (size_t axis = quantization.axis + 1; axis < extents.size(); ++axis)
    stride *= extents[axis];
  const int64_t count = Product(extents);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t channel = i / stride % std::ssize(quantization.scales);
    if (quantization.scale(channel) == 0 &&
        LoadInteger(constant.dtype, constant.data.data(), i) !=
            quantization.zero_point(channel)) {
      return false;
    }
  }
  return true;
}

// Messages here say "it", and get the tensor's label in front.
class TensorChecker {
 public:
  TensorChecker(const Graph& graph, Subgraph& subgraph, const TensorUse& use,
                Location location, Findings& findings)
      : graph_(graph),
        subgraph_(subgraph),
        tensor_(subgraph.tensors[location.tensor]),
        use_(use),
        location_(location),
        findings_(findings) {}

  void Run() {
    // A tensor can have a fault in its storage and another in its quantization.
    tensor_.faulty = !Check(CheckStorage());
    tensor_.faulty = !Check(CheckQuantization()) || tensor_.faulty;
  }

  // Once the tensors that hold the scales have been checked themselves.
  void RunOnBlocks() {
    tensor_.faulty =
        !Check(CheckBlocks(*tensor_.quantization.blocks)) || tensor_.faulty;
  }

 private:
  bool Check(const absl::Status& fault) {
    return findings_.Check(AboutTensor(fault, subgraph_, location_.tensor),
                           location_);
  }
  void Warn(const absl::Status& fault) {
    findings_.Warn(AboutTensor(fault, subgraph_, location_.tensor), location_);
  }

  absl::Status CheckStorage() {
    if (Reach(Shape::Of(tensor_.stated_extents).dims()) > graph_.max_elements) {
      return Fault(Rule::kTensorSizeOverflow,
                   "it has shape %s, but a tensor holds at most %d elements",
                   Shape::Of(tensor_.stated_extents), graph_.max_elements);
    }
    if (!tensor_.is_constant()) return absl::OkStatus();
    if (use_.graph_input)
      return Fault(Rule::kTensorLifetime,
                   "it is an input of its subgraph, yet it has constant data");

    const int64_t count = tensor_.sparsity ? tensor_.sparsity->stored_count
                                           : Product(tensor_.stated_extents);
    const int64_t needed = ByteSize(tensor_.dtype, count);
    const int64_t size = std::ssize(tensor_.data);
    if (size == needed || (count == 0 && tensor_.dtype == DataType::kString))
      return absl::OkStatus();
    absl::Status fault =
        tensor_.sparsity
            ? Fault(
                  Rule::kTfliteSparsity,
                  "its buffer has %d bytes, but its %d stored elements take %d",
                  size, count, needed)
            : Fault(Rule::kTensorBufferSize,
                    "its buffer has %d bytes, but %s %s takes %d", size,
                    TypeName(tensor_.dtype), tensor_.shape, needed);
    if (size < needed) return fault;
    Warn(fault);
    tensor_.data = tensor_.data.first(needed);
    return absl::OkStatus();
  }

  absl::Status CheckQuantization() {
    Quantization& quantization = tensor_.quantization;
    if (quantization.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(CheckScaleCount());
    if (!use_.carries_data() && !use_.auxiliary) return absl::OkStatus();
    if (use_.carries_data() && (kFloatTypes.contains(tensor_.dtype) ||
                                tensor_.dtype == DataType::kBool)) {
      Warn(Fault(Rule::kTensorScale, "it is %s, so its %s are ignored",
                 TypeName(tensor_.dtype), quantization.ToString()));
      quantization = {};
      return absl::OkStatus();
    }
    AcceptPrunedChannels();
    RETURN_IF_ERROR(CheckScales());
    return CheckZeroPoints();
  }

  absl::Status CheckScaleCount() const {
    const Quantization& quantization = tensor_.quantization;
    const Extents& extents = tensor_.stated_extents;
    const int64_t count = std::ssize(quantization.scales);
    if (std::ssize(quantization.zero_points) != count) {
      return Fault(Rule::kTensorZeroPoint,
                   "it has %d scales but %d zero points; each scale needs one",
                   count, quantization.zero_points.size());
    }
    const bool has_axes = !extents.empty() ||
                          (tensor_.shape.has_rank() && quantization.per_axis());
    if (quantization.axis < 0 ||
        (has_axes && quantization.axis >= std::ssize(extents))) {
      return Fault(Rule::kTensorPerChannel,
                   "it is quantized on axis %d, but has shape %s",
                   quantization.axis, tensor_.shape);
    }
    if (has_axes && quantization.per_axis() &&
        count != extents[quantization.axis]) {
      return Fault(
          Rule::kTensorPerChannel,
          "it has %d scales, but needs 1 or the %d of axis %d in its shape %s",
          count, extents[quantization.axis], quantization.axis,
          Shape::Of(extents));
    }
    return absl::OkStatus();
  }

  // A converter derives scale 0 from a pruned channel, which is
  // all zeros. Any scale describes that, and the least one computes as 0 does
  // while operators can still rely on a scale above 0.
  void AcceptPrunedChannels() {
    std::vector<float>& scales = tensor_.quantization.scales;
    if (!tensor_.quantization.per_axis() || !tensor_.is_constant() ||
        tensor_.faulty || tensor_.sparsity ||
        !(kQuantizedTypes | kPackedTypes).contains(tensor_.dtype) ||
        std::ranges::count(scales, 0.0F) == 0 ||
        !OnlyZerosHaveScale0(tensor_)) {
      return;
    }
    std::ranges::replace(scales, 0.0F, std::numeric_limits<float>::min());
  }

  absl::Status CheckScales() const {
    // A bias's scale is the product of two others, and may underflow.
    const bool may_be_zero =
        BitWidth(tensor_.dtype) > 16 || !use_.carries_data();
    const std::vector<float>& scales = tensor_.quantization.scales;
    for (size_t i = 0; i < scales.size(); ++i) {
      if (std::isfinite(scales[i]) &&
          (scales[i] > 0 || (may_be_zero && scales[i] == 0)))
        continue;
      return Fault(
          Rule::kTensorScale, "its scale%s is %g but must be finite and %s",
          scales.size() > 1 ? absl::StrFormat(" for channel %d", i) : "",
          scales[i], may_be_zero ? "not negative" : "above 0");
    }
    return absl::OkStatus();
  }

  absl::Status CheckZeroPoints() {
    const bool narrow =
        kIntegerTypes.contains(tensor_.dtype) && BitWidth(tensor_.dtype) <= 16;
    const IntegerRange range =
        RangeOf(narrow ? tensor_.dtype : DataType::kInt32);
    for (const int64_t zero_point : tensor_.quantization.zero_points) {
      if (zero_point < range.min || zero_point > range.max) {
        return Fault(Rule::kTensorZeroPoint,
                     "it is %s with zero point %d, outside [%d, %d]",
                     TypeName(tensor_.dtype), zero_point, range.min, range.max);
      }
    }
    if (tensor_.dtype == DataType::kInt16 && use_.carries_data() &&
        tensor_.quantization.zero_point() != 0) {
      Warn(Fault(Rule::kTensorZeroPoint,
                 "it is int16 with zero point %d, where most operators need 0",
                 tensor_.quantization.zero_point()));
    }
    return absl::OkStatus();
  }

  absl::Status CheckBlocks(BlockQuantization& blocks) {
    const Extents& extents = tensor_.stated_extents;
    if (!tensor_.is_constant() || !kIntegerTypes.contains(tensor_.dtype) ||
        extents.empty()) {
      return Fault(Rule::kTensorBlockQuant,
                   "it is quantized in blocks, which only an integer constant "
                   "with axes can be");
    }
    if (blocks.block_size <= 0 || extents.back() % blocks.block_size != 0) {
      return Fault(Rule::kTensorBlockQuant,
                   "its blocks have %d elements, which must be above 0 and "
                   "divide its last extent, %d",
                   blocks.block_size, extents.back());
    }
    const int64_t count = Product(extents) / blocks.block_size;
    RETURN_IF_ERROR(
        CheckBlockTable(blocks.scales, "scales", kFloatTypes, count));
    if (blocks.zero_points == kNoTensor) return absl::OkStatus();
    absl::Status fault = CheckBlockTable(blocks.zero_points, "zero points",
                                         kIntegerTypes | kFloatTypes, count);
    if (fault.ok() || blocks.zero_points != 0) return fault;
    // A writer that leaves the field out names tensor 0, and LiteRT runs such a
    // file.
    Warn(fault);
    blocks.zero_points = kNoTensor;
    return absl::OkStatus();
  }

  absl::Status CheckBlockTable(TensorId id, const char* what, TypeSet types,
                               int64_t count) {
    if (id < 0 || id >= std::ssize(subgraph_.tensors)) {
      return Fault(Rule::kTensorBlockQuant,
                   "its %s are in tensor %d, but the subgraph has %d tensors",
                   what, id, subgraph_.tensors.size());
    }
    const Tensor& table = subgraph_.tensors[id];
    if (table.faulty) {
      tensor_.faulty = true;
      return absl::OkStatus();
    }
    if (table.is_constant() && types.contains(table.dtype) &&
        Product(table.stated_extents) == count)
      return absl::OkStatus();
    return Fault(Rule::kTensorBlockQuant,
                 "its %s are in %s, which is %s %s but must be a constant with "
                 "one for each of %d blocks",
                 what, TensorLabel(subgraph_, id), TypeName(table.dtype),
                 table.shape, count);
  }

  const Graph& graph_;
  Subgraph& subgraph_;
  Tensor& tensor_;
  const TensorUse& use_;
  Location location_;
  Findings& findings_;
};

}  // namespace

void CheckTensors(Graph& graph, Findings& findings) {
  for (int32_t index = 0; index < std::ssize(graph.subgraphs); ++index) {
    Subgraph& subgraph = graph.subgraphs[index];
    const std::vector<TensorUse> uses = FindTensorUses(subgraph);
    const auto checker = [&](TensorId id) {
      return TensorChecker(graph, subgraph, uses[id],
                           {.subgraph = index, .tensor = id}, findings);
    };
    for (TensorId id = 0; id < std::ssize(uses); ++id) {
      if (!subgraph.tensors[id].faulty) checker(id).Run();
    }
    for (TensorId id = 0; id < std::ssize(uses); ++id) {
      if (!subgraph.tensors[id].faulty &&
          subgraph.tensors[id].quantization.blocks)
        checker(id).RunOnBlocks();
    }
  }
}

}  // namespace assay
