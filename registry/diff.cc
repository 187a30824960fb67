#include "registry/diff.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "validator/report/render_report.h"

namespace assay {
namespace {

using Tensors = google::protobuf::RepeatedPtrField<v1::TensorInfo>;
using Kind = v1::Change::Kind;

std::string SymbolAt(const v1::TensorInfo& tensor, int axis) {
  return axis < tensor.symbols_size() ? tensor.symbols(axis) : "";
}

// Compares one way of calling the models: the main graph or a signature.
class CallComparison {
 public:
  // `rows_follow` is whether the new model is proved to keep the first extent.
  CallComparison(std::string signature, bool rows_follow, v1::ModelDiff& diff)
      : signature_(std::move(signature)),
        rows_follow_(rows_follow),
        diff_(diff) {}

  template <typename Call>
  void Run(const Call& old_call, const Call& new_call) {
    CompareLists(old_call.inputs(), new_call.inputs());
    is_input_ = false;
    CompareLists(old_call.outputs(), new_call.outputs());
  }

 private:
  void Add(Kind kind, bool is_breaking, const std::string& name,
           const std::string& what) {
    v1::Change& change = *diff_.add_changes();
    change.set_kind(kind);
    change.set_breaking(is_breaking);
    change.set_signature(signature_);
    is_input_ ? change.set_input(name) : change.set_output(name);
    change.set_message(absl::StrCat(
        is_input_ ? "input " : "output ", Quote(name),
        signature_.empty() ? "" : " of signature " + Quote(signature_), " ",
        what));
  }

  void CompareLists(const Tensors& before, const Tensors& after) {
    std::map<std::string, int> places;
    for (int i = 0; i < after.size(); ++i) places[after[i].name()] = i;
    for (int i = 0; i < before.size(); ++i) {
      const auto place = places.extract(before[i].name());
      if (!place) {
        Add(v1::Change::REMOVED, true, before[i].name(), "is gone");
        continue;
      }
      if (place.mapped() != i) {
        Add(v1::Change::MOVED, true, before[i].name(),
            absl::StrFormat("moved from position %d to %d", i, place.mapped()));
      }
      CompareTensors(before[i], after[place.mapped()]);
    }
    for (const auto& [name, place] : places)
      Add(v1::Change::ADDED, is_input_, name, "is new");
  }

  void CompareTensors(const v1::TensorInfo& before,
                      const v1::TensorInfo& after) {
    const auto add = [&](Kind kind, bool is_breaking, const std::string& was,
                         const std::string& is) {
      Add(kind, is_breaking, before.name(),
          absl::StrCat("was ", was, " and is ", is));
    };
    if (before.dtype() != after.dtype())
      add(v1::Change::TYPE, true, before.dtype(), after.dtype());
    const bool fits = is_input_ ? TakesOldInput(before, after)
                                : GivesOldOutput(before, after);
    if (!fits || ShapeText(before) != ShapeText(after))
      add(v1::Change::SHAPE, !fits, ShapeText(before), ShapeText(after));
    if (before.quantization().SerializeAsString() ==
        after.quantization().SerializeAsString())
      return;
    const auto text = [](const v1::TensorInfo& tensor) {
      return tensor.has_quantization()
                 ? "quantized with " + QuantizationText(tensor.quantization())
                 : "not quantized";
    };
    add(v1::Change::QUANTIZATION, true, text(before), text(after));
  }

  // What an old client sends on an axis: a number, a symbol, or anything.
  std::string OldExtent(const v1::TensorInfo& tensor, int axis) const {
    if (tensor.shape(axis) >= 0) return absl::StrCat(tensor.shape(axis));
    const std::string symbol = SymbolAt(tensor, axis);
    return symbol.empty() ? absl::StrCat("?", tensor.name(), axis)
                          : "=" + symbol;
  }

  // The name under which a new open extent is tied to others, or "".
  std::string NewSymbol(const v1::TensorInfo& tensor, int axis) const {
    return axis == 0 && rows_follow_ ? " rows" : SymbolAt(tensor, axis);
  }

  bool TakesOldInput(const v1::TensorInfo& before,
                     const v1::TensorInfo& after) {
    if (after.unknown_rank()) return true;
    if (before.unknown_rank() || before.shape_size() != after.shape_size())
      return false;
    for (int axis = 0; axis < after.shape_size(); ++axis) {
      if (after.shape(axis) >= 0) {
        if (after.shape(axis) != before.shape(axis)) return false;
      } else if (const std::string symbol = NewSymbol(after, axis);
                 !symbol.empty()) {
        // Extents that were free to differ must not have to agree now.
        const std::string sent = OldExtent(before, axis);
        const std::string& tied =
            extents_.try_emplace(symbol, sent).first->second;
        if (tied != sent && !(tied.starts_with('?') && sent.starts_with('?')))
          return false;
      }
    }
    return true;
  }

  bool GivesOldOutput(const v1::TensorInfo& before,
                      const v1::TensorInfo& after) const {
    if (before.unknown_rank()) return true;
    if (after.unknown_rank() || before.shape_size() != after.shape_size())
      return false;
    for (int axis = 0; axis < after.shape_size(); ++axis) {
      if (before.shape(axis) < 0 || before.shape(axis) == after.shape(axis))
        continue;
      const auto tied = extents_.find(NewSymbol(after, axis));
      if (after.shape(axis) >= 0 || tied == extents_.end() ||
          tied->second != OldExtent(before, axis))
        return false;
    }
    return true;
  }

  const std::string signature_;
  const bool rows_follow_;
  v1::ModelDiff& diff_;
  bool is_input_ = true;
  // For each of the new model's symbols, what an old client makes it.
  std::map<std::string, std::string> extents_;
};

v1::Change& AddChange(v1::ModelDiff& diff, Kind kind, bool is_breaking,
                      const std::string& message) {
  v1::Change& change = *diff.add_changes();
  change.set_kind(kind);
  change.set_breaking(is_breaking);
  change.set_message(message);
  return change;
}

void CompareSignatures(const v1::Report& before, const v1::Report& after,
                       v1::ModelDiff& diff) {
  const auto same_as_main = [&](const v1::Signature& signature) {
    return after.signatures_size() == 1 &&
           signature.inputs_size() == after.inputs_size();
  };
  std::map<std::string, const v1::Signature*> added;
  for (const v1::Signature& signature : after.signatures())
    added[signature.name()] = &signature;
  for (const v1::Signature& signature : before.signatures()) {
    if (const auto kept = added.extract(signature.name())) {
      CallComparison(
          signature.name(),
          after.batching().batchable() && same_as_main(*kept.mapped()), diff)
          .Run(signature, *kept.mapped());
    } else {
      AddChange(diff, v1::Change::REMOVED, true,
                absl::StrCat("signature ", Quote(signature.name()), " is gone"))
          .set_signature(signature.name());
    }
  }
  for (const auto& [name, signature] : added)
    AddChange(diff, v1::Change::ADDED, false,
              absl::StrCat("signature ", Quote(name), " is new"))
        .set_signature(name);
}

void CompareBehaviour(const v1::Report& before, const v1::Report& after,
                      v1::ModelDiff& diff) {
  const auto runs = [](const v1::Report& report) {
    return std::ranges::any_of(report.backends(),
                               &v1::BackendVerdict::runnable);
  };
  if (runs(before) && !runs(after)) {
    AddChange(diff, v1::Change::BEHAVIOUR, true,
              "it no longer runs on any backend: " +
                  absl::StrJoin(after.backends(0).reasons(), "; "));
  }
  if (before.stateful() != after.stateful()) {
    AddChange(diff, v1::Change::BEHAVIOUR, before.stateful(),
              absl::StrCat("it ", before.stateful() ? "no longer" : "now",
                           " carries state through a sequence"));
  }
}

}  // namespace

v1::ModelDiff Compare(const v1::Report& old_model,
                      const v1::Report& new_model) {
  v1::ModelDiff found;
  CallComparison("", new_model.batching().batchable(), found)
      .Run(old_model, new_model);
  CompareSignatures(old_model, new_model, found);
  CompareBehaviour(old_model, new_model, found);

  v1::ModelDiff diff;
  for (const bool is_breaking : {true, false}) {
    for (const v1::Change& change : found.changes()) {
      if (change.breaking() == is_breaking) *diff.add_changes() = change;
    }
  }
  diff.set_compatible(
      std::ranges::none_of(diff.changes(), &v1::Change::breaking));
  diff.set_old_size_bytes(old_model.size_bytes());
  diff.set_new_size_bytes(new_model.size_bytes());
  *diff.mutable_old_cost() = old_model.cost();
  *diff.mutable_new_cost() = new_model.cost();
  return diff;
}

std::string ListBreaks(const v1::ModelDiff& diff) {
  std::vector<std::string> messages;
  for (const v1::Change& change : diff.changes()) {
    if (change.breaking()) messages.push_back(change.message());
  }
  return absl::StrJoin(messages, "; ");
}

}  // namespace assay
