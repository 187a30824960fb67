#ifndef ASSAY_VALIDATOR_OPS_OP_CONTEXT_H_
#define ASSAY_VALIDATOR_OPS_OP_CONTEXT_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "validator/ir/node_view.h"
#include "validator/report/fault.h"
#include "validator/report/rule.h"

namespace assay {

// Integer tensors up to this size carry their elements through inference.
inline constexpr int64_t kMaxTrackedElements = 64;
// Bools, as 0 and 1, so that a branch on a shape is known.
inline constexpr TypeSet kTrackedTypes = kIndexTypes | TypeSet{DataType::kBool};

// What one inference knows of one tensor.
struct Value {
  Shape shape;
  // Of a small integer tensor that follows from constants and shapes.
  std::optional<Dims> elements;
  // In a request, the contents of a tensor that has been computed already.
  const std::byte* computed = nullptr;

  friend bool operator==(const Value&, const Value&) = default;
};

// Checks a called subgraph on the shapes of one call.
class SubgraphInference {
 public:
  virtual ~SubgraphInference() = default;
  // One value for each of the subgraph's outputs.
  virtual std::vector<Value> Infer(int32_t subgraph,
                                   std::span<const Value> inputs) = 0;
};

// What an operator's check-and-infer function works with.
//
// That function runs at upload, on shapes that may be symbolic or of unknown
// rank, and again before the kernel runs, on real ones. So it refuses only what
// is provably wrong, and the kernel may rely on all that it checks.
//
// An accessor that needs what is not known yet returns a "postponed" status.
// Pass it on like any other: it is no fault, outputs that were set stand, and
// the rest have an unknown shape. So check types and attributes first, and set
// what is known of an output (its rank, say) before asking for values.
//
// input(i) and output(i) give type, quantization and lifetime. Take shapes from
// this class, never from those tensors.
class OpContext : public NodeView {
 public:
  // `inputs` has a null for each absent operand. `subgraphs` is null in a
  // request.
  OpContext(const NodeView& node, std::span<const Value* const> inputs,
            SubgraphInference* subgraphs);

  // Faults.

  // `tensor 3 "dense/w"`. A finding points at the first tensor that its message
  // names.
  std::string Name(int input) const;
  std::string OutputName(int output = 0) const;

  // Under the node's own rule. For another rule, call Fault().
  template <typename... Args>
  absl::Status Fail(const absl::FormatSpec<Args...>& format,
                    const Args&... args) const {
    return Fault(node().rule, format, args...);
  }
  // Records a fault as a warning. Does nothing for OK.
  void Warn(absl::Status fault);
  static absl::Status Postpone();
  static bool IsPostponed(const absl::Status& status);

  // Types.

  DataType type(int input) const { return NodeView::input(input).dtype; }
  absl::Status CheckType(int input, TypeSet allowed) const;
  absl::Status CheckSameType(int input, int other_input) const;
  absl::Status CheckOutputType(int output, TypeSet allowed) const;

  // Shapes.

  const Shape& shape(int input) const { return inputs_[input]->shape; }
  // Postpones while the rank is unknown.
  absl::StatusOr<Dims> RankedShape(int input) const;
  // Fails on another rank. An unknown rank gives `rank` unknown extents.
  absl::StatusOr<Dims> ShapeOfRank(int input, int rank) const;
  // Fails on a rank outside the range, and postpones while it is unknown.
  absl::StatusOr<Dims> ShapeOfRank(int input, int least_rank,
                                   int most_rank) const;
  absl::Status CheckOneElement(int input) const;
  // `axis` counted from the front, if it is in [-rank, rank).
  absl::StatusOr<int> Axis(int64_t axis, int rank) const;

  // Values that decide a shape. These also read what a request computed, and
  // postpone until then. They fail on a type that is not an integer, and on
  // more elements than any shape operand has.

  absl::StatusOr<std::vector<int64_t>> Integers(int input);
  // Fails unless there is exactly one element.
  absl::StatusOr<int64_t> Integer(int input);
  // Postpones only while the number of elements is unknown: an element may be
  // symbolic or unknown.
  absl::StatusOr<Dims> SymbolicIntegers(int input);
  // The one element of an integer or floating-point tensor.
  absl::StatusOr<double> Number(int input);
  // All elements of a floating-point tensor, such as the scales of a resize.
  absl::StatusOr<std::vector<double>> Numbers(int input);

  // Values that do not decide this node's shape. These never depend on a
  // request's data.

  // The dense data of a constant, for LoadInteger() or LoadNumber(). Otherwise
  // null.
  const std::byte* Constant(int input) const;
  // What is known of a small integer tensor, to be passed to
  // SetOutputElements().
  std::optional<Dims> TrackedElements(int input) const;

  // Results.

  // Fails if the file declares another type, or on a negative extent or too
  // many elements.
  absl::Status SetOutput(int output, DataType type, Shape shape);
  // For a shape that only the kernel can find, which then allocates the output.
  // `known` is what holds of it in any case.
  absl::Status SetDataDependentOutput(int output, DataType type, Shape known);
  // After SetOutput(). Ignored unless the output is a small integer tensor with
  // that many elements. Pass results of arithmetic through Unsaturated().
  void SetOutputElements(int output, Dims elements);
  void SetMacs(Dim macs) { macs_ = macs; }

  // Checks the node's `index`-th subgraph on these shapes, once the caller has
  // matched its operands' count and types. In a request the shapes returned are
  // unknown.
  std::vector<Value> InferSubgraph(int index, std::span<const Value> inputs);
  const Subgraph& callee(int index) const {
    return graph().subgraphs[node().subgraphs[index]];
  }

  // For the passes that drive inference.

  std::vector<Value>& outputs() { return outputs_; }
  const std::vector<absl::Status>& warnings() const { return warnings_; }
  Dim macs() const { return macs_; }
  bool data_dependent() const { return data_dependent_; }
  // The inputs whose computed contents were read.
  const std::vector<int>& computed_inputs_read() const {
    return computed_inputs_read_;
  }

 private:
  // The contents, or null while they are unknown.
  const std::byte* Contents(int input);
  // Of an operand that decides a shape. Postpones while it is unknown.
  absl::StatusOr<int64_t> SmallCount(int input) const;

  std::span<const Value* const> inputs_;
  SubgraphInference* subgraphs_;
  std::vector<Value> outputs_;
  std::vector<absl::Status> warnings_;
  std::vector<int> computed_inputs_read_;
  Dim macs_ = 0;
  bool data_dependent_ = false;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_OP_CONTEXT_H_
