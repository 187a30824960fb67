"""Makes a valid graph from a seed."""

# Importing them fills STEPS.
from tests.generated import arithmetic_steps, layer_steps, movement_steps  # noqa: F401
from tests.generated.graph import Graph
from tests.generated.steps import NUMBERS, STEPS

LARGEST_ROW = 2000


def generate(seed):
    g = Graph(seed)
    dtype = g.pick(NUMBERS)
    g.input(dtype, [g.between(2, 8) for _ in range(g.pick([1, 2, 3, 3, 3]))], g.quant(dtype))
    size = g.between(4, 16)
    while len(g.names) < size:
        # Going back to a value that was read already starts a branch.
        x = g.pick(g.unread() if g.chance(0.7) else g.values)
        steps = [step for step in STEPS if step.takes(x)]
        if steps and x.row_size <= LARGEST_ROW:
            step = g.pick(steps)
            step.grow(g, step.name, x)
    unread = g.unread()
    g.main.outputs += [y.index for y in g.values if y in unread or g.chance(0.1)]
    return g
