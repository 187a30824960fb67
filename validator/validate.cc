#include "validator/validate.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/text.h"
#include "validator/batching/batching.h"
#include "validator/formats/import.h"
#include "validator/passes/cost.h"
#include "validator/passes/operators.h"
#include "validator/passes/passes.h"
#include "validator/passes/variables.h"
#include "validator/report/outline.h"
#include "validator/report/report_builder.h"
#include "validator/report/rule_set.h"
#include "validator/targets/check_targets.h"

namespace assay {

class ValidationPipeline {
 public:
  ValidationPipeline(ModelFiles files, const ValidateOptions& options)
      : files_(std::move(files)),
        options_(options),
        findings_(options.limits.max_findings) {}

  Validation Run() && {
    DescribeRequest();
    if (Import(files_, options_.limits, graph_, findings_)) {
      RunPasses();
      AddInterface(graph_, report_);
    }
    report_.set_format(std::string(graph_.format));
    AddFindings(graph_, findings_, report_);
    if (findings_.has_errors()) return {.report = std::move(report_)};
    const bool is_batchable = report_.batching().batchable();
    return {.report = std::move(report_),
            .model = std::shared_ptr<const ValidatedModel>(
                new ValidatedModel(std::move(files_), std::move(graph_),
                                   least_activation_bytes_, is_batchable))};
  }

 private:
  void RunPasses() {
    // Operators read constants' data and quantization, so those are checked
    // first.
    CheckTensors(graph_, findings_);
    // Before any pass follows a call. The rest look only at reachable
    // subgraphs.
    CheckCalls(graph_, options_.limits, findings_);
    // Inference needs each input to be settled when its reader's turn comes.
    CheckDataflow(graph_, findings_);
    const InputSymbols symbols(graph_);
    const ScopedSymbolNames names(symbols.names());
    OperatorFacts facts =
        CheckOperators(graph_, symbols, options_.limits, findings_);
    if (options_.check_weights) CheckWeights(graph_, findings_);

    // In a broken graph these would only repeat what has been said.
    if (!findings_.has_errors()) CheckVariables(graph_, findings_);
    if (options_.outline_graphs) {
      std::vector<std::span<const Shape>> shapes;
      for (const auto& subgraph : facts.any_request)
        shapes.emplace_back(subgraph.shapes);
      shapes.resize(graph_.subgraphs.size());
      AddOutlines(graph_, shapes, report_);
    }
    if (findings_.has_errors()) return;
    CheckDangling(graph_, findings_);
    AddCost(facts);
    AdoptShapes(std::move(facts.any_request));
    AddTargets();
    AddBatching();
  }

  void DescribeRequest() {
    report_.set_rule_set(kRuleSet);

    for (const ModelFile& file : files_)
      report_.set_size_bytes(report_.size_bytes() +
                             std::ssize(file.contents.bytes()));
    if (!files_.empty()) report_.set_file(ToUtf8(files_[0].name));
    for (const Target& target : options_.targets) {
      v1::TargetVerdict& verdict = *report_.add_targets();
      verdict.set_name(target.name);
      verdict.set_met(false);
    }
  }

  void AddCost(const OperatorFacts& facts) {
    const Cost least = EstimateCost(graph_, facts.any_request);
    least_activation_bytes_ = least.peak_activation_bytes;
    const Cost cost = facts.stated_request
                          ? EstimateCost(graph_, *facts.stated_request)
                          : least;
    v1::Cost& out = *report_.mutable_cost();
    out.set_parameters(CountParameters(graph_));
    out.set_macs(cost.macs);
    out.set_peak_activation_bytes(cost.peak_activation_bytes);
    out.set_lower_bound(cost.lower_bound);
  }

  // From here on a tensor has the shape that was inferred, not the one that was
  // declared.
  void AdoptShapes(GraphFacts facts) {
    for (size_t index = 0; index < facts.size(); ++index) {
      for (size_t id = 0; id < facts[index].shapes.size(); ++id) {
        graph_.subgraphs[index].tensors[id].shape =
            std::move(facts[index].shapes[id]);
      }
    }
  }

  void AddTargets() {
    const TargetResults results =
        CheckTargets(graph_, options_.targets, findings_);
    AddRequirements(graph_, results.requirements, report_);
    for (int i = 0; i < report_.targets_size(); ++i)
      report_.mutable_targets(i)->set_met(results.met[i]);
  }

  void AddBatching() {
    report_.set_stateful(FindState(graph_).has_value());
    const std::optional<BatchingObstacle> obstacle =
        FindBatchingObstacle(graph_, options_.limits);
    v1::Batching& out = *report_.mutable_batching();
    out.set_batchable(!obstacle);
    if (!obstacle) return;
    out.set_reason(obstacle->reason);
    SetLocation(graph_, obstacle->location, *out.mutable_location());
  }

  ModelFiles files_;
  const ValidateOptions& options_;
  Findings findings_;
  Graph graph_;
  v1::Report report_;
  int64_t least_activation_bytes_ = 0;
};

Validation Validate(ModelFiles files, const ValidateOptions& options) {
  return ValidationPipeline(std::move(files), options).Run();
}

}  // namespace assay
