"""Makes a valid graph from a seed."""

# Importing them fills STEPS.
from tests.generated import arithmetic_steps, layer_steps, movement_steps  # noqa: F401
from tests.generated.graph import Graph
from tests.generated.steps import NUMBERS, STEPS


def generate(seed):
    g = Graph(seed)
    dtype = g.pick(NUMBERS)
    g.input(dtype, [g.between(2, 8) for _ in range(g.pick([1, 2, 3, 3, 3]))], g.quant(dtype))
    g.main.outputs += [y.index for y in STEPS.grow(g, g.between(4, 16))]
    return g
