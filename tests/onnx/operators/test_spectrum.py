"""Fourier transforms, and the weights that go with them."""

import numpy as np
import pytest
from onnx import TensorProto

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Open, single_node
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.oracle import assert_close, random_array
from tests.support.rule_cases import triggers


def signal(*shape, dtype=np.float32):
    return random_array(np.random.default_rng(1), dtype, shape)


@pytest.mark.parametrize("length", [1, 6, 7, 16, 10007])
@pytest.mark.parametrize("inverse", [0, 1])
def test_dft_of_any_length_matches_numpy(length, inverse):
    parts = signal(2, 7, 3, 2, dtype=np.float64)
    (got,) = assay_cli.run(*single_node("DFT", parts, Const(length), Const(1), inverse=inverse))
    want = (np.fft.ifft if inverse else np.fft.fft)(parts @ [1, 1j], length, axis=1)
    assert_close(got @ [1, 1j], want, tolerance=1e-12)


@pytest.mark.parametrize("length", [None, 5, 13])
def test_one_sided_inverse_matches_numpy(length):
    parts = signal(2, 5, 2, dtype=np.float64)
    case = single_node("DFT", parts, length and np.array(length), inverse=1, onesided=1)
    assert_close(assay_cli.run(*case)[0][..., 0], np.fft.irfft(parts @ [1, 1j], length))


@pytest.mark.parametrize("opset", [17, 20])
def test_default_axis(opset):
    assert_matches_ort(*single_node("DFT", Open(signal(2, 6, 5, 1)), onesided=1, opset=opset))


def stft(samples=None, step=3, window=None, length=None, **attributes):
    samples = signal(2, 40, 1) if samples is None else samples
    length = Const(length) if isinstance(length, int) else length
    return single_node("STFT", samples, Const(step), window, length, **attributes)


@pytest.mark.parametrize(
    "case",
    [
        stft(window=signal(10)),
        stft(window=Const(signal(9)), length=9, onesided=0),
        stft(signal(2, 40), length=np.array(8)),
        stft(Open(signal(1, 40, 2)), length=40, onesided=0),
    ],
)
def test_stft(case):
    assert_matches_ort(*case)


@pytest.mark.parametrize(
    "case",
    [
        single_node("DFT", signal(2, 8, 3)),
        single_node("DFT", signal(2)),
        single_node("DFT", signal(2, 8, 1), Const(0)),
        single_node("DFT", signal(2, 8, 1), Const([4])),
        single_node("DFT", signal(2, 8, 1), inverse=1, onesided=1),
        single_node("DFT", signal(2, 1, 2), inverse=1, onesided=1),
        stft(step=0, length=8),
        stft(length=41),
        stft(window=signal(7), length=8),
        stft(window=signal(2, 4)),
        stft(signal(2, 40, 3), length=8),
    ],
)
@triggers("op/fft")
def test_transform_faults(case):
    return case[0]


@pytest.mark.parametrize("axis", [-1, 3])
@triggers("op/axis")
def test_axis_faults(axis):
    return single_node("DFT", signal(2, 8, 1), axis=axis, opset=17)[0]


def test_a_request_shorter_than_a_frame_is_refused():
    with pytest.raises(assay_cli.RunError, match="has 5 samples"):
        assay_cli.run(*stft(Open(signal(1, 5, 1), [1, "samples", 1]), length=8))


@pytest.mark.parametrize("op_type", ["HannWindow", "HammingWindow", "BlackmanWindow"])
def test_windows_in_float64(op_type):
    case = single_node(op_type, np.int32(9), periodic=0, output_datatype=TensorProto.DOUBLE)
    assert_matches_ort(*case)


def mel(bands=20, length=400, rate=16000, lower=60, upper=7800):
    edges = [Const(edge, np.float32) for edge in (lower, upper)]
    return single_node("MelWeightMatrix", Const(bands), Const(length), Const(rate), *edges)


@pytest.mark.parametrize("case", [mel(), mel(bands=80, lower=0, upper=8000), mel(length=31)])
def test_mel_weights(case):
    assert_matches_ort(*case)


@pytest.mark.parametrize(
    "case",
    [
        single_node("HannWindow", Const(-4)),
        single_node("HannWindow", Const([4, 4])),
        mel(bands=0),
        mel(rate=0),
        mel(lower=-1),
        mel(upper=9000),
        mel(lower=500, upper=400),
    ],
)
@triggers("op/spectrum-weights")
def test_weight_faults(case):
    return case[0]
