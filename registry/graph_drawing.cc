#include "registry/graph_drawing.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "registry/graph_layout.h"

namespace assay {
namespace {

using Box = GraphLayout::Box;

constexpr int kBoxWidth = 168;
constexpr int kBoxHeight = 38;
constexpr int kColumnWidth = kBoxWidth + 16;
constexpr int kRowHeight = kBoxHeight + 26;
constexpr int kMargin = 12;

int Middle(int column) {
  return kMargin + column * kColumnWidth + kBoxWidth / 2;
}
int Top(int row) { return kMargin + row * kRowHeight; }

std::string Label(const std::string& text) {
  constexpr size_t kLongest = 24;
  const std::string line = Escape(text);
  if (line.size() <= kLongest) return HtmlText(line);
  size_t end = kLongest - 1;
  while (end > 0 && (line[end] & 0xC0) == 0x80) --end;
  return HtmlText(line.substr(0, end)) + "…";
}

const v1::GraphOutline::Tensor& TensorAt(const v1::GraphOutline& graph,
                                         int position) {
  return position >= 0 && position < graph.tensors_size()
             ? graph.tensors(position)
             : v1::GraphOutline::Tensor::default_instance();
}

std::string Describe(const v1::GraphOutline::Tensor& tensor) {
  return absl::StrCat(Quote(tensor.name()), " ", tensor.type(),
                      tensor.constant() ? " constant" : "");
}

bool ReadsConstant(const v1::GraphOutline& graph,
                   const v1::GraphOutline::Operator& operation,
                   const std::string& name) {
  return std::ranges::any_of(operation.inputs(), [&](int input) {
    return TensorAt(graph, input).constant() &&
           TensorAt(graph, input).name() == name;
  });
}

std::string DrawEdge(const GraphLayout& layout, const GraphLayout::Edge& edge) {
  const Box& from = layout.boxes[edge.from];
  const Box& to = layout.boxes[edge.to];
  const auto bend = [](int from_column, int row, int to_column) {
    const int halfway = Top(row) - (kRowHeight - kBoxHeight) / 2;
    return absl::StrFormat("C%d %d %d %d %d %d", Middle(from_column), halfway,
                           Middle(to_column), halfway, Middle(to_column),
                           Top(row));
  };
  std::string path = absl::StrFormat("M%d %d", Middle(from.column),
                                     Top(from.row) + kBoxHeight);
  if (to.row == from.row + 1)
    return path + bend(from.column, to.row, to.column);
  return absl::StrCat(path, bend(from.column, from.row + 1, edge.column), "V",
                      Top(to.row - 1) + kBoxHeight,
                      bend(edge.column, to.row, to.column));
}

std::string DrawBox(const Box& box, const std::string& attributes,
                    const std::string& heading, const std::string& detail,
                    const std::string& tooltip) {
  return absl::StrFormat(
      R"svg(<g %s transform="translate(%d %d)"><title>%s</title>)svg"
      R"(<rect x="%d" width="%d" height="%d" rx="%d"/><text y="16">%s</text><text y="31" class="detail">%s</text></g>)",
      attributes, Middle(box.column), Top(box.row), HtmlText(tooltip),
      -kBoxWidth / 2, kBoxWidth, kBoxHeight,
      box.operation == nullptr ? kBoxHeight / 2 : 4, Label(heading),
      Label(detail));
}

std::string DrawOperator(const v1::GraphOutline& graph, const Box& box,
                         const std::string& attributes,
                         const std::string& findings) {
  const v1::GraphOutline::Operator& operation = *box.operation;
  const std::string heading =
      absl::StrCat(operation.index(), " ", operation.type());
  std::string tooltip =
      Escape(heading) +
      (operation.name().empty() ? "" : " " + Quote(operation.name()));
  for (const int input : operation.inputs())
    absl::StrAppend(&tooltip, "\nin ", Describe(TensorAt(graph, input)));
  for (const int output : operation.outputs())
    absl::StrAppend(&tooltip, "\nout ", Describe(TensorAt(graph, output)));
  const auto& result =
      TensorAt(graph, operation.outputs().empty() ? -1 : operation.outputs(0));
  return DrawBox(box, attributes, heading,
                 result.type().empty() ? result.name() : result.type(),
                 tooltip + findings);
}

}  // namespace

std::string HtmlText(std::string_view text) {
  return absl::StrReplaceAll(ToUtf8(text), {{"&", "&amp;"},
                                            {"<", "&lt;"},
                                            {">", "&gt;"},
                                            {"\"", "&quot;"},
                                            {"'", "&#39;"}});
}

std::string AnchorOf(const std::string& prefix, int subgraph,
                     int operator_index) {
  return absl::StrCat(prefix, "operator-", subgraph, "-", operator_index);
}

std::string DrawGraph(const v1::Report& report, const v1::GraphOutline& graph,
                      const std::string& prefix) {
  std::map<int, std::vector<int>> findings;
  for (int i = 0; i < report.findings_size(); ++i) {
    const v1::Location& place = report.findings(i).location();
    if (place.subgraph() != graph.subgraph()) continue;
    if (place.has_operator_()) {
      findings[place.operator_()].push_back(i);
    } else if (!place.tensor_name().empty()) {
      // A constant has no box, so its readers are marked.
      for (const auto& operation : graph.operators()) {
        if (ReadsConstant(graph, operation, place.tensor_name()))
          findings[operation.index()].push_back(i);
      }
    }
  }
  const GraphLayout layout = LayOut(graph);
  std::string svg = absl::StrFormat(R"(<svg width="%d" height="%d"><path d=")",
                                    2 * kMargin + layout.columns * kColumnWidth,
                                    Top(layout.rows));
  for (const GraphLayout::Edge& edge : layout.edges)
    svg += DrawEdge(layout, edge);
  svg += "\"/>\n";
  for (const Box& box : layout.boxes) {
    if (box.operation == nullptr) {
      const v1::GraphOutline::Tensor& tensor = TensorAt(graph, box.tensor);
      svg += DrawBox(box, R"(class="port")", tensor.name(), tensor.type(),
                     Describe(tensor));
      continue;
    }
    const std::string id = absl::StrFormat(
        R"(id="%s")",
        AnchorOf(prefix, graph.subgraph(), box.operation->index()));
    const std::vector<int>& own = findings[box.operation->index()];
    if (own.empty()) {
      svg += DrawOperator(graph, box, id, "") + "\n";
      continue;
    }
    std::string messages;
    v1::Severity worst = v1::WARNING;
    for (const int i : own) {
      absl::StrAppend(&messages, "\n\n", report.findings(i).message());
      if (worst == v1::WARNING) worst = report.findings(i).severity();
    }
    absl::StrAppendFormat(
        &svg, "<a href=\"#%sfinding-%d\">%s</a>\n", prefix, own[0],
        DrawOperator(
            graph, box,
            absl::StrCat(id, " class=\"", v1::Severity_Name(worst), "\""),
            messages));
  }
  return svg + "</svg>";
}

}  // namespace assay
