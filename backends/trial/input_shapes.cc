#include "backends/trial/input_shapes.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace assay {
namespace {

// Of images and sentences, then of sound, then what little is left.
constexpr int64_t kSizes[] = {64,   16,   128,   224, 256, 320, 512,
                              1024, 4096, 16000, 4,   2,   1};
// No guess makes an input larger, since the reference has to run it.
constexpr int64_t kMostElements = int64_t{1} << 22;

struct Guess {
  int64_t size = 1;
  // A decoder's mask spans its cache and its tokens, so one size fits both
  // only if the cache, which is its float input, is empty.
  bool empty_floats = false;
  // What looks like a batch may be time.
  int64_t batch = 1;
};

std::string AxisName(const Port& port, size_t axis) {
  return axis < port.axis_names.size() ? port.axis_names[axis] : "";
}

bool IsBatch(const Port& port, const Shape& shape, int axis) {
  const std::string name = AxisName(port, axis);
  return Mentions(name, {"batch"}) ||
         (axis == 0 && shape.rank() > 1 &&
          !Mentions(name, {"seq", "time", "len", "frame", "height"}));
}

class ShapeGuesser {
 public:
  ShapeGuesser(const Graph& graph, const EntryPoint& entry,
               std::span<const TensorData* const> supplied)
      : ports_(entry.inputs),
        tensors_(graph.subgraphs[entry.subgraph].tensors),
        supplied_(supplied) {
    for (size_t i = 0; i < supplied.size(); ++i) {
      for (size_t axis = 0; supplied[i] && axis < supplied[i]->dims.size();
           ++axis) {
        named_.emplace(AxisName(ports_[i], axis), supplied[i]->dims[axis]);
      }
    }
    for (const Port& port : ports_) {
      const Shape& shape = tensors_[port.tensor].shape;
      for (int axis = 0; axis < shape.rank(); ++axis) {
        if (IsBatch(port, shape, axis)) batches_.insert(AxisName(port, axis));
      }
    }
    named_.erase("");
    batches_.erase("");
  }

  InputShapes Shapes(const Guess& guess) const {
    InputShapes shapes;
    for (size_t i = 0; i < ports_.size(); ++i) {
      const bool given = i < supplied_.size() && supplied_[i] != nullptr;
      shapes.push_back(given ? supplied_[i]->dims : ShapeOf(ports_[i], guess));
    }
    return shapes;
  }

  bool TakesIndices() const {
    return std::ranges::any_of(ports_, [&](const Port& port) {
      return kIndexTypes.contains(tensors_[port.tensor].dtype) &&
             !tensors_[port.tensor].shape.is_static();
    });
  }

 private:
  Extents ShapeOf(const Port& port, const Guess& guess) const {
    const Tensor& tensor = tensors_[port.tensor];
    if (!tensor.shape.has_rank()) return tensor.stated_extents;
    Extents extents;
    for (int axis = 0; axis < tensor.shape.rank(); ++axis)
      extents.push_back(ExtentOf(port, axis, guess));
    return extents;
  }

  int64_t ExtentOf(const Port& port, int axis, const Guess& guess) const {
    const Tensor& tensor = tensors_[port.tensor];
    if (tensor.shape[axis].is_constant()) return tensor.shape[axis].value();
    if (const auto found = named_.find(AxisName(port, axis));
        found != named_.end()) {
      return std::max<int64_t>(found->second, 0);
    }
    // Converters state 1 where they have no example.
    if (axis < std::ssize(tensor.stated_extents) &&
        tensor.stated_extents[axis] > 1) {
      return tensor.stated_extents[axis];
    }
    if (IsBatch(port, tensor.shape, axis) ||
        batches_.contains(AxisName(port, axis)))
      return guess.batch;
    return guess.empty_floats && kFloatTypes.contains(tensor.dtype)
               ? 0
               : guess.size;
  }

  std::span<const Port> ports_;
  std::span<const Tensor> tensors_;
  std::span<const TensorData* const> supplied_;
  // The supplied extents.
  std::map<std::string, int64_t> named_;
  std::set<std::string> batches_;
};

bool GrowsTooLarge(const InputShapes& shapes, const InputShapes& least) {
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (Product(shapes[i]) > std::max(kMostElements, Product(least[i])))
      return true;
  }
  return false;
}

}  // namespace

InputShapes StatedShapes(const Graph& graph, const EntryPoint& entry) {
  return ShapeGuesser(graph, entry, {})
      .Shapes({.size = graph.format == kOnnxFormat ? kSizes[0] : 1});
}

std::vector<InputShapes> LikelyShapes(
    const Graph& graph, const EntryPoint& entry,
    std::span<const TensorData* const> supplied) {
  const ShapeGuesser guesser(graph, entry, supplied);
  const InputShapes least = guesser.Shapes({});
  std::vector<InputShapes> likely;
  const auto add = [&](const Guess& guess) {
    InputShapes shapes = guesser.Shapes(guess);
    if (!GrowsTooLarge(shapes, least) &&
        std::ranges::count(likely, shapes) == 0)
      likely.push_back(std::move(shapes));
  };
  for (const int64_t size : kSizes) {
    add({.size = size});
    if (guesser.TakesIndices()) add({.size = size, .empty_floats = true});
  }
  for (const int64_t size : kSizes) add({.size = size, .batch = size});
  return likely;
}

bool Mentions(std::string_view name, std::initializer_list<const char*> words) {
  const std::string lower = absl::AsciiStrToLower(std::string(name));
  return std::ranges::any_of(
      words, [&](const char* word) { return absl::StrContains(lower, word); });
}

}  // namespace assay
