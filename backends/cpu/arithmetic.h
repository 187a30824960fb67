#ifndef ASSAY_BACKENDS_CPU_ARITHMETIC_H_
#define ASSAY_BACKENDS_CPU_ARITHMETIC_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "backends/cpu/simd/copy_rows.h"
#include "backends/cpu/simd/sum_store.h"
#include "backends/cpu/weights.h"
#include "validator/ir/attributes/weighted_layer.h"

namespace assay::cpu {

// Where a tile's sums belong: `rows` runs of `width` elements of the output. A
// run is part of one pixel, or whole pixels.
struct OutputBlock {
  int64_t size() const { return rows * width; }

  int64_t image;
  int64_t first;
  int64_t rows;
  int64_t width;
  int64_t stride;
};

// The input's elements as staging takes them.
struct LayerInput {
  const std::byte* data;
  ByteEncoding encoding;
};

struct Sums {
  template <typename T>
  const T* as(int plane = 0) const {
    return reinterpret_cast<const T*>(data) + plane * plane_stride;
  }

  const std::byte* data;
  int64_t plane_stride;
};

// What float, quantized and hybrid layers do differently: how the input becomes
// the numbers that are multiplied, and how sums become the output.
//
// In each run, a layer calls Prepare(). For each block of the output, it then
// multiplies the Input() of each plane into StoreFor(), and calls Finish().
class Arithmetic {
 public:
  static constexpr int kMaxPlanes = 2;

  // What a layer needs to know to pack its weights and to plan.
  struct Traits {
    Word word;
    // What a staged input holds for a real 0 if it is not widened, as far as
    // that is known ahead. The sums must start from the bias less its share.
    int32_t input_offset = 0;
    // The input is split into this many, which have sums of their own.
    int planes = 1;
    // Microkernels can write the output themselves.
    bool is_direct = false;
    // Each image of a batch has its own encoding.
    bool varies_by_image = false;
  };

  explicit Arithmetic(Traits traits) : traits_(traits) {}
  virtual ~Arithmetic() = default;

  const Traits& traits() const { return traits_; }

  virtual size_t ScratchBytes(const Operands& /*operands*/) const { return 0; }
  virtual void Prepare(const KernelContext& /*context*/) const {}
  virtual LayerInput Input(const KernelContext& context, int64_t image,
                           int plane) const = 0;

  // The memory that a block of this size needs for `sums`.
  int64_t SumBytes(int64_t size) const {
    return traits_.is_direct ? 0 : traits_.planes * size * kWordBytes;
  }
  // In the output if is_direct, and otherwise dense in `sums`, plane after
  // plane.
  virtual SumStore StoreFor(const KernelContext& context,
                            const OutputBlock& block, std::byte* sums,
                            int plane) const;
  // Does nothing if is_direct. Reads up to kWraparound sums past the end.
  void Finish(const KernelContext& context, const OutputBlock& block,
              const std::byte* sums) const {
    if (!traits_.is_direct) Convert(context, block, {sums, block.size()});
  }
  // The same for sums that are part of a larger block's.
  virtual void Convert(const KernelContext& context, const OutputBlock& block,
                       Sums sums) const = 0;

 private:
  Traits traits_;
};

// Of the input or the weights of a kIntegerConv or kIntegerMatMul.
ByteEncoding EncodingByOperands(const Operands& operands, int input);
// Of such a node with constant float32 scales.
Requantization RequantizationByOperands(const NodeView& node, int64_t channels);

// Of a layer whose weights are constant or float.
absl::Status SupportsArithmetic(const NodeView& node);
// That of a kTransposeConv is never direct. `byte_word` is for 8-bit products.
std::unique_ptr<const Arithmetic> MakeArithmetic(const NodeView& node,
                                                 const Weights& weights,
                                                 Target target, Word byte_word);

// Those that first turn the input into bytes.
std::unique_ptr<const Arithmetic> MakeHybridArithmetic(const NodeView& node,
                                                       const Weights& weights,
                                                       Target target,
                                                       Word word);
std::unique_ptr<const Arithmetic> MakeInt16Arithmetic(const NodeView& node,
                                                      const Weights& weights);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_ARITHMETIC_H_
