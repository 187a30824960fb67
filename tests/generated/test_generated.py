"""Holds Assay against graphs that it had no part in making.

ASSAY_SEEDS sets how many valid graphs are run. A tenth as many take each kind of fault.
"""

import os
from itertools import islice

import numpy as np
import pytest

# Importing them fills FAULTS.
from tests.generated import operator_faults, structure_faults  # noqa: F401
from tests.generated.generator import generate
from tests.generated.planting import FAULTS, planted
from tests.generated.steps import STEPS
from tests.support import assay_cli
from tests.support.oracle import litert_run
from tests.support.rule_cases import expect_finding

SEEDS = range(int(os.environ.get("ASSAY_SEEDS", "150")))


@pytest.fixture(scope="module")
def graphs():
    return [generate(seed) for seed in SEEDS]


def test_every_step_is_taken(graphs):
    assert {name for graph in graphs for name in graph.names} >= {step.name for step in STEPS}


def test_valid_graphs_have_no_finding(graphs):
    """Every result declares the generator's own shape, so another would draw a warning."""
    reports = assay_cli.validate_all([graph.model for graph in graphs])
    found = {
        seed: r["findings"] for seed, r in zip(SEEDS, reports, strict=True) if r.get("findings")
    }
    assert not found


def assert_agrees(got, want, value):
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    if value.exact:
        np.testing.assert_array_equal(got, want)
    else:
        # Inputs are of the order of 1, and so is what a small result has cancelled.
        limit = 1 if value.quant else 1e-4 * max(1, np.abs(want).max())
        np.testing.assert_allclose(got.astype(float), want.astype(float), rtol=0, atol=limit)


@pytest.mark.parametrize("seed", SEEDS)
def test_valid_graph_runs_as_in_litert(graphs, seed):
    graph = graphs[seed]
    model = graph.model.build()
    wanted = litert_run(model, graph.arrays)
    values = [value for value in graph.values if value.index in graph.main.outputs]
    for backend in ("reference", "cpu"):
        results = assay_cli.run(model, graph.arrays, backend=backend)
        for got, want, value in zip(results, wanted, values, strict=True):
            assert_agrees(got, want, value)


@pytest.mark.parametrize("name", FAULTS)
def test_one_fault_gives_one_error(name):
    cases = list(islice(planted(name), max(len(SEEDS) // 10, 1)))
    reports = assay_cli.validate_all([model for _, model, _, _ in cases])
    for (seed, _, rule, location), report in zip(cases, reports, strict=True):
        print("seed", seed)
        expect_finding(report, rule, **location)
