#include "backends/cpu/tiled_product.h"

namespace assay::cpu {
namespace {

// The heights of all microkernels divide this.
constexpr int64_t kWholeMicrotiles = 24;

Tiling ContiguousTiles(const Window& window, int64_t pixels, int threads) {
  if (window.output_images() % threads == 0) threads = 1;
  if (window.x.output <= pixels && window.y.output >= threads) {
    return {window,
            EqualPart(window.y.output, pixels / window.x.output, threads),
            window.x.output};
  }
  const int64_t columns = EqualPart(window.x.output, pixels,
                                    window.y.output < threads ? threads : 1);
  return {window, 1,
          columns > 3 * kWholeMicrotiles ? RoundUp(columns, kWholeMicrotiles)
                                         : columns};
}

}  // namespace

TiledProduct::TiledProduct(const Window& window, const PackedFilter& filter,
                           DataType input_type, int64_t pixels, int threads)
    : tiling(LimitStaging(window, ContiguousTiles(window, pixels, threads),
                          filter.form())),
      staging(window, tiling.rows(), tiling.columns(), filter.form()) {
  // Unsigned bytes are what a quad holds, but its last word must not overhang.
  if (filter.word() == Word::kFloat ||
      (filter.word() == Word::kQuad && input_type == DataType::kUint8 &&
       filter.has_whole_words())) {
    staging.AvoidCopy();
  }
  rows = staging.PixelOffsets();
  runs = filter.Runs(staging);
}

}  // namespace assay::cpu
