"""Makes a valid ONNX graph from a seed."""

# Importing them fills STEPS.
from tests.generated.onnx import (  # noqa: F401
    arithmetic_steps,
    flow_steps,
    layer_steps,
    movement_steps,
)
from tests.generated.onnx.graph import STEPS, Graph


def generate(seed):
    g = Graph(seed)
    batch, length, depth = g.extent(1, 3, "batch"), g.extent(2, 8, "length"), g.between(2, 8)
    image = [batch, depth, length, g.between(2, 8)]
    g.input(g.pick([[batch, depth], [batch, length, depth], [batch, depth, length], image, image]))
    for y in STEPS.grow(g, g.between(4, 20)):
        g.output(y)
    return g
