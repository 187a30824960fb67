#include "validator/ir/attributes/spectrum.h"

#include "validator/ops/expect.h"
#include "validator/ops/families.h"
#include "validator/ops/shape_operands.h"

namespace assay {
namespace {

// The value of an integer of at least 1, as far as it is known.
absl::StatusOr<Dim> PositiveInteger(OpContext& op, int input) {
  RETURN_IF_ERROR(op.CheckOneElement(input));
  if (!op.shape(input).is_static()) return Dim();
  ASSIGN_OR_RETURN(const Dims value, op.SymbolicIntegers(input));
  if (value[0].value_or(1) >= 1) return value[0];
  return op.Fail("%s is %s but must be at least 1", op.Name(input), value[0]);
}

// ONNX Runtime takes a list of one element for a scalar, unless it is constant.
absl::StatusOr<Dim> PositiveScalar(OpContext& op, int input) {
  if (op.input(input).is_constant())
    RETURN_IF_ERROR(ExpectShape(op, input, Shape::Scalar(), "a scalar"));
  return PositiveInteger(op, input);
}

absl::Status CheckParts(const OpContext& op, Dim parts) {
  if (!ProvablyDiffer(parts, 1) || !ProvablyDiffer(parts, 2))
    return absl::OkStatus();
  return op.Fail(
      "%s has shape %s, but its last extent must be 1 for a real signal or 2 "
      "for a complex one",
      op.Name(0), op.shape(0));
}

Dim OneSidedBins(Dim length) { return FloorDiv(length, 2) + 1; }

absl::StatusOr<int> DftAxis(OpContext& op, int rank) {
  ASSIGN_OR_RETURN(const int64_t value, op.Integer(dft::kAxis));
  ASSIGN_OR_RETURN(const int axis, op.Axis(value, rank));
  if (axis != rank - 1) return axis;
  return Fault(Rule::kAxis,
               "axis %d is the last of %s, which holds the real and imaginary "
               "parts and cannot be transformed",
               value, op.Name(dft::kSignal));
}

absl::Status InferDft(OpContext& op) {
  const auto& options = op.attrs<FourierAttributes>();
  const bool to_real = options.inverse && options.one_sided;
  Dim length;
  if (op.has_input(dft::kLength)) {
    ASSIGN_OR_RETURN(length, PositiveScalar(op, dft::kLength));
  }
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(dft::kSignal, 2, INT32_MAX));
  RETURN_IF_ERROR(CheckParts(op, dims.back()));
  if (to_real && dims.back().is(1)) {
    return op.Fail(
        "%s is real, but a one-sided inverse takes a complex spectrum",
        op.Name(dft::kSignal));
  }
  dims.back() = to_real ? 1 : 2;
  Dims on_any_axis(dims.size());
  on_any_axis.back() = dims.back();
  RETURN_IF_ERROR(op.SetOutput(0, op.type(dft::kSignal), on_any_axis));

  ASSIGN_OR_RETURN(const int axis, DftAxis(op, dims.size()));
  if (!op.has_input(dft::kLength))
    length = to_real ? (dims[axis] - 1) * 2 : dims[axis];
  if (length.value_or(1) < 1) {
    return op.Fail("%s has extent %s on axis %d, which is too few to transform",
                   op.Name(dft::kSignal), dims[axis], axis);
  }
  dims[axis] = options.one_sided && !to_real ? OneSidedBins(length) : length;
  RETURN_IF_ERROR(op.SetOutput(0, op.type(dft::kSignal), dims));
  return PostponeUnlessConstant({&length, 1});
}

absl::StatusOr<Dim> FrameLength(OpContext& op, Dim samples) {
  Dim length = op.has_input(stft::kWindow) ? Dim() : samples;
  if (op.has_input(stft::kLength)) {
    ASSIGN_OR_RETURN(length, PositiveScalar(op, stft::kLength));
  }
  if (!op.has_input(stft::kWindow)) return length;
  RETURN_IF_ERROR(ExpectShape(op, stft::kWindow, {length}, "[frame length]"));
  return Merge(length, op.shape(stft::kWindow).ElementCount());
}

absl::Status InferStft(OpContext& op) {
  Dims signal(2);
  if (op.shape(stft::kSignal).has_rank()) {
    ASSIGN_OR_RETURN(signal, op.ShapeOfRank(stft::kSignal, 2, 3));
  }
  if (signal.size() == 3) RETURN_IF_ERROR(CheckParts(op, signal[2]));
  ASSIGN_OR_RETURN(const Dim step, PositiveInteger(op, stft::kStep));
  ASSIGN_OR_RETURN(const Dim length, FrameLength(op, signal[1]));
  if (length.is(0) || length.value_or(0) > signal[1].value_or(INT64_MAX)) {
    return op.Fail(
        "%s has %s samples, but a frame of %s must fit in them and "
        "not be empty",
        op.Name(stft::kSignal), signal[1], length);
  }
  const Dim frames = FloorDiv(signal[1] - length, step) + 1;
  const Dim bins =
      op.attrs<FourierAttributes>().one_sided ? OneSidedBins(length) : length;
  RETURN_IF_ERROR(
      op.SetOutput(0, op.type(stft::kSignal), {signal[0], frames, bins, 2}));
  return PostponeUnlessConstant(Dims{step, length});
}

absl::Status InferCosineWindow(OpContext& op) {
  ASSIGN_OR_RETURN(const Dim size, PositiveScalar(op, 0));
  RETURN_IF_ERROR(op.SetOutput(0, op.output().dtype, {size}));
  return PostponeUnlessConstant({&size, 1});
}

absl::StatusOr<double> MelEdge(OpContext& op, int input, int64_t length,
                               int64_t sample_rate) {
  ASSIGN_OR_RETURN(const double hertz, op.Number(input));
  const int64_t last_bin = length / 2;
  if (hertz >= 0 && mel::BinOf(hertz, length, sample_rate) <= last_bin)
    return hertz;
  return op.Fail("%s is %g Hz, but a sample rate of %d spans 0 to %g Hz",
                 op.Name(input), hertz, sample_rate, sample_rate / 2.0);
}

absl::Status InferMelMatrix(OpContext& op) {
  ASSIGN_OR_RETURN(const Dim bands, PositiveScalar(op, mel::kBands));
  ASSIGN_OR_RETURN(const Dim length, PositiveScalar(op, mel::kLength));
  ASSIGN_OR_RETURN(const Dim rate, PositiveInteger(op, mel::kSampleRate));
  RETURN_IF_ERROR(op.CheckOneElement(mel::kLowerEdge));
  RETURN_IF_ERROR(op.CheckOneElement(mel::kUpperEdge));
  RETURN_IF_ERROR(
      op.SetOutput(0, op.output().dtype, {OneSidedBins(length), bands}));
  RETURN_IF_ERROR(PostponeUnlessConstant(Dims{bands, length, rate}));
  ASSIGN_OR_RETURN(const double lower,
                   MelEdge(op, mel::kLowerEdge, length.value(), rate.value()));
  ASSIGN_OR_RETURN(const double upper,
                   MelEdge(op, mel::kUpperEdge, length.value(), rate.value()));
  if (lower <= upper) return absl::OkStatus();
  return op.Fail("%s gives a lower edge of %g Hz, above the upper one of %g Hz",
                 op.Name(mel::kLowerEdge), lower, upper);
}

constexpr OpDefinition kOps[] = {
    {OpKind::kDft, InferDft},
    {OpKind::kStft, InferStft},
    {OpKind::kCosineWindow, InferCosineWindow},
    {OpKind::kMelMatrix, InferMelMatrix},
};

}  // namespace

std::span<const OpDefinition> SpectrumOps() { return kOps; }

}  // namespace assay
