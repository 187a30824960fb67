#include "validator/ir/dim.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/saturating.h"
#include "validator/ir/shape.h"

namespace assay {
namespace {

const Dim kN = Dim::Symbol(0);
const Dim kM = Dim::Symbol(1);

TEST(DimTest, KeepsSymbolsThroughProductsAndExactQuotients) {
  EXPECT_EQ((kM * 6 * kN).ToString(), "6*n0*n1");
  EXPECT_EQ(FloorDiv(kM * 6 * kN, kM * 2), kN * 3);
  EXPECT_EQ(kN * 2 + kN, kN * 3);
  EXPECT_TRUE((kN - kN).is(0));
  EXPECT_TRUE((kN + 1).is_unknown());
  EXPECT_TRUE(FloorDiv(kN * 3, 2).is_unknown());
  EXPECT_TRUE((kN * kN * kN * kN).is_unknown());
  EXPECT_TRUE((Dim() * 0).is(0));
}

TEST(DimTest, SaturatesAndNeverDividesByZero) {
  EXPECT_TRUE((Dim(INT64_MAX) + 1).is(kSaturated));
  EXPECT_TRUE((Dim(1L << 40) * -(1L << 40)).is(-kSaturated));
  EXPECT_TRUE(FloorDiv(Dim(INT64_MIN), -1).is(kSaturated));
  EXPECT_TRUE(FloorDiv(Dim(4), 0).is_unknown());
}

TEST(DimTest, RoundsQuotientsOfEitherSign) {
  for (int a = -9; a <= 9; ++a) {
    for (const int b : {-4, -1, 1, 3}) {
      EXPECT_EQ(FloorDiv(Dim(a), b).value(), std::floor(1.0 * a / b));
      EXPECT_EQ(CeilDiv(Dim(a), b).value(), std::ceil(1.0 * a / b));
    }
  }
}

TEST(DimTest, ProvesADifferenceJustWhenNoExtentFits) {
  for (const int coefficient : {-3, -1, 1, 4}) {
    for (int constant = -12; constant <= 12; ++constant) {
      bool fits = false;
      for (int n = 0; n <= 12; ++n) fits = fits || coefficient * n == constant;
      EXPECT_EQ(ProvablyDiffer(kN * coefficient, constant), !fits)
          << coefficient << " " << constant;
    }
  }
  // These fit only where both are empty.
  EXPECT_TRUE(ProvablyDiffer(kN * 2, kN * 3));
  EXPECT_FALSE(ProvablyDiffer(kN * 2, Dim::Symbol(1) * 3));
  EXPECT_FALSE(ProvablyDiffer(Dim(), 3));
}

TEST(ShapeTest, JoinKeepsWhatBothShare) {
  EXPECT_EQ(Join({kN, 2, 3}, {kN, 2, 4}).ToString(), "[n0,2,?]");
  EXPECT_FALSE(Join({2}, {2, 1}).has_rank());
  EXPECT_EQ(Join(Shape::Scalar(), Shape::Scalar()), Shape::Scalar());
}

}  // namespace
}  // namespace assay
