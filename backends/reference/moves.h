#ifndef ASSAY_BACKENDS_REFERENCE_MOVES_H_
#define ASSAY_BACKENDS_REFERENCE_MOVES_H_

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "backends/kernel.h"
#include "backends/reference/copy.h"
#include "validator/ir/region.h"

namespace assay::reference {

// Operators that only move elements, each as a series of copies between
// regions. The reference makes each copy at once, and a tuned backend may keep
// the series for later runs.
class Mover {
 public:
  // As CopyRegion(). `to` is one of the node's outputs. `from` is one of its
  // operands, or else a single element that lasts only for the call.
  using Copier =
      absl::FunctionRef<void(const TensorView& from, const Region& source,
                             const TensorView& to, const Region& target)>;

  // With a `run`, a long series of copies ends once that is cancelled.
  explicit Mover(Copier copier, KernelContext* run = nullptr)
      : copy(copier), run_(run) {}

  absl::Status CheckRunning() const {
    return run_ == nullptr ? absl::OkStatus() : run_->CheckRunning();
  }

  // As the functions of copy.h.
  void Extract(const TensorView& from, const Region& source,
               const TensorView& to) const {
    copy(from, source, to, Region::Whole(source.extents));
  }
  void Insert(const TensorView& from, const TensorView& to,
              const Region& target) const {
    copy(from, Region::Whole(target.extents), to, target);
  }
  void Fill(const TensorView& scalar, const TensorView& to,
            const Region& target) const {
    copy(scalar, {0, target.extents, Extents(target.rank())}, to, target);
  }
  void FillWithZeroPoint(const TensorView& to, const Region& target) const {
    std::string_view element;
    const TensorView scalar = {.dtype = to.dtype,
                               .quantization = to.quantization,
                               .data = reinterpret_cast<std::byte*>(&element)};
    reference::FillWithZeroPoint(scalar);
    Fill(scalar, to, target);
  }

  Copier copy;

 private:
  KernelContext* run_;
};

// Each depends on shapes, and on the values of the inputs after the first that
// it does not copy from.
using Moves = absl::Status(const Operands& operands, Mover mover);
Moves MoveTranspose, MoveReverse, MoveTile, MoveBroadcastTo, MoveDilate,
    MoveBatchBlocks, MoveDepthBlocks;
Moves MoveJoin, MoveSplit, MoveUnstack, MoveSlice, MoveStridedSlice,
    MoveUpdateSlice;
Moves MoveAxisSlice, MovePad, MoveFill;

// Of kPad: the amounts before and after each axis in turn.
Dims PadAmounts(const Operands& operands);

// Whether a part of a kConcat needs more than MoveJoin() does.
bool NeedsRescaling(const Tensor& part, const Tensor& output);

// For a table: {OpKind::kTile, RunMoves<MoveTile>}.
template <Moves* kMoves>
absl::Status RunMoves(KernelContext& context) {
  return kMoves(context, Mover(CopyRegion, &context));
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_MOVES_H_
