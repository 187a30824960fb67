"""Einsum and Det."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.onnx_builder import Open, single_node
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.oracle import assert_close, random_array
from tests.support.rule_cases import refuses_request, triggers


def arrays(shapes, dtype="float32"):
    rng = np.random.default_rng(0)
    return [random_array(rng, dtype, shape) for shape in shapes]


@pytest.mark.parametrize(
    ("equation", "shapes", "dtype"),
    [
        ("bhqd, bhkd -> bhqk", [(2, 3, 4, 5), (2, 3, 6, 5)], "float32"),
        ("bn,anm,bm->ba", [(2, 3), (4, 3, 5), (2, 5)], "float64"),
        ("ij,kl->", [(2, 3), (4, 5)], "int32"),
        ("iji,jk->ki", [(3, 2, 3), (2, 4)], "int64"),
        ("ii", [(4, 4)], "float16"),
        ("bA,Ac,cB", [(2, 3), (3, 4), (4, 5)], "float32"),
        ("...ij,...jk", [(5, 1, 2, 3), (4, 3, 2)], "float32"),
        ("i...j->j...", [(2, 3, 4, 5)], "float32"),
        ("ij,ij->i", [(1, 3), (4, 1)], "float32"),
        ("i,,i", [(3,), (), (3,)], "uint8"),
        ("ij,jk", [(2, 0), (0, 3)], "float32"),
    ],
)
def test_einsum_matches_numpy(equation, shapes, dtype):
    inputs = arrays(shapes, dtype)
    operands = [Open(array) for array in inputs]
    (got,) = assay_cli.run(*single_node("Einsum", *operands, equation=equation))
    tolerance = 2e-3 if dtype == "float16" else 1e-5
    assert_close(got, np.asarray(np.einsum(equation, *inputs)), tolerance=tolerance)


def test_chain_costs_what_its_steps_do():
    inputs = arrays([(40, 40)] * 8, "float64")
    model, _ = single_node("Einsum", *inputs, equation="ab,bc,cd,de,ef,fg,gh,hi->ai")
    assert_close(assay_cli.run(model, inputs)[0], np.linalg.multi_dot(inputs))
    assert int(assay_cli.validate(model)["cost"]["macs"]) == 7 * 40**3


@triggers("op/einsum")
@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("ij,jk", [(2, 3)]),
        ("i1", [(2, 3)]),
        ("i..", [(2, 3)]),
        ("...i...", [(2, 3)]),
        ("ij->i->j", [(2, 3)]),
        ("ij->k", [(2, 3)]),
        ("ij->ii", [(2, 3)]),
        ("ijk", [(2, 3)]),
        ("...ijk", [(2, 3)]),
        ("ii", [(1, 3)]),
        ("ij,jk", [(2, 3), (4, 5)]),
        ("...i,...i", [(2, 3), (4, 3)]),
    ],
)
def test_equation_does_not_fit(equation, shapes):
    return single_node("Einsum", *arrays(shapes), equation=equation)[0]


@refuses_request("op/einsum", says="the label j")
def test_open_extents_differ_in_a_request():
    a, b = arrays([(2, 3), (4, 5)])
    return single_node("Einsum", Open(a, [2, "m"]), Open(b, ["n", 5]), equation="ij,jk")


@pytest.mark.parametrize(
    "matrices",
    [*arrays([(2, 3, 5, 5), (2, 0, 0)]), np.float32([[0, 1], [1, 0]]), np.ones((3, 3), "float32")],
)
def test_determinant(matrices):
    assert_matches_ort(*single_node("Det", Open(matrices)))


@triggers("op/determinant")
@pytest.mark.parametrize("shape", [(3,), (2, 3, 4)])
def test_determinant_of_no_square(shape):
    return single_node("Det", *arrays([shape]))[0]
