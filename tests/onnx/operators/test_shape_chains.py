"""The arithmetic on shapes that exporters write resolves at upload, in the model's symbols."""

import numpy as np
import pytest
from onnx import numpy_helper

from tests.onnx.operators.movement_cases import END
from tests.support import assay_cli
from tests.support.onnx_builder import Graph
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.oracle import random_array
from tests.support.rule_cases import refuses_request, triggers

ZERO = numpy_helper.from_array(np.zeros(1, np.int64))


class Export(Graph):
    """Has one input `x` [b, s, 24]. An operand that is not a name is an int64 constant."""

    def __init__(self):
        super().__init__()
        self.x = self.input(np.float32, ["b", "s", 24])
        self.shape = self.node("Shape", self.x)

    def op(self, op_type, *operands, **attributes):
        names = [
            each if isinstance(each, str) else self.constant(each, np.int64) for each in operands
        ]
        return self.node(op_type, *names, **attributes)

    def extent(self, axis):
        return self.op("Gather", self.shape, axis)

    def vector(self, *elements):
        return self.op("Concat", *(self.op("Unsqueeze", each, [0]) for each in elements), axis=0)

    def view(self, *extents):
        """Of `x`, after its own b and s."""
        return self.op("Reshape", self.x, self.vector(self.extent(0), self.extent(-2), *extents))

    def giving(self, name):
        self.output(name)
        return self.model(17)


def rows(g):
    return g.op("Reshape", g.x, g.vector(g.op("Mul", g.extent(0), g.extent(1)), -1))


def sliced_shape(g):
    extents = g.op("Concat", g.op("Slice", g.shape, [0], [-1]), [2, -1], axis=0)
    return g.op("Reshape", g.x, extents)


def expanded_positions(g):
    return g.op("Expand", g.op("Range", 0, g.extent(1), 1), g.vector(g.extent(0), 1))


def position_table(g):
    table = g.constant(np.arange(512, dtype=np.float32).reshape(1, 512, 1))
    return g.op("Add", g.x, g.op("Slice", table, [0], g.vector(g.extent(1)), [1]))


def torch_padding(g):
    given = g.op("Concat", [1, 2], g.op("ConstantOfShape", [4], value=ZERO), axis=0)
    pairs = g.op("Slice", g.op("Reshape", given, [-1, 2]), [-1], [-END], [0], [-1])
    return g.op("Pad", g.x, g.op("Reshape", g.op("Transpose", pairs), [-1]))


def split_shape(g):
    batch, _, width = g.op("Split", g.shape, outputs=3)
    return g.op("ConstantOfShape", g.op("Tile", g.op("Concat", batch, width, axis=0), [2]))


def one_lost_extent(g):
    lost = g.op("Sub", g.op("Add", g.extent(1), 1), 1)
    return g.op("Reshape", g.x, g.vector(g.extent(0), lost, 24))


CHAINS = {
    "heads": (lambda g: g.view(-1, 8), "b,s,3,8"),
    "copied extents": (lambda g: g.op("Reshape", g.x, [0, 0, 4, -1]), "b,s,4,6"),
    "rows": (rows, "b*s,24"),
    "flattened": (lambda g: g.op("Flatten", g.x), "b,24*s"),
    "size": (lambda g: g.op("Range", 0, g.op("Size", g.x), 2), "12*b*s"),
    "sliced shape": (sliced_shape, "b,s,2,12"),
    "slice to the end": (lambda g: g.op("Slice", g.x, [0, 4], [END, END], [1, 2]), "b,s,20"),
    "flip": (lambda g: g.op("Slice", g.x, [-1], [-END], [1], [-1]), "b,s,24"),
    "expanded positions": (expanded_positions, "b,s"),
    "position table": (position_table, "b,s,24"),
    "torch padding": (torch_padding, "b,s,27"),
    "split shape": (split_shape, "b,24,b,24"),
    "one lost extent": (one_lost_extent, "b,s,24"),
    "some sizes fit": (lambda g: g.op("Reshape", g.x, [-1, 5]), ",5"),
}


def batch(*extents):
    return [random_array(np.random.default_rng(0), np.float32, (*extents, 24))]


@pytest.mark.parametrize("name", CHAINS)
def test_resolves(name):
    chain, want = CHAINS[name]
    graph = Export()
    model = graph.giving(chain(graph))
    [output] = assay_cli.validate(model)["outputs"]
    symbols = output.get("symbols") or [""] * len(output["shape"])
    got = [
        symbol if int(n) < 0 else str(n) for n, symbol in zip(output["shape"], symbols, strict=True)
    ]
    assert ",".join(got) == want
    assert_matches_ort(model, batch(2, 5))


@pytest.mark.parametrize("extents", [(3, 7), (-1, 5), (-1, 48)])
@triggers("op/reshape", says="do not fit")
def test_wrong_count_beside_symbols(extents):
    graph = Export()
    return graph.giving(graph.view(*extents))


def test_empty_request_copies_extents():
    graph = Export()
    swapped = graph.vector(graph.extent(1), graph.extent(0), 24)
    transposed = graph.op("Transpose", graph.x, perm=[1, 0, 2])
    assert_matches_ort(graph.giving(graph.op("Reshape", transposed, swapped)), batch(2, 0))


@refuses_request("op/reshape", says="shape [2,0]")
def test_empty_request_that_belies_a_known_extent():
    graph = Export()
    return graph.giving(rows(graph)), batch(2, 0)
