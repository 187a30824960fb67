#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "backends/cpu/families.h"
#include "backends/cpu/lines.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/searching.h"
#include "backends/reference/wide_values.h"
#include "validator/ir/attributes/indexing.h"

namespace assay::cpu {
namespace {

// Elements that are tested against the worst of the best at one go.
constexpr int64_t kBlock = 16;
// Each has room of its own for its contenders.
constexpr int64_t kMostTasks = 8;

// Holds an element's place in the order above its index. The lower is better.
using Rank = int64_t;

// A NaN is the largest, and both zeros are equal.
Rank RankOf(float value, int64_t index, bool smallest) {
  const auto magnitude = std::bit_cast<int32_t>(std::abs(value));
  const int32_t key =
      std::isnan(value) ? INT32_MAX : (value < 0 ? -magnitude : magnitude);
  return Rank{smallest ? key : ~key} << 32 | index;
}

int64_t IndexOf(Rank rank) { return rank & UINT32_MAX; }

// A float holds any T exactly.
template <typename T>
class TopKLayer {
 public:
  struct Plan {
    LineBlock lines;
    int64_t k;
    // For the contenders of one line.
    int64_t room;
    int64_t tasks;
  };

  TopKLayer(const NodeView& node, Target /*target*/)
      : attrs_(node.attrs<TopKAttributes>()) {}

  Plan MakePlan(const Operands& operands, int /*threads*/) const {
    const LineBlock lines = LinesAlong(operands.input(0).dims, attrs_.axis);
    const int64_t k = LinesAlong(operands.output().dims, attrs_.axis).length;
    return {lines, k, std::min(lines.length, 2 * k + kBlock),
            std::min(lines.outer * lines.inner, kMostTasks)};
  }

  size_t ScratchBytes(const Operands& operands) const {
    const Plan plan = MakePlan(operands, 1);
    return plan.tasks * plan.room * sizeof(Rank);
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    // A Rank has no room for the index.
    if (plan.lines.length > UINT32_MAX) return reference::RunTopK(context);
    const int64_t lines = plan.lines.outer * plan.lines.inner;
    const int threads = ThreadsFor(kElementWork * context.input(0).count(),
                                   context.threads().size());
    return ForEachTask(context, threads, plan.tasks, [&](int64_t task) {
      Rank* ranks = context.scratch().as<Rank>() + task * plan.room;
      for (int64_t line = lines * task / plan.tasks;
           line < lines * (task + 1) / plan.tasks; ++line)
        RunLine(plan, context, line, ranks);
    });
  }

 private:
  void RunLine(const Plan& plan, const Operands& operands, int64_t line,
               Rank* ranks) const {
    const auto [outer, length, stride] = plan.lines;
    const T* values = operands.input(0).as<const T>() +
                      line / stride * length * stride + line % stride;
    FindBest(plan, values, ranks);
    int64_t to = line / stride * plan.k * stride + line % stride;
    for (int64_t i = 0; i < plan.k; ++i, to += stride) {
      operands.output(0).as<T>()[to] = values[IndexOf(ranks[i]) * stride];
      reference::StoreInteger(operands.output(1), to, IndexOf(ranks[i]));
    }
  }

  // Collects contenders, and drops all but the best whenever room runs out.
  void FindBest(const Plan& plan, const T* values, Rank* ranks) const {
    const auto [outer, length, stride] = plan.lines;
    const float sign = attrs_.smallest ? -1 : 1;
    // What is no better loses. Nothing loses to a NaN, nor does one.
    float worst = std::numeric_limits<float>::quiet_NaN();
    const auto loses = [&](float value) { return sign * value <= worst; };
    int64_t count = 0;
    for (int64_t first = 0; first < length; first += kBlock) {
      const int64_t end = std::min(first + kBlock, length);
      if (stride == 1 && end - first == kBlock &&
          std::count_if(values + first, values + first + kBlock, loses) ==
              kBlock)
        continue;
      if (count + end - first > plan.room) {
        std::nth_element(ranks, ranks + plan.k - 1, ranks + count);
        count = plan.k;
        worst = sign * values[IndexOf(ranks[count - 1]) * stride];
      }
      for (int64_t i = first; i < end; ++i) {
        ranks[count] = RankOf(values[i * stride], i, attrs_.smallest);
        count += loses(values[i * stride]) ? 0 : 1;
      }
    }
    std::nth_element(ranks, ranks + plan.k - 1, ranks + count);
    std::sort(ranks, ranks + plan.k - 1);
  }

  TopKAttributes attrs_;
};

absl::Status SupportsTopK(const NodeView& node) {
  const DataType type = node.output().dtype;
  if (type == DataType::kFloat32 || kEightBitTypes.contains(type))
    return absl::OkStatus();
  return Decline("it takes only float32 and 8 bits");
}

std::unique_ptr<Kernel> CompileTopK(const NodeView& node, Target target) {
  const DataType type = node.output().dtype;
  if (type == DataType::kFloat32)
    return Compile<TopKLayer<float>>(node, target);
  return type == DataType::kInt8 ? Compile<TopKLayer<int8_t>>(node, target)
                                 : Compile<TopKLayer<uint8_t>>(node, target);
}

}  // namespace

const KernelEntry kTopKKernel = {OpKind::kTopK, SupportsTopK, CompileTopK};

}  // namespace assay::cpu
