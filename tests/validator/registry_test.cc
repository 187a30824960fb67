#include "validator/report/registry.h"

#include <gtest/gtest.h>

#include <string_view>

namespace assay {
namespace {

TEST(RegistryTest, ExplainsEachRuleOnceInWholeSentences) {
  ASSERT_EQ(AllRules().size(), static_cast<size_t>(Rule::kCount));
  for (size_t i = 0; i < AllRules().size(); ++i) {
    const RuleInfo& info = AllRules()[i];
    SCOPED_TRACE(RuleId(static_cast<Rule>(i)));
    EXPECT_EQ(info.rule, static_cast<Rule>(i));
    EXPECT_EQ(FindRule(RuleId(info.rule)), &info);
    for (const std::string_view text : {info.checks, info.why, info.fix})
      EXPECT_TRUE(text.ends_with('.')) << text;
  }
}

TEST(RegistryTest, FindsATargetRuleByItsFamily) {
  EXPECT_EQ(FindRule("target/armnn-conv2d"), FindRule(Rule::kTargetArmnn));
  EXPECT_EQ(FindRule("target/armnn-nothing"), nullptr);
}

}  // namespace
}  // namespace assay
