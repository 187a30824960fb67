"""Holds Assay against ONNX graphs that it had no part in making."""

import faulthandler
import multiprocessing

import pytest

from tests.generated.checks import SEEDS, assert_backends_agree, assert_one_error_each

# Importing them fills FAULTS.
from tests.generated.onnx import operator_faults, structure_faults  # noqa: F401
from tests.generated.onnx.generator import generate
from tests.generated.onnx.graph import STEPS, is_open
from tests.generated.onnx.planting import FAULTS
from tests.support import assay_cli
from tests.support.onnx_oracle import ort_run

# The specification forbids these, and ONNX Runtime gives a result all the same.
UNNOTICED = {"bias_is_too_long"}


@pytest.fixture(scope="module")
def graphs():
    return [generate(seed) for seed in SEEDS]


@pytest.fixture(scope="module")
def reports(graphs):
    return assay_cli.validate_all([graph.model for graph in graphs])


def test_every_step_is_taken(graphs):
    assert {name for graph in graphs for name in graph.names} >= {step.name for step in STEPS}


def test_valid_graphs_have_no_finding(reports):
    assert not {seed: r["findings"] for seed, r in enumerate(reports) if r.get("findings")}


def test_output_shapes_are_inferred(graphs, reports):
    """Each fixed extent is known, and each that an input names has that name."""
    for seed, graph, report in zip(SEEDS, graphs, reports, strict=True):
        for value, output in zip(graph.outputs, report["outputs"], strict=True):
            assert len(output["shape"]) == value.rank, seed
            for axis, extent in enumerate(value.shape):
                if not is_open(extent):
                    assert int(output["shape"][axis]) == extent, seed
                elif extent.name:
                    assert output["symbols"][axis] == extent.name, seed


@pytest.mark.parametrize("seed", SEEDS)
def test_valid_graph_runs_as_in_onnx_runtime(graphs, seed):
    graph = graphs[seed]
    wanted = ort_run(graph.model, graph.arrays)
    assert_backends_agree(graph.model, graph.arrays, wanted, graph.outputs)


def fails_in_onnx_runtime(graph):
    """In a process of its own, since some faults crash it."""

    def run():
        faulthandler.disable()
        ort_run(graph.model, graph.arrays)

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    process.join()
    return process.exitcode != 0


@pytest.mark.parametrize("name", FAULTS)
def test_one_fault_gives_one_error(name):
    graphs = assert_one_error_each(FAULTS, name)
    assert name in UNNOTICED or any(map(fails_in_onnx_runtime, graphs))
