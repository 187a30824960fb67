"""Results as Markdown tables and as an SVG chart."""

import html
import math
import statistics
from collections.abc import Iterable
from importlib.metadata import version

from scripts.benchmark.cases import Case
from scripts.benchmark.measure import Result
from scripts.benchmark.peers import PEERS


def _row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def _mean_speedup(results: Iterable[Result]) -> float:
    return statistics.geometric_mean(result.speedup for result in results)


def _groups(results: list[Result]) -> dict[tuple[str, int], list[Result]]:
    """By format and threads."""
    groups: dict[tuple[str, int], list[Result]] = {}
    for result in results:
        groups.setdefault((result.case.format, result.threads), []).append(result)
    return groups


def _title(kind: str, threads: int) -> str:
    peer = PEERS[kind]
    plural = "" if threads == 1 else "s"
    return f"Against {peer.name} {version(peer.package)}, on {threads} thread{plural}"


def speed_tables(results: list[Result], peak_gflops: float) -> str:
    lines = []
    for (kind, threads), group in _groups(results).items():
        times = "Assay (us)", f"{PEERS[kind].name} (us)"
        lines += [f"### {_title(kind, threads)}", ""]
        lines += [_row("Case", "Batch", *times, "Ratio", "Share of peak", "Largest difference")]
        lines += ["|---|---:|---:|---:|---:|---:|---|"]
        for result in group:
            share = 2 * result.macs / result.micros / 1000 / (threads * peak_gflops)
            times = f"{result.micros:,.0f}", f"{result.peer_micros:,.0f}"
            figures = f"{result.speedup:.2f}", f"{share:.0%}", result.difference
            lines.append(_row(f"`{result.case.name}`", result.batch, *times, *figures))
        lines += [_row("Geometric mean", "", "", "", f"{_mean_speedup(group):.2f}", "", ""), ""]
    return "\n".join(lines)


def memory_table(peaks: dict[Case, tuple[int, int]]) -> str:
    lines = ["### Peak memory", "", _row("Case", "Assay (MiB)", "The peer adds (MiB)")]
    lines += ["|---|---:|---:|"]
    lines += [_row(f"`{case}`", ours >> 20, theirs >> 20) for case, (ours, theirs) in peaks.items()]
    return "\n".join(lines)


# The chart's geometry, in pixels. Bars start at a ratio of 1, on a logarithmic scale.
WIDTH = 760
LINE = 16
LABELS_END = 250
LEVEL = 370
OCTAVE = 100
LOWEST_RATIO, HIGHEST_RATIO = 0.5, 10


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{html.escape(text)}</text>'


def _bar(y: int, label: str, ratio: float) -> list[str]:
    length = OCTAVE * math.log2(min(max(ratio, LOWEST_RATIO), HIGHEST_RATIO))
    colour = "#2a7ab0" if ratio >= 1 else "#c8553d"
    place = f'x="{LEVEL + min(length, 0):.0f}" y="{y - 10}"'
    return [
        _text(LABELS_END, y, label, 'text-anchor="end"'),
        f'<rect {place} width="{max(abs(length), 1):.0f}" height="12" fill="{colour}"/>',
        _text(LEVEL + max(length, 0) + 6, y, f"{ratio:.2f}"),
    ]


def chart(results: list[Result]) -> str:
    """Of the results on the fewest threads."""
    fewest = min(result.threads for result in results)
    y = 2 * LINE
    shapes = [_text(LINE, y, "The peer's time over Assay's, on a logarithmic scale")]
    for (kind, threads), group in _groups(results).items():
        if threads != fewest:
            continue
        y += 2 * LINE
        shapes.append(_text(LINE, y, _title(kind, threads), 'font-weight="bold"'))
        bars = [
            (result.case.name + f", batch {result.batch}" * (result.batch > 1), result.speedup)
            for result in sorted(group, key=lambda result: -result.speedup)
        ]
        for label, ratio in [*bars, ("Geometric mean", _mean_speedup(group))]:
            y += LINE
            shapes += _bar(y, label, ratio)
    frame = f'xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + LINE}"'
    background = '<rect width="100%" height="100%" fill="white"/>'
    font = 'font-family="sans-serif" font-size="12"'
    return "\n".join([f"<svg {frame} {font}>", background, *shapes, "</svg>", ""])
