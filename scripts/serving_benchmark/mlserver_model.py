"""ONNX Runtime in MLServer."""

from typing import Any

import numpy as np
import onnxruntime
from mlserver import MLModel
from mlserver.codecs import NumpyCodec
from mlserver.types import InferenceResponse


class Model(MLModel):  # type: ignore[misc]
    async def load(self) -> bool:
        self.session = onnxruntime.InferenceSession(self.settings.parameters.uri)
        return True

    async def predict(self, request: Any) -> Any:
        [tensor] = request.inputs
        [result] = self.session.run(
            None, {tensor.name: np.asarray(NumpyCodec.decode_input(tensor))}
        )
        output = NumpyCodec.encode_output(self.session.get_outputs()[0].name, result)
        return InferenceResponse(model_name=self.name, outputs=[output])
