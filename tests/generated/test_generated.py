"""Holds Assay against TFLite graphs that it had no part in making."""

import pytest

# Importing them fills FAULTS.
from tests.generated import operator_faults, structure_faults  # noqa: F401
from tests.generated.checks import SEEDS, assert_backends_agree, assert_one_error_each
from tests.generated.generator import generate
from tests.generated.planting import FAULTS
from tests.generated.steps import STEPS
from tests.support import assay_cli
from tests.support.oracle import litert_run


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


@pytest.mark.parametrize("seed", SEEDS)
def test_valid_graph_runs_as_in_litert(graphs, seed):
    graph = graphs[seed]
    model = graph.model.build()
    wanted = litert_run(model, graph.arrays)
    values = [value for value in graph.values if value.index in graph.main.outputs]
    assert_backends_agree(model, graph.arrays, wanted, values)


@pytest.mark.parametrize("name", FAULTS)
def test_one_fault_gives_one_error(name):
    assert_one_error_each(FAULTS, name)
