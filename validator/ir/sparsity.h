#ifndef ASSAY_VALIDATOR_IR_SPARSITY_H_
#define ASSAY_VALIDATOR_IR_SPARSITY_H_

#include <cstdint>
#include <vector>

namespace assay {

// A constant stored as a tree with one level for each axis, whose leaves are
// the stored elements in order. Every other element is 0.
struct Sparsity {
  struct Level {
    // The axis of the dense tensor that this level moves along, and how far one
    // index moves: more than 1 on the outer level of an axis cut into blocks.
    int axis = 0;
    int64_t step = 1;
    // A level that is not compressed has children 0 to extent - 1 under each
    // parent. Otherwise parent p has indices[segments[p]] to just before
    // indices[segments[p + 1]].
    int64_t extent = 0;
    bool compressed = false;
    std::vector<int32_t> segments;
    std::vector<int32_t> indices;
  };

  std::vector<Level> levels;
  int64_t stored_count = 0;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_SPARSITY_H_
