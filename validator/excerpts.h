#ifndef ASSAY_VALIDATOR_EXCERPTS_H_
#define ASSAY_VALIDATOR_EXCERPTS_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "validator/validated_model.h"

namespace assay {

// Makes models of stretches of one subgraph, so that any backend can run any
// part of a model, with whatever transforms it likes. A cut is the position of
// the node that follows it.
class Excerpts {
 public:
  Excerpts(const ValidatedModel& model, int32_t subgraph);

  // All of the model. Like each excerpt, it draws the same random numbers in
  // every run.
  const std::shared_ptr<const ValidatedModel>& whole() const { return whole_; }
  const Subgraph& subgraph() const { return whole_->graph().subgraphs[index_]; }

  // Whether anything after `cut` needs the tensor.
  bool IsLiveAt(TensorId id, int32_t cut) const {
    return last_uses_[id] >= cut;
  }
  // What the nodes between two cuts compute for those after them.
  std::vector<TensorId> Results(int32_t begin, int32_t end) const;

  // A model whose main graph yields Results(), from tensors that are live at
  // `begin`. Tensors keep their ids. Earlier nodes that make weights or change
  // state are part of it too.
  std::shared_ptr<const ValidatedModel> Between(int32_t begin,
                                                int32_t end) const;

 private:
  // What an excerpt does about a node before its beginning.
  enum class Role : uint8_t {
    // Takes its results as inputs.
    kReplaced,
    // Runs it if it needs its results, which depend on no input.
    kRepeatedOnDemand,
    // Runs it, since it changes state.
    kRepeated,
  };

  void AssignRoles();
  void FindLastUses();
  std::vector<Node> NodesFor(int32_t begin, int32_t end) const;

  std::shared_ptr<const ValidatedModel> whole_;
  int32_t index_;
  // For each node.
  std::vector<Role> roles_;
  // For each tensor, the last cut that it crosses, or -1.
  std::vector<int32_t> last_uses_;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_EXCERPTS_H_
