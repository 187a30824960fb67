#include <span>

#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kPolicySize, Severity::kPolicy,
     "The model's files take no more than the policy's max_size.",
     "A larger model may not fit where it is to be deployed.",
     "Quantize or prune the weights, or store them as float16."},
    {Rule::kPolicyMemory, Severity::kPolicy,
     "The tensors that a run holds at one time take no more than the policy's "
     "max_memory. A warning if only a lower bound is known.",
     "A run could exhaust the memory of the device that it is meant for.",
     "Use smaller inputs or a smaller batch, or quantize the activations."},
    {Rule::kPolicyMacs, Severity::kPolicy,
     "A run takes no more multiply-adds than the policy's max_macs. A warning "
     "if only a lower bound is known.",
     "A run could take too long.",
     "Use smaller inputs, or fewer or narrower layers."},
    {Rule::kPolicyOperator, Severity::kPolicy,
     "The model has none of the policy's banned_operators.",
     "The runtime that it is meant for may lack them, or be slow with them.",
     "Export the model without the operator."},
    {Rule::kPolicyBackend, Severity::kPolicy,
     "The model runs on each of the policy's backends, with fallback.",
     "It could be stored, but not served as intended.",
     "Remove what the backend cannot run, or validate where it has a device."},
    {Rule::kPolicyTrial, Severity::kPolicy,
     "If the policy asks for a trial, the model ran in it, and on no backend "
     "failed, diverged or ran out of time.",
     "Some faults show only when a model runs.",
     "See the report's trials. If the model refuses seeded inputs, supply "
     "some."},
};

}

std::span<const RuleInfo> PolicyRules() { return kRules; }

}  // namespace assay
