#include "validator/report/registry.h"

#include <algorithm>
#include <string>
#include <vector>

#include "validator/report/rules/tables.h"

namespace assay {

const char* RuleId(Rule rule) {
#define ASSAY_RULE_ID(name, id) id,
  static constexpr const char* kIds[] = {ASSAY_RULES(ASSAY_RULE_ID)};
#undef ASSAY_RULE_ID
  return kIds[static_cast<size_t>(rule)];
}

std::span<const RuleInfo> AllRules() {
  static const std::vector<RuleInfo>& rules = *[] {
    auto* all = new std::vector<RuleInfo>;
    for (const auto table :
         {ContainerRules(), GraphRules(), LayerRules(), MathRules(),
          MovementRules(), SpecializedRules(), ConversionRules(),
          NormalizationRules(), RecurrentRules(), ImageRules(), OnnxRules(),
          PolicyRules(), TargetRules(), TrialRules()}) {
      all->insert(all->end(), table.begin(), table.end());
    }
    std::ranges::sort(*all, {}, &RuleInfo::rule);
    return all;
  }();
  return rules;
}

const RuleInfo* FindRule(Rule rule) {
  const auto found = std::ranges::find(AllRules(), rule, &RuleInfo::rule);
  return found == AllRules().end() ? nullptr : &*found;
}

const RuleInfo* FindRule(std::string_view id) {
  for (const RuleInfo& info : AllRules()) {
    const std::string_view own = RuleId(info.rule);
    if (id == own) return &info;
    if (own.starts_with("target/") && id.starts_with(std::string(own) + "-") &&
        FindRule("op/" + std::string(id.substr(own.size() + 1))) != nullptr) {
      return &info;
    }
  }
  return nullptr;
}

}  // namespace assay
