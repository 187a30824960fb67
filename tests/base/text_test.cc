#include "base/text.h"

#include <gtest/gtest.h>

#include <string>

namespace assay {
namespace {

TEST(TextTest, EscapeKeepsLettersAndDisarmsControls) {
  EXPECT_EQ(Escape("größe/重み"), "größe/重み");
  EXPECT_EQ(Escape("a\n\x1b[2J\"b"), R"(a\n\033[2J\"b)");
  EXPECT_EQ(Escape("\u009b2J\u00a9"), "\\u009b2J\u00a9");
  EXPECT_EQ(Escape("cut \xc2"), "cut ?");
}

TEST(TextTest, QuoteCutsLongNames) {
  EXPECT_EQ(Quote(std::string(500, 'x')),
            "\"" + std::string(96, 'x') + "...\"");
}

TEST(TextTest, HumanBytes) {
  EXPECT_EQ(HumanBytes(1023), "1023 B");
  EXPECT_EQ(HumanBytes(3 << 19), "1.5 MiB");
  EXPECT_EQ(HumanBytes(INT64_MAX), "8.0 EiB");
}

}  // namespace
}  // namespace assay
