#include "validator/formats/tflite/tensor_importer.h"

#include <algorithm>
#include <utility>

#include "validator/formats/tflite/sparsity_importer.h"
#include "validator/report/fault.h"

namespace assay::tflite {
namespace {

// Messages here say "it", and get the tensor's label in front.
class TensorImporter {
 public:
  TensorImporter(File& file, const fb::Tensor& source, Graph& graph,
                 Tensor& tensor)
      : file_(file), source_(source), graph_(graph), tensor_(tensor) {}

  absl::Status Run(const Limits& limits) {
    tensor_.name = TextOf(source_.name());
    tensor_.dtype = TypeOfCode(source_.type());
    // First, so that a faulty constant is not also reported as never written.
    const absl::StatusOr<ByteSpan> data = FindData();
    const bool has_data =
        data.ok() ? !data->empty() : !absl::IsUnimplemented(data.status());
    if (has_data || source_.sparsity() != nullptr)
      tensor_.lifetime = Lifetime::kConstant;
    if (source_.variable()) tensor_.lifetime = Lifetime::kVariable;

    if (tensor_.dtype == DataType::kUnknown) {
      return Fault(Rule::kTensorType,
                   "its element type is %d, which TFLite does not have",
                   source_.type());
    }
    RETURN_IF_ERROR(ImportShape(limits));
    ASSIGN_OR_RETURN(tensor_.data, data);
    if (tensor_.is_variable() && has_data) {
      return Fault(Rule::kTensorLifetime,
                   "it is a variable, yet it has %d bytes of data",
                   tensor_.data.size());
    }
    if (tensor_.is_constant()) RETURN_IF_ERROR(ImportEncoding());
    return source_.quantization() == nullptr
               ? absl::OkStatus()
               : ImportQuantization(*source_.quantization());
  }

  const absl::Status& warning() const { return warning_; }

 private:
  absl::StatusOr<ByteSpan> FindData() const {
    ASSIGN_OR_RETURN(const ByteSpan own, file_.Buffer(source_.buffer()));
    if (source_.external_buffer() == 0) return own;
    if (!own.empty()) {
      return Fault(Rule::kTfliteBufferOffset,
                   "it has data in both buffer %d and external buffer %d",
                   source_.buffer(), source_.external_buffer());
    }
    return file_.ExternalBuffer(source_.external_buffer());
  }

  absl::Status ImportShape(const Limits& limits) {
    const uint32_t rank =
        std::max(SizeOf(source_.shape()), SizeOf(source_.shape_signature()));
    if (rank > limits.max_rank) {
      return Fault(Rule::kLimitRank, "it has rank %d, over %s", rank,
                   DescribeLimit(limits, &Limits::max_rank));
    }
    ASSIGN_OR_RETURN(tensor_.stated_extents,
                     file_.Copy<int64_t>(source_.shape()));
    const Extents& stated = tensor_.stated_extents;
    tensor_.shape = Shape::Of(stated);
    if (std::ranges::any_of(stated,
                            [](int64_t extent) { return extent < 0; })) {
      return Fault(Rule::kTensorDimensions,
                   "it has shape %s, but no extent may be negative",
                   tensor_.shape);
    }
    if (tensor_.lifetime != Lifetime::kComputed) return absl::OkStatus();
    if (stated.empty() && !source_.has_rank()) tensor_.shape = Shape();
    ASSIGN_OR_RETURN(const Extents signature,
                     file_.Copy<int64_t>(source_.shape_signature()));
    if (signature.empty()) return absl::OkStatus();

    Dims open(signature.begin(), signature.end());
    std::ranges::replace(open, Dim(-1), Dim());
    if (ProvablyDiffer(Shape(open), Shape::Of(stated))) {
      warning_ = Fault(
          Rule::kTensorDimensions,
          "its shape signature %s contradicts its shape %s, which is used",
          Shape::Of(signature), Shape::Of(stated));
    } else {
      tensor_.shape = std::move(open);
    }
    return absl::OkStatus();
  }

  absl::Status ImportEncoding() {
    if (source_.sparsity() == nullptr) {
      return tensor_.dtype == DataType::kString ? ImportStrings()
                                                : absl::OkStatus();
    }
    if (tensor_.dtype == DataType::kString)
      return Fault(Rule::kTfliteSparsity,
                   "it is sparse, which strings cannot be");
    ASSIGN_OR_RETURN(
        Sparsity sparsity,
        ImportSparsity(file_, *source_.sparsity(), tensor_.stated_extents));
    tensor_.sparsity = std::make_shared<const Sparsity>(std::move(sparsity));
    return absl::OkStatus();
  }

  // The buffer is a count n, then n + 1 offsets from its start, then the text.
  absl::Status ImportStrings() {
    constexpr Rule kRule = Rule::kTfliteStringBuffer;
    const ByteSpan buffer = tensor_.data;
    const int64_t size = std::ssize(buffer);
    const auto word = [&](int64_t index) -> int64_t {
      return LoadUnaligned<int32_t>(buffer.data(), index);
    };
    const int64_t count = Product(tensor_.stated_extents);
    if (size >= 4 && word(0) != count) {
      return Fault(kRule, "its buffer holds %d strings, but shape %s needs %d",
                   word(0), tensor_.shape, count);
    }
    if (count > size / 4 - 2) {
      return Fault(
          kRule,
          "its buffer has %d bytes, too few for the offsets of %d strings",
          size, count);
    }
    if (word(1) != 4 * (count + 2) || word(count + 1) != size) {
      return Fault(
          kRule,
          "its text runs from offset %d to %d, but must run from %d to %d",
          word(1), word(count + 1), 4 * (count + 2), size);
    }
    RETURN_IF_ERROR(file_.Charge(4 * count));
    auto strings = std::make_shared<std::vector<std::string_view>>(count);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t begin = word(i + 1);
      const int64_t end = word(i + 2);
      if (end < begin || end > size) {
        return Fault(kRule,
                     "string %d runs from offset %d to %d, but offsets must "
                     "ascend to %d",
                     i, begin, end, size);
      }
      (*strings)[i] = AsText(buffer.subspan(begin, end - begin));
    }
    if (count > 0) {
      tensor_.data = std::as_bytes(std::span(*strings));
      graph_.storage.push_back(std::move(strings));
    }
    return absl::OkStatus();
  }

  absl::Status ImportQuantization(const fb::Quantization& source) {
    Quantization& quantization = tensor_.quantization;
    if (const fb::BlockScales* blocks = source.details_as_BlockScales()) {
      if (SizeOf(blocks->block_shape()) > 0)
        return Unsupported("it is quantized in blocks over several axes");
      quantization.blocks = {blocks->scales(), blocks->zero_points(),
                             blocks->block_size()};
      return absl::OkStatus();
    }
    if (source.details_type() >= fb::ScaleDetails::MultiAxisScales) {
      return Unsupported(
          "it is quantized over several axes, or in a newer way");
    }
    if (SizeOf(source.scales()) == 0) return absl::OkStatus();
    ASSIGN_OR_RETURN(quantization.scales, file_.Copy<float>(source.scales()));
    ASSIGN_OR_RETURN(quantization.zero_points,
                     file_.Copy<int64_t>(source.zero_points()));
    quantization.axis = source.axis();
    return absl::OkStatus();
  }

  File& file_;
  const fb::Tensor& source_;
  Graph& graph_;
  Tensor& tensor_;
  absl::Status warning_;
};

}  // namespace

UnsupportedTensors ImportTensors(File& file, int32_t index,
                                 const Limits& limits, Graph& graph,
                                 Findings& findings) {
  const auto& sources = *file.model().subgraphs()->Get(index)->tensors();
  Subgraph& subgraph = graph.subgraphs[index];
  subgraph.tensors.resize(sources.size());
  UnsupportedTensors unsupported;
  for (TensorId id = 0; id < std::ssize(subgraph.tensors) && !file.exhausted();
       ++id) {
    TensorImporter importer(file, *sources.Get(id), graph,
                            subgraph.tensors[id]);
    const absl::Status status = importer.Run(limits);
    const Location location = {.subgraph = index, .tensor = id};
    if (absl::IsUnimplemented(status)) {
      unsupported[id] =
          std::string(AboutTensor(status, subgraph, id).message());
    } else if (!findings.Check(AboutTensor(status, subgraph, id), location)) {
      subgraph.tensors[id].faulty = true;
    }
    findings.Warn(AboutTensor(importer.warning(), subgraph, id), location);
  }
  return unsupported;
}

absl::Status CheckTensorIndex(const Subgraph& subgraph, int64_t id,
                              const char* role, size_t position) {
  if (id >= 0 && id < std::ssize(subgraph.tensors)) return absl::OkStatus();
  if (id == kNoTensor) {
    return Fault(Rule::kTfliteTensorIndex,
                 "%s %d is -1, which leaves it out, but it is not optional",
                 role, position);
  }
  return Fault(Rule::kTfliteTensorIndex,
               "%s %d is tensor %d, but the subgraph has %d tensors", role,
               position, id, subgraph.tensors.size());
}

}  // namespace assay::tflite
