#include "backends/opencl/operators/teams.h"

#include <algorithm>
#include <bit>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/box.h"
#include "backends/opencl/operators/elements.h"

namespace assay::opencl {
namespace {

// A member with fewer elements would spend its time at barriers.
constexpr unsigned kLeastPerMember = 2;
// Neighbours that read this many floats use all of a 32-byte sector.
constexpr unsigned kLeastSideBySide = 8;
// Enough to keep a large GPU busy.
constexpr unsigned kEnoughItems = 1U << 17;

// Neighbouring work-items read neighbouring elements: of one line if its own
// are neighbours, and otherwise of neighbouring lines.
void SizeTeams(Teams& teams, unsigned group_size) {
  const bool contiguous = teams.elements.strides.along[0] == 1;
  unsigned size = std::min(teams.length / kLeastPerMember, group_size);
  if (!contiguous) {
    size = std::min({size, kEnoughItems / teams.count,
                     group_size / std::min(teams.count, kLeastSideBySide)});
  }
  teams.size = std::bit_floor(std::max(size, 1U));
  teams.gap = contiguous ? 1 : group_size / teams.size;
}

}  // namespace

Teams TeamsOver(const Extents& dims, const std::vector<bool>& spanned,
                int group_size) {
  Region lines = Region::Whole(dims);
  Region elements = lines;
  for (int axis = 0; axis < lines.rank(); ++axis)
    (spanned[axis] ? lines : elements).extents[axis] = 1;
  Teams teams = {.lines = WalkOf(lines),
                 .elements = WalkOf(elements),
                 .count = static_cast<unsigned>(Product(lines.extents)),
                 .length = static_cast<unsigned>(Product(elements.extents))};
  SizeTeams(teams, group_size);
  return teams;
}

Teams TeamsAlong(const Extents& dims, reference::Lines lines, int group_size) {
  return TeamsOver(
      {Product(dims) / lines.length / lines.stride, lines.length, lines.stride},
      {false, true, false}, group_size);
}

Groups GroupsOf(const Teams& teams, int group_size) {
  return {DivideRoundingUp(teams.count, group_size / teams.size)};
}

absl::StatusOr<Planner> CompileLines(
    const NodeView& node, const char* kernel, int inputs, Device& device,
    NormParameters (*describe)(const Operands&, int group_size)) {
  ASSIGN_OR_RETURN(cl_program program,
                   ProgramFor(node, source::kReduction, device));
  ASSIGN_OR_RETURN(auto tensors, PlaceInputs(node, inputs, device));
  tensors.emplace_back(Output{0});
  return [=](const Operands& operands, Plan& plan) {
    const NormParameters p = describe(operands, plan.group_size());
    return plan.Add({program, kernel}, GroupsOf(p.teams, plan.group_size()), p,
                    tensors);
  };
}

}  // namespace assay::opencl
