#include "backends/trial/divergence.h"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "backends/runtime/program.h"
#include "backends/runtime/session.h"
#include "backends/trial/comparison.h"
#include "base/status_macros.h"

namespace assay {
namespace {

// How many times the effect of a nudge still counts as rounding.
constexpr double kNudgeMargin = 4;

// The tensors that are live at a cut.
struct Snapshot {
  int32_t cut = 0;
  TensorValues values;
  // The run found a fault in its data, and there are no values.
  bool refused = false;
};

// Both backends at one cut.
struct Probe {
  Snapshot reference;
  Snapshot tested;
};

// On either side of one node.
struct Boundary {
  Probe agreeing;
  Probe differing;
};

bool Agree(const Probe& probe) {
  if (probe.tested.refused) return false;
  return std::ranges::all_of(probe.tested.values, [&](const auto& entry) {
    const OwnedTensor& expected = *probe.reference.values.at(entry.first);
    const double difference = Difference(*entry.second, expected);
    return difference == 0 || difference <= Tolerance(expected);
  });
}

// A fused kernel may round such a result the other way.
bool RoundsToSteps(const Node& node, const OwnedTensor& result) {
  constexpr OpKind kKinds[] = {OpKind::kQuantize, OpKind::kQuantizeLinear,
                               OpKind::kDynamicQuantize, OpKind::kIntegerConv,
                               OpKind::kIntegerMatMul};
  return std::ranges::count(kKinds, node.kind) > 0 &&
         kIntegerTypes.contains(result.dtype) && BitWidth(result.dtype) <= 16;
}

// Kernels differ in what they make of NaN, and all of them may.
bool ReadsNan(const Node& node, const Snapshot& before) {
  return std::ranges::any_of(node.inputs, [&](TensorId id) {
    return before.values.contains(id) &&
           CountNonFinite(*before.values.at(id)).nans > 0;
  });
}

class Search {
 public:
  Search(const Excerpts& excerpts, const BackendChain& tested,
         const Limits& limits, const Cancellation& cancellation)
      : excerpts_(excerpts),
        nodes_(excerpts.subgraph().nodes),
        tested_(tested),
        reference_{tested.back()},
        limits_(limits),
        cancellation_(cancellation) {}

  absl::StatusOr<Diagnosis> From(Snapshot start) const {
    Diagnosis diagnosis;
    while (!diagnosis.divergence) {
      ASSIGN_OR_RETURN(std::optional<Boundary> boundary, FindBoundary(start));
      if (!boundary) break;
      ASSIGN_OR_RETURN(diagnosis.divergence, Judge(start, *boundary));
      if (!diagnosis.divergence && !diagnosis.amplifier)
        diagnosis.amplifier = boundary->agreeing.reference.cut;
      start = std::move(boundary->differing.reference);
    }
    return diagnosis;
  }

 private:
  // Doubles its stride and then halves it, so that the work follows the
  // distance to the boundary and not the length of the model.
  absl::StatusOr<std::optional<Boundary>> FindBoundary(
      const Snapshot& start) const {
    Probe agreeing = {start, start};
    std::optional<Probe> differing;
    const auto last_cut = static_cast<int32_t>(nodes_.size());
    while (agreeing.reference.cut < last_cut) {
      const int32_t low = agreeing.reference.cut;
      if (differing && differing->reference.cut == low + 1)
        return Boundary{std::move(agreeing), *std::move(differing)};
      const int32_t cut = differing
                              ? (low + differing->reference.cut) / 2
                              : std::min(last_cut, low + (low - start.cut) + 1);
      Probe probe;
      ASSIGN_OR_RETURN(probe.reference,
                       Run(reference_, agreeing.reference, cut));
      ASSIGN_OR_RETURN(probe.tested, Try(tested_, start, cut));
      if (Agree(probe)) {
        agreeing = std::move(probe);
      } else {
        differing = std::move(probe);
      }
    }
    return std::nullopt;
  }

  // Tries the node by itself, and then as the last of those from `start` on.
  absl::StatusOr<std::optional<Divergence>> Judge(
      const Snapshot& start, const Boundary& boundary) const {
    const Snapshot& before = boundary.agreeing.reference;
    const int32_t end = before.cut + 1;
    if (ReadsNan(nodes_[before.cut], before)) return std::nullopt;

    Probe alone = {.reference = boundary.differing.reference};
    ASSIGN_OR_RETURN(alone.tested, Try(tested_, before, end));
    ASSIGN_OR_RETURN(std::optional<Divergence> divergence,
                     Compare(alone, alone.reference, {&before}));
    if (divergence || start.cut == before.cut) return divergence;

    Probe fused = {.tested = boundary.differing.tested};
    ASSIGN_OR_RETURN(fused.reference,
                     Try(reference_, boundary.agreeing.tested, end));
    if (fused.reference.refused) return std::nullopt;
    ASSIGN_OR_RETURN(divergence,
                     Compare(fused, alone.reference, {&before, &start}));
    if (divergence) divergence->when_fused = true;
    return divergence;
  }

  // Holds the results of the node before the probe's cut to a tolerance that
  // grows with how far `exact` moves when the values at `origins` are nudged.
  absl::StatusOr<std::optional<Divergence>> Compare(
      const Probe& probe, const Snapshot& exact,
      const std::vector<const Snapshot*>& origins) const {
    const int32_t node = exact.cut - 1;
    if (probe.tested.refused) return Divergence{.node = node};
    for (const TensorId id : excerpts_.Results(node, exact.cut)) {
      const OwnedTensor& expected = *probe.reference.values.at(id);
      Divergence found = {
          .node = node,
          .tensor = id,
          .difference = Difference(*probe.tested.values.at(id), expected),
          .tolerance =
              RoundsToSteps(nodes_[node], expected) ? 1 : Tolerance(expected)};
      for (const Snapshot* origin : origins) {
        if (found.difference <= found.tolerance) break;
        ASSIGN_OR_RETURN(const double moved, Sensitivity(*origin, exact, id));
        found.tolerance += kNudgeMargin * moved;
      }
      if (found.difference > found.tolerance) return found;
    }
    return std::nullopt;
  }

  absl::StatusOr<double> Sensitivity(const Snapshot& origin,
                                     const Snapshot& exact, TensorId id) const {
    double moved = 0;
    for (const int sign : {1, -1}) {
      Snapshot nudged = origin;
      for (auto& [tensor, value] : nudged.values)
        value = std::make_shared<OwnedTensor>(Nudged(*value, sign));
      ASSIGN_OR_RETURN(nudged, Try(reference_, nudged, exact.cut));
      if (nudged.refused) return std::numeric_limits<double>::infinity();
      moved = std::max(moved,
                       Difference(*nudged.values.at(id), *exact.values.at(id)));
    }
    return moved;
  }

  // Run(), with a fault in the data as an outcome.
  absl::StatusOr<Snapshot> Try(const BackendChain& backends,
                               const Snapshot& from, int32_t cut) const {
    absl::StatusOr<Snapshot> result = Run(backends, from, cut);
    if (!absl::IsInvalidArgument(result.status())) return result;
    return Snapshot{.cut = cut, .refused = true};
  }

  absl::StatusOr<Snapshot> Run(const BackendChain& backends,
                               const Snapshot& from, int32_t cut) const {
    Snapshot next = {.cut = cut, .values = from.values};
    if (!excerpts_.Results(from.cut, cut).empty()) {
      RETURN_IF_ERROR(
          RunExcerpt(excerpts_.Between(from.cut, cut), backends, next.values));
    }
    std::erase_if(next.values, [&](const auto& entry) {
      return !excerpts_.IsLiveAt(entry.first, cut);
    });
    return next;
  }

  // Takes the inputs from `values`, and adds the outputs.
  absl::Status RunExcerpt(const std::shared_ptr<const ValidatedModel>& excerpt,
                          const BackendChain& backends,
                          TensorValues& values) const {
    const Subgraph& subgraph = excerpt->graph().subgraphs[0];
    Request request;
    for (const TensorId id : subgraph.inputs) {
      if (!values.contains(id))
        return absl::InternalError("an excerpt lacks one of its inputs");
      request.inputs.push_back(values[id]->View());
    }
    ASSIGN_OR_RETURN(std::shared_ptr<const Program> program,
                     Program::Compile(excerpt, backends, limits_));
    Session session(std::move(program));
    ASSIGN_OR_RETURN(const RunResult result,
                     session.Run(request, cancellation_));
    for (size_t i = 0; i < result.outputs.size(); ++i) {
      values[subgraph.outputs[i]] =
          std::make_shared<OwnedTensor>(OwnedTensor::Of(result.outputs[i]));
    }
    return absl::OkStatus();
  }

  const Excerpts& excerpts_;
  const std::span<const Node> nodes_;
  const BackendChain& tested_;
  const BackendChain reference_;
  const Limits& limits_;
  const Cancellation& cancellation_;
};

}  // namespace

absl::StatusOr<Diagnosis> Diagnose(const Excerpts& excerpts,
                                   const TensorValues& inputs,
                                   const BackendChain& tested,
                                   const Limits& limits,
                                   const Cancellation& cancellation) {
  // An excerpt's inputs are no user's request.
  Limits own_limits = limits;
  own_limits.max_request_bytes = limits.max_memory_bytes;
  return Search(excerpts, tested, own_limits, cancellation)
      .From({.values = inputs});
}

}  // namespace assay
