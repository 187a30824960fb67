"""The connection to a server."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc
import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import tensors
from .files import CHUNK_BYTES, FilePath, chunks_of, open_model
from .messages import message_type
from .results import AssayError, ModelVersion, Report, report_of

_METADATA_BYTES = 1 << 20
_CHANNEL_OPTIONS = [
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.max_receive_message_length", 64 << 20),
    # For the report in a refusal.
    ("grpc.max_metadata_size", 2 * _METADATA_BYTES),
]
_PAUSES = (0, 0.05, 0.2, 0.5)


@dataclass(frozen=True)
class Tls:
    """Paths of PEM files. Without `ca`, gRPC's own list of authorities is trusted."""

    ca: FilePath | None = None
    cert: FilePath | None = None
    key: FilePath | None = None

    def __post_init__(self) -> None:
        if (self.cert is None) != (self.key is None):
            raise ValueError("cert and key go together")


def _error_of(failure: Any) -> AssayError:
    report = None
    if details := dict(failure.trailing_metadata() or ()).get("grpc-status-details-bin"):
        for detail in message_type("internal.RpcStatus").FromString(details).details:
            if detail.type_url.endswith("/assay.v1.Report"):
                report = report_of(message_type("v1.Report").FromString(detail.value))
    return AssayError(failure.details(), failure.code().name, report)


class Client:
    """Thread-safe. A call that fails raises AssayError.

    Calls take turns among the host's addresses, and are made again if a replica is stopping.
    `token` defaults to $ASSAY_TOKEN. `timeout` is in seconds, for each try.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:8001",
        *,
        tls: Tls | None = None,
        token: str | None = None,
        timeout: float | None = None,
    ) -> None:
        if tls is None:
            self._channel = grpc.insecure_channel(address, _CHANNEL_OPTIONS)
        else:
            pems = [Path(p).read_bytes() if p else None for p in (tls.ca, tls.key, tls.cert)]
            credentials = grpc.ssl_channel_credentials(*pems)
            self._channel = grpc.secure_channel(address, credentials, _CHANNEL_OPTIONS)
        self._timeout = timeout
        self._metadata = [("assay-max-metadata-bytes", str(_METADATA_BYTES))]
        if token := (token or os.environ.get("ASSAY_TOKEN", "")).strip():
            self._metadata.append(("authorization", f"Bearer {token}"))

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def validate(
        self,
        model: FilePath | bytes,
        *,
        weights: Sequence[FilePath] = (),
        targets: Sequence[str] = (),
        trial: bool = False,
        check_weights: bool = False,
    ) -> Report:
        """Stores nothing. An invalid model gives a report that says so.

        `weights` are an ONNX model's external data files, relative to its folder.
        """
        options = {
            "targets": targets,
            "check_weights": check_weights,
            "trial": {} if trial else None,
        }
        with open_model(model, weights) as files:
            [answer] = self._call("Validate", {"options": options}, lambda: chunks_of(files))
        return report_of(answer.report)

    def push(
        self,
        name: str,
        model: FilePath | bytes,
        *,
        weights: Sequence[FilePath] = (),
        if_compatible: bool = False,
    ) -> ModelVersion:
        """Stores the next version of `name`. A refusal of the model carries its report."""
        header = {"name": name, "if_compatible": if_compatible}
        with open_model(model, weights) as files:
            [answer] = self._call("Upload", header, lambda: chunks_of(files))
        stored = answer.model
        return ModelVersion(stored.name, stored.version, stored.digest, report_of(answer.report))

    def infer(
        self,
        name: str,
        inputs: NDArray[Any] | Sequence[NDArray[Any]] | Mapping[str, ArrayLike],
        *,
        version: int = 0,
        outputs: Sequence[str] = (),
        signature: str = "",
        backend: str = "auto",
    ) -> dict[str, NDArray[Any]]:
        """The outputs by name, in order. Inputs without names go in the model's order.

        Version 0 is the highest.
        """
        if isinstance(inputs, Mapping):
            encoded = [tensors.encode(key, value) for key, value in inputs.items()]
        else:
            arrays = [inputs] if isinstance(inputs, np.ndarray | np.generic) else inputs
            encoded = [tensors.encode("", array) for array in arrays]
        options = {
            "model": {"name": name, "version": version},
            "inputs": [header for header, _ in encoded],
            "outputs": outputs,
            "signature": signature,
            "backend": backend,
        }

        def pieces() -> Iterator[dict[str, Any]]:
            for _, data in encoded:
                for start in range(0, len(data), CHUNK_BYTES):
                    yield {"input_data": data[start : start + CHUNK_BYTES]}

        answers = self._call("Run", {"options": options}, pieces)
        rest, results = memoryview(b"".join(answer.output_data for answer in answers)), {}
        for header in answers[0].summary.outputs:
            results[header.name] = tensors.decode(header, bytearray(rest[: header.size_bytes]))
            rest = rest[header.size_bytes :]
        return results

    def _call(
        self, method: str, header: dict[str, Any], rest: Callable[[], Iterator[dict[str, Any]]]
    ) -> list[Any]:
        request = message_type(f"v1.{method}Request")
        # Out here, a mistake in an argument raises; in the stream it would only cancel the call.
        first = request(**header)

        def requests() -> Iterator[Any]:
            yield first
            yield from (request(**fields) for fields in rest())

        call = self._channel.stream_stream(
            f"/assay.v1.ModelService/{method}",
            request.SerializeToString,
            message_type(f"v1.{method}Response").FromString,
        )
        for pause in _PAUSES:
            time.sleep(pause)
            try:
                return list(call(requests(), timeout=self._timeout, metadata=self._metadata))
            except grpc.RpcError as failure:
                error = _error_of(failure)
            # An upload whose connection broke may have been stored.
            is_safe = method != "Upload" or "is stopping" in str(error)
            if error.code != "UNAVAILABLE" or not is_safe:
                break
        raise error
