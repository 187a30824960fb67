"""ONNX Runtime in Triton's Python backend, the only backend that PyPI's Triton has."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import triton_python_backend_utils as triton


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        options = onnxruntime.SessionOptions()
        settings = json.loads(arguments["model_config"])["parameters"]
        options.intra_op_num_threads = int(settings["threads"]["string_value"])
        self.session = onnxruntime.InferenceSession(Path(__file__).with_name("model.onnx"), options)
        self.input, self.output = (
            self.session.get_inputs()[0].name,
            self.session.get_outputs()[0].name,
        )

    def execute(self, requests: list[Any]) -> list[Any]:
        rows = [triton.get_input_tensor_by_name(r, self.input).as_numpy() for r in requests]
        [result] = self.session.run(
            None, {self.input: np.concatenate(rows) if rows[1:] else rows[0]}
        )
        tensors = [triton.Tensor(self.output, result[i : i + 1]) for i in range(len(rows))]
        return [triton.InferenceResponse([tensor]) for tensor in tensors]
