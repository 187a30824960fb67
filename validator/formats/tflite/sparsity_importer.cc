#include "validator/formats/tflite/sparsity_importer.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_join.h"
#include "base/saturating.h"
#include "validator/report/fault.h"

namespace assay::tflite {
namespace {

constexpr Rule kRule = Rule::kTfliteSparsity;

absl::StatusOr<std::vector<int32_t>> ReadIndexList(File& file,
                                                   fb::IndexList type,
                                                   const void* list,
                                                   int level) {
  if (list != nullptr) {
    switch (type) {
      case fb::IndexList::Int32List:
        return file.Copy<int32_t>(
            static_cast<const fb::Int32List*>(list)->values());
      case fb::IndexList::Uint16List:
        return file.Copy<int32_t>(
            static_cast<const fb::Uint16List*>(list)->values());
      case fb::IndexList::Uint8List:
        return file.Copy<int32_t>(
            static_cast<const fb::Uint8List*>(list)->values());
      default:
        break;
    }
  }
  return Fault(
      kRule,
      "sparse level %d is compressed, but lacks its segments or its indices",
      level);
}

// The tensor's own axes come first, in any order, and then those of a block.
absl::Status CheckOrder(const std::vector<int>& order, int rank, int block_rank,
                        uint32_t level_count) {
  if (block_rank > rank || std::ssize(order) != rank + block_rank ||
      level_count != order.size()) {
    return Fault(kRule,
                 "it has %d axes and %d block axes, but %d traversal entries "
                 "and %d sparse levels",
                 rank, block_rank, order.size(), level_count);
  }
  std::vector<int> axes(order.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (std::is_permutation(order.begin(), order.begin() + rank, axes.begin()) &&
      std::is_permutation(order.begin() + rank, order.end(),
                          axes.begin() + rank)) {
    return absl::OkStatus();
  }
  return Fault(kRule,
               "its traversal order [%s] must permute its %d axes, then its %d "
               "block axes",
               absl::StrJoin(order, ","), rank, block_rank);
}

// Sets the axis, the step and the extent of each level.
absl::StatusOr<std::vector<Sparsity::Level>> LayOutLevels(
    File& file, const fb::Sparsity& source, const Extents& extents) {
  ASSIGN_OR_RETURN(const std::vector<int> order,
                   file.Copy<int>(source.order()));
  ASSIGN_OR_RETURN(const std::vector<int> block_axes,
                   file.Copy<int>(source.block_axes()));
  const int rank = static_cast<int>(extents.size());
  RETURN_IF_ERROR(CheckOrder(order, rank, static_cast<int>(block_axes.size()),
                             SizeOf(source.levels())));

  std::vector<Sparsity::Level> levels(order.size());
  Extents blocks(rank, 0);
  for (size_t i = rank; i < levels.size(); ++i) {
    const int axis = block_axes[order[i] - rank];
    if (axis < 0 || axis >= rank || blocks[axis] != 0) {
      return Fault(kRule, "its block map [%s] must hold distinct axes below %d",
                   absl::StrJoin(block_axes, ","), rank);
    }
    blocks[axis] = source.levels()->Get(i)->size();
    if (blocks[axis] <= 0 || extents[axis] % blocks[axis] != 0) {
      return Fault(kRule,
                   "its blocks have size %d on axis %d, which must be above 0 "
                   "and divide %d",
                   blocks[axis], axis, extents[axis]);
    }
    levels[i] = {.axis = axis, .extent = blocks[axis]};
  }
  for (int i = 0; i < rank; ++i) {
    const int64_t step = std::max<int64_t>(blocks[order[i]], 1);
    levels[i] = {
        .axis = order[i], .step = step, .extent = extents[order[i]] / step};
  }
  return levels;
}

absl::Status CheckCompressedLevel(const Sparsity::Level& level, int index,
                                  int64_t parents) {
  if (std::ssize(level.segments) - 1 != parents) {
    return Fault(kRule,
                 "sparse level %d has %d segment bounds, but needs one more "
                 "than its %d parents",
                 index, level.segments.size(), parents);
  }
  if (level.segments.front() != 0 || !std::ranges::is_sorted(level.segments) ||
      level.segments.back() != std::ssize(level.indices)) {
    return Fault(kRule,
                 "the segment bounds of sparse level %d must ascend from 0 to "
                 "%d, its number of indices",
                 index, level.indices.size());
  }
  for (const int32_t position : level.indices) {
    if (position < 0 || position >= level.extent) {
      return Fault(kRule, "sparse level %d has index %d, outside [0, %d)",
                   index, position, level.extent);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Sparsity> ImportSparsity(File& file, const fb::Sparsity& source,
                                        const Extents& extents) {
  Sparsity sparsity = {.stored_count = 1};
  ASSIGN_OR_RETURN(sparsity.levels, LayOutLevels(file, source, extents));
  for (int i = 0; i < std::ssize(sparsity.levels); ++i) {
    const fb::SparseLevel& stored = *source.levels()->Get(i);
    Sparsity::Level& level = sparsity.levels[i];
    if (stored.format() != 0 && stored.format() != 1) {
      return Fault(kRule,
                   "sparse level %d has format %d, but must be dense (0) or "
                   "compressed (1)",
                   i, stored.format());
    }
    level.compressed = stored.format() == 1;
    if (level.compressed) {
      ASSIGN_OR_RETURN(
          level.segments,
          ReadIndexList(file, stored.segments_type(), stored.segments(), i));
      ASSIGN_OR_RETURN(level.indices, ReadIndexList(file, stored.indices_type(),
                                                    stored.indices(), i));
      RETURN_IF_ERROR(CheckCompressedLevel(level, i, sparsity.stored_count));
      sparsity.stored_count = std::ssize(level.indices);
    } else if (stored.size() == level.extent) {
      sparsity.stored_count =
          SaturatingMul(sparsity.stored_count, level.extent);
    } else {
      return Fault(kRule,
                   "sparse level %d is dense with size %d, but its axis has %d "
                   "positions",
                   i, stored.size(), level.extent);
    }
  }
  return sparsity;
}

}  // namespace assay::tflite
