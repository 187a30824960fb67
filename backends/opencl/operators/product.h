#ifndef ASSAY_BACKENDS_OPENCL_OPERATORS_PRODUCT_H_
#define ASSAY_BACKENDS_OPENCL_OPERATORS_PRODUCT_H_

// The launches of a product of an input by weights, which is what convolutions,
// matrix products, attention and recurrent cells come down to.

#include <array>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "backends/opencl/kernels/layer_parameters.h"
#include "backends/opencl/operators/operator.h"
#include "validator/ir/attributes/elementwise.h"

namespace assay::opencl {

// An extent, a position or a step as a kernel takes it.
constexpr unsigned Narrow(int64_t value) {
  return static_cast<unsigned>(value);
}

inline constexpr LayerFunction kNoFunction = {.min = -INFINITY,
                                              .max = INFINITY};
// Nothing for a function that kernels/layer_function.cl lacks.
std::optional<LayerFunction> ToLayerFunction(const UnaryAttributes& function);

// As PlaceInput(), if the node has that input.
absl::Status PlaceOptional(const NodeView& node, int input, Device& device,
                           Place& place);
// For floats or int32, as long as a kernel can index them.
absl::StatusOr<Scratch> ReserveSums(Plan& plan,
                                    std::initializer_list<int64_t> extents);

// Of one dense input [rows, depth] by weights [columns, depth], into [rows,
// columns], as floats. Any bias and scale is one for each channel.
ProductParameters MatrixProduct(int64_t rows, int64_t columns, int64_t depth);

// As `Tensors` in kernels/product.cl. Each starts out absent.
struct ProductTensors {
  Place input;
  Place weights;
  Place input_zeros;
  Place weight_zeros;
  Place bias;
  Place scales;
  Place residual;
  Place output;
};

class ProductKernels {
 public:
  enum class Elements : uint8_t { kFloats, kHalfWeights, kBytes };

  static absl::StatusOr<ProductKernels> Build(Device& device, Elements elements,
                                              const Tiling& tiling);
  static absl::StatusOr<ProductKernels> Build(Device& device,
                                              Elements elements) {
    return Build(device, elements, device.tiling());
  }

  // Picks the kernel for the product's shape, and sets the last three fields of
  // `p`.
  absl::Status AddTo(Plan& plan, ProductParameters p,
                     const ProductTensors& tensors) const;

 private:
  Tiling::Use UseFor(const ProductParameters& p) const;
  absl::Status AddTiles(Plan& plan, ProductParameters p,
                        const ProductTensors& tensors) const;

  Tiling tiling_ = {};
  std::array<cl_program, Tiling::kUseCount> tile_programs_ = {};
  cl_program vector_program_ = nullptr;
};

// Quantizes the float input of a hybrid product in each run.
class RowQuantizer {
 public:
  static absl::StatusOr<RowQuantizer> Build(Device& device, bool asymmetric);

  // Puts the quantized input, as `rows` of `length`, in place of the real one.
  absl::Status AddTo(Plan& plan, int64_t rows, int64_t length,
                     ProductTensors& tensors) const;
  // Tells a product of such an input by int8 weights how to read them.
  static void Describe(int64_t length, ProductParameters& p);

 private:
  RowQuantizer(cl_program program, bool asymmetric)
      : program_(program), asymmetric_(asymmetric) {}

  cl_program program_;
  bool asymmetric_;
};

inline constexpr unsigned kSignBit = 0x80;

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_OPERATORS_PRODUCT_H_
