#ifndef ASSAY_TESTS_SUPPORT_MODEL_TEXT_H_
#define ASSAY_TESTS_SUPPORT_MODEL_TEXT_H_

#include <string>

namespace assay::test {

// Writes a one-subgraph TFLite file from text with one statement on each line:
//
//   input x int8[-1,8,8,3] q(0.5,-1)
//   const w int8[2,3,3,3] q(0.01|0.02,0,0) = random
//   const b int32[2] q(0.005|0.01,0,0) = 7, -7
//   y int8 q(0.25,0) = CONV_2D(x, w, b) Conv2d{padding: 1, stride_w: 1,
//   stride_h: 1} output y
//
// q(scales, zero point, axis) has one zero point for all scales. An extent of
// -1 is open, a result's shape may be left out, and `_` is an absent operand.
// `random` is seeded: integers cover their type, or [-1000, 1000] from 32 bits
// up, and floats [-1, 1]. Options are a tag and a table of tflite.fbs. Aborts
// on a mistake in the text. A `variable` is declared as an input is, and so is
// an `intermediate`, which belongs to the next operator.
std::string TfliteFromText(const std::string& text);

}  // namespace assay::test

#endif  // ASSAY_TESTS_SUPPORT_MODEL_TEXT_H_
