"""The list of ways to grow a graph by one operator, or by a few that belong together."""

from collections.abc import Callable
from dataclasses import dataclass

FLOAT = ("float32",)
QUANTIZED = ("int8", "uint8")
NUMBERS = FLOAT + QUANTIZED
LARGEST_ROW = 2000


@dataclass
class Step:
    name: str
    grow: Callable
    dtypes: tuple
    ranks: tuple
    # It turns a rounding error in its input into a large one.
    sharp: bool
    # It only copies or chooses elements.
    copies: bool

    def takes(self, x):
        tolerant = self.copies or (x.quant is None and not self.sharp)
        return x.dtype in self.dtypes and x.rank in self.ranks and (x.exact or tolerant)


class Steps(list):
    """Those of one format."""

    def step(self, *names, dtypes=NUMBERS, ranks=(2, 3, 4), sharp=False, copies=False, weight=1):
        """Lists `grow(graph, name, value)` `weight` times for each name. It may add nothing."""

        def register(grow):
            self.extend(Step(name, grow, dtypes, ranks, sharp, copies) for name in names * weight)
            return grow

        return register

    def grow(self, g, size):
        """Adds at least `size` operators, and returns the values that become outputs."""
        while len(g.names) < size:
            # Going back to a value that was read already starts a branch.
            x = g.pick(g.unread() if g.chance(0.7) else g.values)
            steps = [step for step in self if step.takes(x)]
            if steps and x.row_size <= LARGEST_ROW:
                step = g.pick(steps)
                step.grow(g, step.name, x)
        unread = g.unread()
        return [y for y in g.values if y in unread or g.chance(0.1)]


STEPS = Steps()
step = STEPS.step
