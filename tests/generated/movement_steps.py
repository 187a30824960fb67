"""Steps that only move elements. None of them touches the batch axis."""

from functools import partial

import numpy as np

from tests.generated.graph import Value
from tests.generated.steps import step
from tests.support.tflite_builder import options, type_code

movement = partial(step, copies=True)


def some_axis(g, x):
    return g.between(1, x.rank - 1)


def some_divisor(g, number):
    return g.pick([n for n in range(1, number + 1) if number % n == 0])


@movement("RESHAPE")
def reshape(g, name, x):
    row = [x.row_size]
    for _ in range(g.between(0, 2)):
        divisor = some_divisor(g, row[0])
        row = [row[0] // divisor, divisor, *row[1:]]
    y = x.reshaped(*row)
    g.add(name, [x, list(y.shape)], y)


@movement("SHAPE")
def flatten_by_computed_shape(g, name, x):
    shape = g.add(
        name, [x], Value("int32", (x.rank,)), table=options("Shape", outType=type_code("int32"))
    )
    batch = g.add("SLICE", [shape, [0], [1]], Value("int32", (1,)))
    target = g.add(
        "CONCATENATION", [batch, [x.row_size]], Value("int32", (2,)), table=options("Concatenation")
    )
    g.add("RESHAPE", [x, target], x.reshaped(x.row_size))


@movement("EXPAND_DIMS", ranks=(2, 3))
def expand(g, name, x):
    axis = g.between(1, x.rank)
    g.add(name, [x, np.int32(axis)], x.reshaped(*x.shape[1:axis], 1, *x.shape[axis:]))


@movement("SQUEEZE", ranks=(3, 4))
def squeeze(g, name, x):
    if 1 in x.shape[1:]:
        axis = x.shape.index(1, 1)
        y = x.reshaped(*x.shape[1:axis], *x.shape[axis + 1 :])
        g.add(name, [x], y, table=options("Squeeze", squeezeDims=[axis]))


@movement("TRANSPOSE", ranks=(3, 4))
def transpose(g, name, x):
    order = g.rng.permutation(range(1, x.rank)).tolist()
    g.add(name, [x, [0, *order]], x.reshaped(*[x.shape[axis] for axis in order]))


@movement("CONCATENATION")
def concatenate(g, name, x):
    axis = some_axis(g, x)
    operands = [x, g.partner(x, same_quant=True)]
    table = options("Concatenation", axis=axis - g.pick([0, x.rank]))
    g.add(name, operands, x.resized(axis, 2 * x.shape[axis]), table=table)


@movement("PACK", ranks=(2, 3))
def pack(g, name, x):
    axis = g.between(1, x.rank)
    y = x.reshaped(*x.shape[1:axis], 2, *x.shape[axis:])
    table = options("Pack", valuesCount=2, axis=axis)
    g.add(name, [x, g.partner(x, same_quant=True)], y, table=table)


@movement("UNPACK", ranks=(3, 4))
def unpack(g, name, x):
    axis = some_axis(g, x)
    if (count := x.shape[axis]) <= 4:
        y = x.reshaped(*x.shape[1:axis], *x.shape[axis + 1 :])
        g.add(name, [x], *[y] * count, table=options("Unpack", num=count, axis=axis))


@movement("SPLIT")
def split(g, name, x):
    axis = some_axis(g, x)
    if (count := some_divisor(g, x.shape[axis])) <= 4:
        y = x.resized(axis, x.shape[axis] // count)
        g.add(name, [np.int32(axis), x], *[y] * count, table=options("Split", numSplits=count))


@movement("SLICE")
def take_box(g, name, x):
    begin = [g.between(0, extent - 1) for extent in x.shape[1:]]
    size = [g.between(1, extent - start) for extent, start in zip(x.shape[1:], begin, strict=True)]
    g.add(name, [x, [0, *begin], [-1, *size]], x.reshaped(*size))


@movement("STRIDED_SLICE")
def take_strides(g, name, x):
    slices = [
        slice(g.between(-n, n - 1), n + g.between(0, 2), g.between(1, 3)) for n in x.shape[1:]
    ]
    row = [len(range(n)[taken]) for n, taken in zip(x.shape[1:], slices, strict=True)]
    lists = [[1] + [getattr(s, field) for s in slices] for field in ("start", "stop", "step")]
    g.add(
        name, [x, *lists], x.reshaped(*row), table=options("StridedSlice", beginMask=1, endMask=1)
    )


@movement("PAD", "MIRROR_PAD")
def pad(g, name, x):
    amounts = [[g.between(0, min(2, extent - 1)) for _ in range(2)] for extent in x.shape[1:]]
    row = [extent + sum(pair) for extent, pair in zip(x.shape[1:], amounts, strict=True)]
    table = options("MirrorPad", mode=g.between(0, 1)) if name == "MIRROR_PAD" else None
    g.add(name, [x, [[0, 0], *amounts]], x.reshaped(*row), table=table)


@movement("TILE")
def tile(g, name, x):
    axis = some_axis(g, x)
    multiples = [2 if i == axis else 1 for i in range(x.rank)]
    g.add(name, [x, multiples], x.resized(axis, 2 * x.shape[axis]))


@movement("REVERSE_V2")
def reverse(g, name, x):
    g.add(name, [x, [some_axis(g, x)]], x)


@movement("GATHER")
def gather(g, name, x):
    axis = some_axis(g, x)
    indices = g.rng.integers(0, x.shape[axis], g.between(1, 5)).tolist()
    g.add(name, [x, indices], x.resized(axis, len(indices)), table=options("Gather", axis=axis))


@movement("SPACE_TO_DEPTH", ranks=(4,), weight=3)
def space_to_depth(g, name, x):
    _, height, width, depth = x.shape
    if height % 2 == width % 2 == 0:
        y = x.reshaped(height // 2, width // 2, depth * 4)
        g.add(name, [x], y, table=options("SpaceToDepth", blockSize=2))


@movement("DEPTH_TO_SPACE", ranks=(4,), weight=3)
def depth_to_space(g, name, x):
    _, height, width, depth = x.shape
    if depth % 4 == 0:
        y = x.reshaped(height * 2, width * 2, depth // 4)
        g.add(name, [x], y, table=options("DepthToSpace", blockSize=2))
