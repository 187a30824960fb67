#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kReduceWindow, Severity::kError,
     "The initial value is one element of the input's type. There is a window "
     "size, a stride and a dilation of at least 1 for each axis, and padding "
     "crops no axis below 0. Elements are combined by one addition, "
     "multiplication, minimum, maximum, logical AND or logical OR.",
     "The windows are undefined, or the runtime has no kernel for the "
     "reduction.",
     "Give each list an element for each axis of the input, and reduce with "
     "one supported operator."},
    {Rule::kEmbedding, Severity::kError,
     "Ids are an int32 list of rows of a table of rank 2 or more. The output "
     "has the table's type, or is float for a symmetrically quantized table. A "
     "sparse lookup has a float32 table, and a weight and a position within "
     "the dense shape for each id.",
     "The lookup reads outside the table, or its bytes are taken for another "
     "type.",
     "Check that the table has a row for every id of the vocabulary, and that "
     "the output's type suits the table."},
    {Rule::kHashtable, Severity::kError,
     "A table maps int64 to string or string to int64, is named by one "
     "resource handle, and is filled with as many values as keys. "
     "HASHTABLE_LOOKUP takes int32 queries, ascending int32 keys and a row of "
     "values for each key.",
     "The runtime refuses the table, or a search misses keys that are there.",
     "Use one key type and one value type throughout, and give one value for "
     "each key; sort the keys of HASHTABLE_LOOKUP."},
    {Rule::kLshProjection, Severity::kError,
     "The seeds are float32 [functions,bits] with 1 to 32 bits, the input has "
     "at least one item, and the optional weights are float32, one for each "
     "item. The output is int32, and the projection is sparse or dense.",
     "A signature does not fit its output element, or weights are read past "
     "their end.",
     "Use fewer bits for each hash function, and give one weight for each "
     "item."},
    {Rule::kSkipGram, Severity::kError,
     "The input holds a string and the output is of strings. The n-gram size "
     "is at least 1 and the skip size at least 0.",
     "The runtime reads outside its buffers, or produces nothing.",
     "Pass one sentence, and set ngram_size and max_skip_size."},
    {Rule::kFft, Severity::kError,
     "In TFLite, the input is float32 of rank 2 or more, the lengths are two "
     "int32 powers of two, and the output is complex64. In ONNX, a signal's "
     "last axis has 1 or 2 parts and is not the one transformed, and a "
     "one-sided inverse takes 2. Lengths and steps are scalars of at least 1. "
     "An STFT frame is as long as its window, and no longer than the signal.",
     "The runtime refuses the transform, or reads past the signal or the "
     "window.",
     "In TFLite, round each length up to a power of two. In ONNX, end the "
     "signal with an axis for its real and imaginary parts, and pad it to at "
     "least one frame."},
    {Rule::kComplex, Severity::kError,
     "The input is complex64 with a float32 output, or complex128 with a "
     "float64 output.",
     "The runtime refuses the operator.",
     "Apply the operator to a complex tensor, and declare the output with the "
     "same precision."},
    {Rule::kRandom, Severity::kError,
     "In TFLite, uniform and normal numbers are float32, in a shape that an "
     "int32 list gives, and MULTINOMIAL takes float32 logits and an int32 "
     "scalar count, and gives int32 or int64. Logits are [batch,classes], with "
     "at least one class. A bit generator has a uint64 state of 2 elements, or "
     "3 for Philox, and gives 32- or 64-bit integers. No extent is negative. A "
     "distribution's parameters are finite, its bounds in order, and its scale "
     "at least 0.",
     "The runtime refuses the operator, or there is no such distribution.",
     "Draw in a supported type and cast the result, and check the shape and "
     "the distribution's parameters."},
    {Rule::kDropout, Severity::kError,
     "The ratio and the training mode are scalars, and the ratio is in [0, 1).",
     "What is kept is divided by 1 minus the ratio. ONNX Runtime refuses any "
     "other ratio, even outside training.",
     "Export the model in evaluation mode, or give the share of elements to "
     "drop as a scalar under 1."},
    {Rule::kSpectrumWeights, Severity::kError,
     "A window's size is a scalar of at least 1. MelWeightMatrix takes "
     "scalars: at least 1 band, a DFT length and a sample rate of at least 1, "
     "and a lower and an upper edge that are in order and within the one-sided "
     "spectrum.",
     "The weights are empty, or a band lies outside the spectrum.",
     "Give positive sizes, and keep the edges between 0 and half the sample "
     "rate."},
    {Rule::kText, Severity::kError,
     "TfIdfVectorizer takes [length] or [rows,length] tokens of its pool's "
     "type. ngram_counts divides the pool into whole, distinct n-grams up to "
     "max_gram_length, and each has an index of at least 0, and a weight if "
     "any has. StringNormalizer takes [n] or [1,n] strings.",
     "The runtime refuses the operator, or reads past the end of the pool or "
     "its lists.",
     "Export the vectorizer again, so that its pool, counts, indices and "
     "weights come from one vocabulary."},
};

}  // namespace

std::span<const RuleInfo> SpecializedRules() { return kRules; }

}  // namespace assay
