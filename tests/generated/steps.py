"""The list of ways to grow a graph by one operator, or by a few that belong together."""

from collections.abc import Callable
from dataclasses import dataclass

FLOAT = ("float32",)
QUANTIZED = ("int8", "uint8")
NUMBERS = FLOAT + QUANTIZED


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


STEPS = []


def step(*names, dtypes=NUMBERS, ranks=(2, 3, 4), sharp=False, copies=False, weight=1):
    """Lists `grow(graph, name, value)` `weight` times for each name. It may add nothing."""

    def register(grow):
        STEPS.extend(Step(name, grow, dtypes, ranks, sharp, copies) for name in names * weight)
        return grow

    return register
