#include <algorithm>
#include <array>
#include <functional>
#include <utility>
#include <vector>

#include "backends/cpu/families.h"
#include "backends/cpu/operand_values.h"
#include "backends/cpu/strided_copy.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/moves.h"
#include "base/saturating.h"
#include "validator/ir/elements.h"

namespace assay::cpu {
namespace {

constexpr std::pair<OpKind, reference::Moves*> kMoves[] = {
    {OpKind::kTranspose, reference::MoveTranspose},
    {OpKind::kReverse, reference::MoveReverse},
    {OpKind::kTile, reference::MoveTile},
    {OpKind::kBroadcastTo, reference::MoveBroadcastTo},
    {OpKind::kDilate, reference::MoveDilate},
    {OpKind::kSpaceToBatch, reference::MoveBatchBlocks},
    {OpKind::kBatchToSpace, reference::MoveBatchBlocks},
    {OpKind::kSpaceToDepth, reference::MoveDepthBlocks},
    {OpKind::kDepthToSpace, reference::MoveDepthBlocks},
    {OpKind::kConcat, reference::MoveJoin},
    {OpKind::kStack, reference::MoveJoin},
    {OpKind::kSplit, reference::MoveSplit},
    {OpKind::kUnstack, reference::MoveUnstack},
    {OpKind::kSlice, reference::MoveSlice},
    {OpKind::kStridedSlice, reference::MoveStridedSlice},
    {OpKind::kUpdateSlice, reference::MoveUpdateSlice},
    {OpKind::kAxisSlice, reference::MoveAxisSlice},
    {OpKind::kPad, reference::MovePad},
    {OpKind::kFill, reference::MoveFill},
};

// -1 if `view` is not among them.
int IndexOf(const TensorView& view, std::span<const TensorView> views) {
  const std::less<> less;
  if (less(&view, views.data()) || !less(&view, views.data() + views.size()))
    return -1;
  return static_cast<int>(&view - views.data());
}

// Works out an operator's copies once, and from then on only makes them.
class MovementLayer {
 public:
  struct Move {
    StridedCopy copy;
    int output;
    // The source is that input, or else that output, or else the element.
    int from_input;
    int from_output;
    std::array<std::byte, sizeof(std::string_view)> element = {};
  };
  struct Plan {
    OperandValues values;
    std::vector<Move> moves;
  };

  MovementLayer(const NodeView& node, Target target)
      : target_(target),
        moves_(std::ranges::find(kMoves, node.kind(),
                                 &std::pair<OpKind, reference::Moves*>::first)
                   ->second) {}

  absl::StatusOr<Plan> MakePlan(KernelContext& context) const {
    Plan plan;
    std::vector<bool> is_source(context.input_count());
    const int64_t element_bytes = ByteSize(context.output().dtype, 1);
    const auto record = [&](const TensorView& from, const Region& source,
                            const TensorView& to, const Region& target) {
      const int input = IndexOf(from, context.inputs());
      if (input >= 0) is_source[input] = true;
      if (Product(source.extents) == 0) return;
      Move& move = plan.moves.emplace_back(
          StridedCopy(target_, element_bytes, source, target),
          IndexOf(to, context.outputs()), input,
          IndexOf(from, context.outputs()));
      if (input < 0 && move.from_output < 0)
        std::copy_n(from.data, element_bytes, move.element.begin());
    };
    RETURN_IF_ERROR(moves_(context, reference::Mover(record)));
    // A file pays for an operand with its size, but not for a block's
    // positions.
    if (std::ssize(plan.moves) >
        context.input_count() + context.output_count() + kFreeMoves)
      RETURN_IF_ERROR(context.Charge(plan.moves.capacity() * sizeof(Move)));
    for (int i = 1; i < context.input_count(); ++i) {
      if (!is_source[i]) plan.values.Remember(context, i);
    }
    return plan;
  }

  static absl::Status Run(const Plan& plan, KernelContext& context) {
    for (const Move& move : plan.moves) {
      const std::byte* from =
          move.from_input >= 0    ? context.input(move.from_input).data
          : move.from_output >= 0 ? context.output(move.from_output).data
                                  : move.element.data();
      RETURN_IF_ERROR(
          move.copy.Run(context, from, context.output(move.output).data));
    }
    return absl::OkStatus();
  }

 private:
  static constexpr int kFreeMoves = 16;

  Target target_;
  reference::Moves* moves_;
};

// Each position in a block is a copy of its own, which the plan holds.
bool HasSmallBlocks(const Tensor& blocks) {
  constexpr int64_t kMostPositions = 4096;
  if (!blocks.is_constant() || blocks.data.empty()) return false;
  int64_t positions = 1;
  for (int64_t i = 0; ByteSize(blocks.dtype, i) < std::ssize(blocks.data); ++i)
    positions = SaturatingMul(positions,
                              LoadInteger(blocks.dtype, blocks.data.data(), i));
  return positions <= kMostPositions;
}

absl::Status SupportsMovement(const NodeView& node) {
  if (node.output_count() == 0 || BitWidth(node.output().dtype) < 8)
    return Decline("it takes no type of under 8 bits");
  for (int i = 0; node.kind() == OpKind::kConcat && i < node.input_count();
       ++i) {
    if (reference::NeedsRescaling(node.input(i), node.output()))
      return Decline("it does not rescale its parts");
  }
  if ((node.kind() == OpKind::kSpaceToBatch ||
       node.kind() == OpKind::kBatchToSpace) &&
      !HasSmallBlocks(node.input(1)))
    return Decline("it takes only small constant blocks");
  return absl::OkStatus();
}

constexpr auto kKernels = [] {
  std::array<KernelEntry, std::size(kMoves)> kernels = {};
  for (size_t i = 0; i < kernels.size(); ++i)
    kernels[i] = {kMoves[i].first, SupportsMovement,
                  Compile<Replanned<MovementLayer>>};
  return kernels;
}();

}  // namespace

std::span<const KernelEntry> MovementKernels() { return kKernels; }

}  // namespace assay::cpu
