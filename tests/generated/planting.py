"""Plants one fault in a generated graph, and says what Assay should report."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np

from tests.generated.generator import generate
from tests.generated.graph import Graph


@dataclass
class Site:
    """One operator of a graph."""

    graph: Graph
    position: int

    def __post_init__(self):
        self.model = self.graph.model.table
        self.main = self.graph.main
        self.name = self.graph.names[self.position]
        self.operator = self.main.operators[self.position]
        self.options = self.operator.builtinOptions
        self.inputs = [self.main.tensors[index] for index in self.operator.inputs]
        self.output = self.main.tensors[self.operator.outputs[0]]

    def integers(self, slot):
        """The elements of an int32 constant. Changing them changes the model."""
        buffer = self.model.buffers[self.inputs[slot].buffer]
        buffer.data = buffer.data.copy()
        return buffer.data.view(np.int32)

    def replace_input(self, slot, values, quant=None):
        self.operator.inputs[slot] = self.main.constant(values, quant=quant)

    def at(self, tensor):
        return {"subgraph": 0, "tensor": self.main.tensors.index(tensor)}


@dataclass
class Fault:
    # `plant(site)` returns the finding's location, or None for the site's operator.
    plant: Callable
    # An id, or a function from the operator's name to one.
    rule: str | Callable
    names: tuple
    when: Callable


class Faults(dict):
    """Those of one format, by name."""

    def __init__(self, generate, make_site):
        self.generate, self.make_site = generate, make_site

    def fault(self, rule, *names, when=lambda site: True):
        """Lists a fault for any operator that has one of `names`, if given, and passes `when`."""

        def register(plant):
            self[plant.__name__] = Fault(plant, rule, names, when)
            return plant

        return register

    def planted(self, name):
        """Yields (seed, graph, rule, location) for each graph that can take the fault."""
        kind = self[name]
        for seed in count(list(self).index(name) * 1000):
            graph = self.generate(seed)
            sites = (self.make_site(graph, position) for position in range(len(graph.names)))
            fitting = [
                s for s in sites if (not kind.names or s.name in kind.names) and kind.when(s)
            ]
            if fitting:
                site = graph.pick(fitting)
                rule = kind.rule if isinstance(kind.rule, str) else kind.rule(site.name)
                location = kind.plant(site)
                if location is None:
                    location = {"subgraph": 0, "operator": site.position}
                yield seed, graph, rule, location


FAULTS = Faults(generate, Site)
fault = FAULTS.fault
