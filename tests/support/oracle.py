"""Holds Assay against LiteRT's reference kernels."""

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from tests.support import assay_cli


def litert_run(model, inputs, resolver=OpResolverType.BUILTIN_REF):
    content = model if isinstance(model, bytes) else model.build()
    interpreter = Interpreter(model_content=content, experimental_op_resolver_type=resolver)
    ports = list(zip(interpreter.get_input_details(), inputs, strict=True))
    for port, array in ports:
        if tuple(port["shape"]) != array.shape:
            interpreter.resize_tensor_input(port["index"], array.shape)
    interpreter.allocate_tensors()
    for port, array in ports:
        interpreter.set_tensor(port["index"], array)
    interpreter.invoke()
    # An empty tensor may have no memory, which `get_tensor` refuses.
    return [
        np.zeros(port["shape"], port["dtype"])
        if 0 in port["shape"]
        else interpreter.get_tensor(port["index"])
        for port in interpreter.get_output_details()
    ]


def random_array(rng, dtype, shape):
    """Integers cover their type, or [-100, 100] from 32 bits up."""
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        low, high = (limits.min, limits.max) if dtype.itemsize < 4 else (max(limits.min, -100), 100)
        return np.asarray(rng.integers(low, high, shape, endpoint=True), dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    values = rng.standard_normal(shape)
    return np.asarray(
        values + 1j * rng.standard_normal(shape) if dtype.kind == "c" else values, dtype
    )


def assert_close(got, want, steps=0, tolerance=1e-5):
    """Integers may differ by `steps`, and floats by `tolerance` of the largest magnitude."""
    assert got.shape == want.shape
    if want.dtype.kind in "OSU":
        texts = [t.encode() if isinstance(t, str) else t for t in want.ravel().tolist()]
        assert got.ravel().tolist() == texts
        return
    assert got.dtype == want.dtype
    if want.dtype.kind in "fc":
        largest = float(np.max(np.abs(want[np.isfinite(want)]), initial=0))
        np.testing.assert_allclose(got, want, rtol=0, atol=tolerance * largest)
    elif steps:
        np.testing.assert_allclose(got.astype(np.int64), want.astype(np.int64), rtol=0, atol=steps)
    else:
        np.testing.assert_array_equal(got, want)


def assert_matches_litert(model, inputs, steps=0, tolerance=1e-5, backend="reference"):
    """Assay accepts the model, runs it, and gives each output that LiteRT does."""
    wanted = litert_run(model, inputs)
    for got, want in zip(assay_cli.run(model, inputs, backend=backend), wanted, strict=True):
        assert_close(got, want, steps, tolerance)
