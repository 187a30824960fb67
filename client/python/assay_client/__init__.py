"""Validates, pushes and runs TFLite and ONNX models on an Assay server."""

from .client import Client, Tls
from .results import AssayError, Finding, ModelVersion, Report, TensorInfo

__all__ = ["AssayError", "Client", "Finding", "ModelVersion", "Report", "TensorInfo", "Tls"]
