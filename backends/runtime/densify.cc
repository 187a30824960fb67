#include "backends/runtime/densify.h"

#include <algorithm>

#include "validator/ir/elements.h"

namespace assay {
namespace {

class Scatter {
 public:
  Scatter(const Tensor& tensor, std::span<std::byte> dense)
      : tensor_(tensor), dense_(dense) {
    for (const Sparsity::Level& level : tensor.sparsity->levels) {
      strides_.push_back(
          level.step *
          Product(std::span(tensor.stated_extents).subspan(level.axis + 1)));
    }
  }

  // `node` counts the nodes at this depth of the tree, and `position` the dense
  // elements.
  void Descend(size_t depth, int64_t node, int64_t position) {
    if (depth == strides_.size()) return Store(node, position);
    const Sparsity::Level& level = tensor_.sparsity->levels[depth];
    if (level.compressed) {
      for (int64_t child = level.segments[node];
           child < level.segments[node + 1]; ++child) {
        Descend(depth + 1, child,
                position + level.indices[child] * strides_[depth]);
      }
      return;
    }
    for (int64_t i = 0; i < level.extent; ++i)
      Descend(depth + 1, node * level.extent + i,
              position + i * strides_[depth]);
  }

 private:
  void Store(int64_t from, int64_t to) {
    const int bits = BitWidth(tensor_.dtype);
    if (bits > 8 || (bits == 8 && tensor_.dtype != DataType::kBool)) {
      std::ranges::copy(tensor_.data.subspan(from * bits / 8, bits / 8),
                        &dense_[to * bits / 8]);
      return;
    }
    const int64_t value =
        LoadInteger(tensor_.dtype, tensor_.data.data(), from) &
        ((1 << bits) - 1);
    dense_[to * bits / 8] |= static_cast<std::byte>(value << (to * bits % 8));
  }

  const Tensor& tensor_;
  std::span<std::byte> dense_;
  Extents strides_;
};

}  // namespace

void Densify(const Tensor& tensor, std::span<std::byte> dense) {
  std::ranges::fill(dense, std::byte{0});
  if (!dense.empty()) Scatter(tensor, dense).Descend(0, 0, 0);
}

}  // namespace assay
