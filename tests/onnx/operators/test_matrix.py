import numpy as np
import pytest

from tests.onnx.operators.layer_cases import Layer, finds, matches_ort
from tests.support import assay_cli
from tests.support.oracle import assert_close

test_matches_ort = matches_ort(
    {
        "vectors": Layer("MatMul", (4,), (4,)),
        "vector by matrix": Layer("MatMul", (4,), (4, 3)),
        "vector by stack": Layer("MatMul", (4,), (2, 4, 3)),
        "stack by vector": Layer("MatMul", (2, 3, 4), (4,), opset=7),
        "broadcast of rank 7": Layer("MatMul", (2, 1, 3, 1, 2, 3, 4), (2, 1, 2, 1, 4, 5)),
        "no depth": Layer("MatMul", (3, 0), (0, 2)),
        "no rows": Layer("MatMul", (2, 0, 3), (3, 2)),
        **{
            f"matmul of {dtype}": Layer("MatMul", (2, 3, 4), (4, 5), dtype=dtype)
            for dtype in ("float16", "float64", "int32", "uint32", "int64", "uint64")
        },
        "gemm": Layer("Gemm", (3, 4), (5, 4), (5,), transB=1, opset=7),
        "column addend": Layer("Gemm", (4, 3), (4, 5), (3, 1), transA=1, alpha=0.5, beta=-2.0),
        "unread addend": Layer("Gemm", (3, 4), (4, 5), np.float32([np.nan]), beta=0.0),
        "gemm of float16": Layer("Gemm", (3, 4), (4, 5), (), dtype=np.float16),
        "gemm of float64": Layer("Gemm", (3, 4), (4, 5), (3, 5), dtype=np.float64, alpha=3.0),
    }
)


def test_integer_gemm_wraps():
    a, b, c = np.int64([[2**62, 3]]), np.int64([[5], [-7]]), np.int64([11])
    [got] = Layer("Gemm", a, b, c, alpha=3.0, beta=-1.0).run()
    assert_close(got, 3 * (a @ b) - c)


def test_integer_gemm_declines_fractions():
    with pytest.raises(assay_cli.RunError, match="whole alpha"):
        Layer("Gemm", (2, 2), (2, 2), dtype=np.int32, alpha=0.5).run()


@pytest.mark.parametrize("shape", [(4,), (2, 4, 3)])
def test_gemm_of_any_rank(shape):
    layer = Layer("Gemm", shape, (4, 5), (5,), transA=1, opset=29)
    a, b, c = layer.operands
    assert_close(layer.run()[0], (a if a.ndim == 1 else a.swapaxes(-1, -2)) @ b + c)


test_faults = finds(
    {
        "depth": ("op/batch-matmul", "rows of 4", Layer("MatMul", (3, 4), (5, 2))),
        "vector depth": ("op/batch-matmul", "rows of 3", Layer("MatMul", (3, 4), (3,))),
        "batches": ("op/batch-matmul", "broadcast", Layer("MatMul", (2, 3, 4), (3, 4, 2))),
        "scalar": ("op/batch-matmul", "at least 1", Layer("MatMul", (), (1,))),
        "gemm depth": ("op/fully-connected", "rows of 5", Layer("Gemm", (3, 4), (4, 5), transB=1)),
        "gemm rank": ("op/fully-connected", "rank 2", Layer("Gemm", (2, 3, 4), (4, 5))),
        "addend": ("op/bias", "[3,5]", Layer("Gemm", (3, 4), (4, 5), (3,))),
        "addend widens": ("op/bias", "[1,5]", Layer("Gemm", (1, 4), (4, 5), (2, 5))),
        "addend rank": ("op/bias", "[1,1,5]", Layer("Gemm", (3, 4), (4, 5), (1, 1, 5))),
    }
)
