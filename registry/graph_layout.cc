#include "registry/graph_layout.h"

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <set>

namespace assay {
namespace {

using Box = GraphLayout::Box;
using Edge = GraphLayout::Edge;

// In the order of execution, so edges lead to later boxes, and come sorted by
// where they end. A tensor that is read before it is written gets no edge.
void Connect(const v1::GraphOutline& graph, GraphLayout& layout) {
  std::map<int, int> writers;
  const auto add = [&](Box box, const auto& inputs, const auto& outputs) {
    const int index = static_cast<int>(layout.boxes.size());
    for (const int tensor : std::set<int>(inputs.begin(), inputs.end())) {
      if (!writers.contains(tensor)) continue;
      layout.edges.push_back({writers[tensor], index, tensor});
      box.row = std::max(box.row, layout.boxes[writers[tensor]].row + 1);
    }
    for (const int tensor : outputs) writers[tensor] = index;
    layout.boxes.push_back(box);
    layout.rows = std::max(layout.rows, box.row + 1);
  };
  const std::vector<int> none;
  for (const int tensor : graph.inputs())
    add({.tensor = tensor}, none, std::array{tensor});
  for (const auto& operation : graph.operators())
    add({&operation}, operation.inputs(), operation.outputs());
  for (const int tensor : graph.outputs())
    add({.tensor = tensor}, std::array{tensor}, none);
}

// What only prepares an operand, such as a weight, moves down to its reader.
void SinkSideBranches(GraphLayout& layout) {
  std::vector<int> first_reader(layout.boxes.size(), INT_MAX);
  std::vector<bool> follows_input(layout.boxes.size());
  for (const Edge& edge : layout.edges) {
    if (follows_input[edge.from] ||
        layout.boxes[edge.from].operation == nullptr)
      follows_input[edge.to] = true;
  }
  auto edge = layout.edges.rbegin();
  for (int index = static_cast<int>(layout.boxes.size()); index-- > 0;) {
    Box& box = layout.boxes[index];
    if (!follows_input[index] && first_reader[index] != INT_MAX)
      box.row = first_reader[index] - 1;
    for (; edge != layout.edges.rend() && edge->to == index; ++edge)
      first_reader[edge->from] = std::min(first_reader[edge->from], box.row);
  }
}

// Row by row, each box and each passing edge takes the free column that is
// nearest to where it comes from.
void AssignColumns(GraphLayout& layout) {
  std::vector<std::vector<int>> rows(layout.rows);
  std::vector<std::vector<Edge*>> arriving(layout.boxes.size());
  std::vector<std::vector<Edge*>> leaving(layout.boxes.size());
  for (int i = 0; i < std::ssize(layout.boxes); ++i)
    rows[layout.boxes[i].row].push_back(i);
  for (Edge& edge : layout.edges) {
    arriving[edge.to].push_back(&edge);
    leaving[edge.from].push_back(&edge);
  }
  // For each column, the first row in which it is free.
  std::vector<int> free_from;
  const auto take = [&](int wanted, int row, int end_row) {
    for (int distance = 0;; ++distance) {
      for (const int column : {wanted - distance, wanted + distance}) {
        if (column >= std::ssize(free_from)) free_from.resize(column + 1);
        if (column < 0 || free_from[column] > row) continue;
        free_from[column] = end_row;
        return column;
      }
    }
  };
  for (int row = 0; row < layout.rows; ++row) {
    for (const int index : rows[row]) {
      int wanted = arriving[index].empty() ? 0 : INT_MAX;
      for (const Edge* edge : arriving[index])
        wanted = std::min(wanted, layout.boxes[edge->from].column);
      layout.boxes[index].column = take(wanted, row, row + 1);
    }
    if (row == 0) continue;
    // All of a box's long edges share one column.
    for (const int index : rows[row - 1]) {
      int end_row = row;
      for (const Edge* edge : leaving[index])
        end_row = std::max(end_row, layout.boxes[edge->to].row);
      if (end_row == row) continue;
      const int column = take(layout.boxes[index].column, row, end_row);
      for (Edge* edge : leaving[index]) edge->column = column;
    }
  }
  for (int column = 0; column < std::ssize(free_from); ++column) {
    if (free_from[column] > 0) layout.columns = column + 1;
  }
}

}  // namespace

GraphLayout LayOut(const v1::GraphOutline& graph) {
  GraphLayout layout;
  Connect(graph, layout);
  SinkSideBranches(layout);
  AssignColumns(layout);
  return layout;
}

}  // namespace assay
