"""Steps that only copy elements, some by shapes that the graph computes."""

from functools import partial

import numpy as np

from tests.generated.onnx import graph
from tests.generated.onnx.graph import derived, is_open

step = partial(graph.step, copies=True)


def row_axis(g, x):
    axis = g.between(1, x.rank - 1)
    return axis, x.shape[axis]


@step("Transpose", ranks=(3, 4), weight=2)
def transpose(g, name, x):
    order = (g.rng.permutation(x.rank - 1) + 1).tolist()
    g.add(name, [x], x.reshaped(*(x.shape[axis] for axis in order)), perm=[0, *order])


@step("Concat", weight=2)
def concatenate(g, name, x):
    axis, n = row_axis(g, x)
    g.add(name, [x, g.partner(x)], x.resized(axis, derived(2 * int(n), n)), axis=g.axis(x, axis))


@step("Split", weight=2)
def split(g, name, x):
    axis, n = row_axis(g, x)
    if not is_open(n) and n > 1:
        first = g.between(1, n - 1)
        parts = x.resized(axis, first), x.resized(axis, n - first)
        g.add(name, [x], *parts, since=13, moved={"split": [first, n - first]}, axis=axis)


@step("Slice", weight=2)
def cut(g, name, x):
    axis, n = row_axis(g, x)
    start = g.between(0, int(n) - 1)
    bounds = {"starts": [start], "ends": [2**63 - 1], "axes": [g.axis(x, axis)]}
    size = int(n) - start
    if g.opset >= 10 and g.chance():
        bounds["steps"], size = [2], -(-size // 2)
    g.add(name, [x], x.resized(axis, derived(size, n)), since=10, moved=bounds)


@step("Pad", weight=2)
def pad(g, name, x):
    n = x.shape[-1]
    before, after = (g.between(0, min(2, int(n) - 1)) for _ in range(2))
    amounts = [*[0] * (x.rank - 1), before, *[0] * (x.rank - 1), after]
    y = x.resized(x.rank - 1, derived(int(n) + before + after, n))
    mode = g.pick(["constant", "reflect", "edge"])
    g.add(name, [x], y, since=11, moved={"pads": amounts}, mode=mode)


@step("Gather", weight=2)
def gather(g, name, x):
    axis, n = row_axis(g, x)
    indices = g.rng.integers(-int(n) if g.opset >= 11 else 0, int(n), g.between(1, 5))
    g.add(name, [x, indices], x.resized(axis, len(indices)), axis=g.axis(x, axis))


@step("Tile")
def tile(g, name, x):
    axis, n = row_axis(g, x)
    repeats = [2 if i == axis else 1 for i in range(x.rank)]
    g.add(name, [x, repeats], x.resized(axis, derived(2 * int(n), n)))


@step("Flatten", ranks=(3, 4))
def flatten(g, name, x):
    g.add(name, [x], x.reshaped(derived(x.row_size, *x.shape[1:])))


@step("Unsqueeze", ranks=(2, 3), weight=2)
def unsqueeze(g, name, x):
    axis = g.between(1, x.rank)
    y = x.reshaped(*x.shape[1:axis], 1, *x.shape[axis:])
    g.add(name, [x], y, since=13, moved={"axes": [axis]})


@step("Squeeze", ranks=(3, 4), weight=3)
def squeeze(g, name, x):
    if 1 in x.shape[1:]:
        axis = x.shape.index(1, 1)
        y = x.reshaped(*x.shape[1:axis], *x.shape[axis + 1 :])
        g.add(name, [x], y, since=13, moved={"axes": [axis]})


@step("Reshape", ranks=(3, 4), weight=4)
def merge_last_axes(g, name, x):
    """The kept extents are copied by 0, or read from the shape as exporters do."""
    merged = derived(int(x.shape[-2]) * int(x.shape[-1]), *x.shape[-2:])
    last, kept = [-1 if is_open(merged) or g.chance() else merged], x.rank - 2
    shape = [0] * kept + last
    if g.chance():
        head = g.node("Gather", g.node("Shape", x), list(range(kept)))
        shape = g.node("Concat", head, last, axis=0)
    g.add(name, [x, shape], x.reshaped(*x.shape[1:kept], merged))


@step("Expand", "ConstantOfShape")
def add_to_filled(g, name, x):
    element = [np.float32([0])] if name == "Expand" else []
    g.add("Add", [g.node(name, *element, g.node("Shape", x)), x], x)
