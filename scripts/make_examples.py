"""Writes the files in examples/. Run it from the root: python -m scripts.make_examples"""

import io
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from tests.support.tflite_builder import Model, options

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
IMAGE_SHAPE = (1, 8, 8, 1)
UNIT_STRIDES = {"padding": schema.Padding.VALID, "strideH": 1, "strideW": 1}


def finish(model: Model) -> bytes:
    for code in model.table.operatorCodes:
        code.version = 1
    return bytes(model.build())


def stripes_model() -> bytes:
    """Gives the odds that an image's stripes are vertical, and that they are horizontal."""
    model = Model()
    graph = model.main
    image = graph.input("float32", IMAGE_SHAPE, name="image")
    left_to_right = np.array([[-2, 2], [-2, 2]], np.float32)
    weights = np.stack([left_to_right, left_to_right.T])[..., np.newaxis]
    filters = graph.constant(weights, name="edges/filters")
    bias = graph.constant([0.0, 0.0], name="edges/bias")
    edges = graph.tensor("float32", (1, 7, 7, 2), name="edges")
    graph.op("CONV_2D", [image, filters, bias], [edges], options("Conv2D", **UNIT_STRIDES))

    contrast = graph.tensor("float32", (1, 7, 7, 2), name="contrast")
    graph.op("ABS", [edges], [contrast])
    mean = graph.tensor("float32", (1, 2), name="mean")
    axes = graph.constant([1, 2], name="mean/axes")
    graph.op("MEAN", [contrast, axes], [mean], options("Reducer"))
    odds = graph.output("float32", (1, 2), name="vertical_or_horizontal")
    graph.op("SOFTMAX", [mean], [odds], options("Softmax", beta=1.0))
    return finish(model)


def faulty_model() -> bytes:
    """Three heads on one grey image, each with a fault of its own."""
    model = Model()
    graph = model.main
    image = graph.input("float32", IMAGE_SHAPE, name="image")

    for_colour = graph.constant(np.ones((2, 3, 3, 3), np.float32), name="edges/filters")
    bias = graph.constant([0.0, 0.0], name="edges/bias")
    edges = graph.output("float32", (1, 6, 6, 2), name="edges")
    graph.op("CONV_2D", [image, for_colour, bias], [edges], options("Conv2D", **UNIT_STRIDES))

    past_the_last_axis = graph.constant([1, 4], name="brightness/axes")
    brightness = graph.output("float32", (1, 1), name="brightness")
    graph.op("MEAN", [image, past_the_last_axis], [brightness], options("Reducer"))

    half_written = graph.constant(np.ones((1, 64), np.float32), name="scores/weights")
    graph.tensors[half_written].shape = [2, 64]
    scores = graph.output("float32", (1, 2), name="scores")
    graph.op("FULLY_CONNECTED", [image, half_written, -1], [scores], options("FullyConnected"))
    return finish(model)


def vertical_stripes() -> bytes:
    file = io.BytesIO()
    np.save(file, np.resize(np.array([0, 1], "<f4"), IMAGE_SHAPE))
    return file.getvalue()


def example_files() -> dict[str, bytes]:
    return {
        "stripes.tflite": stripes_model(),
        "vertical.npy": vertical_stripes(),
        "faulty.tflite": faulty_model(),
    }


if __name__ == "__main__":
    for name, contents in example_files().items():
        (EXAMPLES / name).write_bytes(contents)
