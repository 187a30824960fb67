#ifndef ASSAY_REGISTRY_GRAPH_LAYOUT_H_
#define ASSAY_REGISTRY_GRAPH_LAYOUT_H_

#include <vector>

#include "assay/v1/report.pb.h"

namespace assay {

// A graph on a grid, flowing from the top down.
struct GraphLayout {
  struct Box {
    // Null for one of the graph's inputs or outputs, which is `tensor`.
    const v1::GraphOutline::Operator* operation = nullptr;
    int tensor = -1;
    int row = 0;
    int column = 0;
  };
  struct Edge {
    // Positions in `boxes`, and in the outline's tensors.
    int from;
    int to;
    int tensor;
    // The column in which it passes the rows between its ends.
    int column = 0;
  };

  std::vector<Box> boxes;
  std::vector<Edge> edges;
  int rows = 0;
  int columns = 0;
};

// Points into `graph`, which is not trusted. No edge crosses a box.
GraphLayout LayOut(const v1::GraphOutline& graph);

}  // namespace assay

#endif  // ASSAY_REGISTRY_GRAPH_LAYOUT_H_
