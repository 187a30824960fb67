#include "validator/passes/example_sizes.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "validator/passes/symbols.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

InputShapeChoice OpenExtentsOf(int64_t size) {
  return [size](const Tensor& input) {
    return MapExtents(input.shape, [&](Dim dim) {
      return dim.is_unknown() ? Dim(size) : dim;
    });
  };
}

// Judges an operator that symbolic shapes could not convict, but that fails on
// the input shapes which the file states. A sound model can do that, since
// converters state 1 for every open extent.
class StatedShapeJudge {
 public:
  StatedShapeJudge(const Graph& graph, const GraphFacts& any_request,
                   const Limits& limits)
      : graph_(graph),
        any_request_(any_request),
        at_other_size_(limits.max_findings) {
    // Large, for windows to fit, and prime, so that nothing divides by luck.
    InferGraph(graph, OpenExtentsOf(257), limits, at_other_size_);
  }

  bool IsAtFault(const Location& location) const {
    const Subgraph& subgraph = graph_.subgraphs[location.subgraph];
    const Node& node = subgraph.nodes[location.node];
    const std::vector<Shape>& shapes = any_request_[location.subgraph].shapes;
    if (std::ranges::any_of(node.outputs, [&](TensorId id) {
          return Contradicts(subgraph.tensors[id], shapes[id]);
        }))
      return true;
    // Only a reshape has a reason to ask for certain batch sizes.
    return !IsView(node.kind) && FailsAtOtherSize(location) &&
           std::ranges::all_of(node.inputs, [&](TensorId id) {
             return id == kNoTensor || OnlyBatchIsOpen(shapes[id]);
           });
  }

 private:
  // Whatever the request, the result is not what the file says of it.
  static bool Contradicts(const Tensor& declared, const Shape& inferred) {
    if (declared.stated_extents.empty()) return false;
    if (!inferred.has_rank()) return declared.shape.is_static();
    return ProvablyDiffer(Shape::Of(declared.stated_extents),
                          WithoutSymbols(inferred));
  }

  static Shape WithoutSymbols(const Shape& shape) {
    return MapExtents(shape,
                      [](Dim dim) { return dim.is_constant() ? dim : Dim(); });
  }

  static bool OnlyBatchIsOpen(const Shape& shape) {
    return shape.is_static() ||
           (shape.rank() > 1 &&
            std::all_of(shape.dims().begin() + 1, shape.dims().end(),
                        std::mem_fn(&Dim::is_constant)));
  }

  bool FailsAtOtherSize(const Location& location) const {
    return std::ranges::any_of(
        at_other_size_.kept(), [&](const Finding& finding) {
          return finding.severity == Severity::kError &&
                 finding.location.subgraph == location.subgraph &&
                 finding.location.node == location.node;
        });
  }

  const Graph& graph_;
  const GraphFacts& any_request_;
  Findings at_other_size_;
};

// The open extents all belong to one input, or have one name.
bool OpenExtentsCanBeEqual(const Graph& graph) {
  std::set<std::string_view> names;
  int open_inputs = 0;
  for (const Port& port : graph.entry_points[0].inputs) {
    const Shape& shape = graph.subgraphs[0].tensors[port.tensor].shape;
    open_inputs += shape.is_static() ? 0 : 1;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis].is_unknown()) names.insert(port.axis_names[axis]);
    }
  }
  return open_inputs == 1 || (names.size() == 1 && !names.contains(""));
}

}  // namespace

GraphFacts CheckOnStatedShapes(const Graph& graph,
                               const GraphFacts& any_request,
                               const Limits& limits, Findings& findings) {
  Findings stated(limits.max_findings);
  GraphFacts facts = InferGraph(
      graph,
      [](const Tensor& input) { return Shape::Of(input.stated_extents); },
      limits, stated);
  if (!stated.has_errors()) return facts;
  const StatedShapeJudge judge(graph, any_request, limits);
  for (const Finding& finding : stated.kept()) {
    if (finding.severity != Severity::kError) continue;
    const absl::Status fault =
        Fault(finding.rule, "on the input shapes that the file states, %s",
              finding.message);
    if (judge.IsAtFault(finding.location)) {
      findings.Check(fault, finding.location);
    } else {
      findings.Warn(WithHint(fault,
                             "Other sizes of the open axes may fit; each "
                             "request is checked before it runs."),
                    finding.location);
    }
  }
  return facts;
}

std::optional<GraphFacts> TryCommonSizes(const Graph& graph,
                                         const Limits& limits,
                                         Findings& findings) {
  constexpr int64_t kSizes[] = {1, 2, 8, 64, 224, 512, 48000};
  std::optional<Finding> furthest;
  int64_t its_size = 0;
  for (const int64_t size : kSizes) {
    Findings at_size(1);
    GraphFacts facts = InferGraph(graph, OpenExtentsOf(size), limits, at_size);
    if (!at_size.has_errors())
      return size == 1 ? std::optional(std::move(facts)) : std::nullopt;
    if (!OpenExtentsCanBeEqual(graph)) return std::nullopt;
    const Finding& first = *std::ranges::find(at_size.kept(), Severity::kError,
                                              &Finding::severity);
    if (furthest && furthest->location.node >= first.location.node) continue;
    furthest = first;
    its_size = size;
  }
  // The check by names may have said as much.
  if (std::ranges::count(findings.kept(), furthest->location,
                         &Finding::location) > 0)
    return std::nullopt;
  findings.Warn(
      WithHint(Fault(furthest->rule, "with %d for each open extent, %s",
                     its_size, furthest->message),
               absl::StrCat("None of the sizes ", absl::StrJoin(kSizes, ", "),
                            " fits. If the model needs one size, declare it; "
                            "each request is checked before it runs.")),
      furthest->location);
  return std::nullopt;
}

}  // namespace assay
