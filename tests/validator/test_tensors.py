import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from tests.support import assay_cli
from tests.support.oracle import assert_matches_litert, random_array
from tests.support.rule_cases import fault_table, triggers
from tests.support.tflite_builder import Model, options
from tests.validator.models import BIAS, HIDDEN, WEIGHTS, X, chain, change


def tensor(index, **fields):
    return lambda model: change(model.main.tensors[index], **fields)


def quantization(index, **fields):
    return lambda model: change(model.main.tensors[index].quantization, **fields)


def blocks(**fields):
    def plant(model):
        scales = model.main.constant(np.ones((6, 2), np.float16))
        details = schema.BlockwiseQuantizationT(scales=scales, zeroPoints=-1, blockSize=2)
        change(details, **fields)
        kind = schema.QuantizationDetails.BlockwiseQuantization
        quantization(WEIGHTS, detailsType=kind, details=details)(model)

    return plant


def at(rule, index, plant, **fields):
    return rule, plant(index, **fields), {"tensor": index}


test_errors = fault_table(
    lambda: chain("int8"),
    {
        "type": at("tensor/type", HIDDEN, tensor, type=99),
        "constant's type": at("tensor/type", WEIGHTS, tensor, type=-1),
        "variable with data": at("tensor/lifetime", BIAS, tensor, isVariable=True),
        "input with data": at("tensor/lifetime", X, tensor, buffer=1),
        "negative extent": at("tensor/dimensions", HIDDEN, tensor, shape=[-2, 6]),
        "too many elements": at("tensor/size-overflow", X, tensor, shape=[2**16, 2**16]),
        "too many beside a 0": at("tensor/size-overflow", X, tensor, shape=[0, 2**31 - 1, 2]),
        "short buffer": at("tensor/buffer-size", WEIGHTS, tensor, shape=[6, 5]),
        "wider type": at("tensor/buffer-size", BIAS, tensor, type=schema.TensorType.INT64),
        "zero scale": at("tensor/scale", HIDDEN, quantization, scale=[0]),
        "zero scale of a channel in use": at(
            "tensor/scale", WEIGHTS, quantization, scale=[1] * 5 + [0], zeroPoint=[0] * 6
        ),
        "negative scale": at("tensor/scale", WEIGHTS, quantization, scale=[-1]),
        "NaN scale": at("tensor/scale", X, quantization, scale=[np.nan]),
        "infinite bias scale": at("tensor/scale", BIAS, quantization, scale=[np.inf]),
        "no scale": at("tensor/scale", HIDDEN, tensor, quantization=None),
        "zero point": at("tensor/zero-point", X, quantization, zeroPoint=[128]),
        "no zero point": at("tensor/zero-point", X, quantization, zeroPoint=None),
        "scale count": at(
            "tensor/per-channel", WEIGHTS, quantization, scale=[1] * 5, zeroPoint=[0] * 5
        ),
        "axis": at("tensor/per-channel", WEIGHTS, quantization, quantizedDimension=2),
        "scales tensor": ("tensor/block-quant", blocks(scales=99)),
        "zero points tensor": ("tensor/block-quant", blocks(zeroPoints=-2)),
        "block size": ("tensor/block-quant", blocks(blockSize=3)),
        "block count": ("tensor/block-quant", blocks(blockSize=4)),
    },
)


def scale_on_float(model):
    model.main.tensors[X].quantization = schema.QuantizationParametersT(scale=[1], zeroPoint=[0])


test_warnings = fault_table(
    chain,
    {
        "stale signature": at("tensor/dimensions", X, tensor, shapeSignature=[-1, 5]),
        "surplus bytes": ("tensor/buffer-size", tensor(BIAS, buffer=1)),
        "scale on a float": ("tensor/scale", scale_on_float),
    },
    severity="WARNING",
)


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_a_pruned_channel_may_have_scale_0(dtype, backend):
    model = Model()
    main = model.main
    scales = np.array([0.01, 0, 0.02])
    pruned = main.constant(np.int8([5, -7, 0, 0, 9, 1]).reshape(3, 1, 1, 2), quant=(scales, 0))
    sums = "int32" if dtype == "int8" else "int64"
    bias = main.constant(np.array([3, 0, -4], sums), quant=(scales * 0.5, 0))
    x = main.input(dtype, [1, 2, 2, 2], (0.5, 0))
    y = main.output(dtype, [1, 2, 2, 3], (0.1, 0))
    main.op("CONV_2D", [x, pruned, bias], [y], options("Conv2D", strideW=1, strideH=1))
    assert not assay_cli.validate(model).get("findings")
    image = random_array(np.random.default_rng(0), dtype, [1, 2, 2, 2])
    assert_matches_litert(model, [image], backend=backend)


@pytest.mark.parametrize(("value", "warnings"), [(0, []), (1, ["op/bias-scale"])])
def test_a_bias_of_zeros_fits_any_scale(value, warnings):
    model = Model()
    main = model.main
    weights = main.constant(np.ones((2, 1, 1, 1), np.int8), quant=([0.1, 0.2], 0))
    bias = main.constant([0, value], quant=([7, 7], 0))
    inputs = [main.input("int8", [1, 1, 1, 1], (0.5, 0)), weights, bias]
    output = main.output("int8", [1, 1, 1, 2], (0.1, 0))
    main.op("CONV_2D", inputs, [output], options("Conv2D", strideW=1, strideH=1))
    found = assay_cli.findings(assay_cli.validate(model), "WARNING")
    assert [finding["rule"] for finding in found] == warnings


def with_bad_weights():
    model = Model()
    model.main.outputs.append(model.main.constant(np.float16([1, np.inf, np.nan, np.nan])))
    return model


@triggers("tensor/non-finite", "WARNING", says="2 NaN and 1 infinite", flags=("--check-weights",))
def test_non_finite_weights():
    return with_bad_weights()


def test_weights_are_read_only_on_request():
    assert not assay_cli.validate(with_bad_weights()).get("findings")


def test_a_model_too_large_for_the_memory_limit_is_valid_and_not_runnable():
    report = assay_cli.validate(chain(batch=2**20), "--max-memory-bytes", 2**20)
    assert report["valid"] and not report["backends"][0]["runnable"]
    assert "--max-memory-bytes" in report["backends"][0]["reasons"][0]


@pytest.mark.parametrize("batch", [2, -1])
def test_cost(batch):
    rows = abs(batch)
    assert assay_cli.validate(chain(batch=batch))["cost"] == {
        "parameters": "30",
        "macs": str(rows * 4 * 6),
        "peakActivationBytes": str(rows * 4 * (6 + 6)),
        "lowerBound": False,
    }
