"""What a server answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from google.protobuf.json_format import MessageToDict


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: str
    """ERROR, WARNING, TARGET or POLICY."""
    message: str
    hint: str
    location: Mapping[str, Any]


@dataclass(frozen=True)
class TensorInfo:
    name: str
    dtype: str
    shape: tuple[int, ...] | None
    """-1 for an extent that depends on the request, and None if the rank does."""


@dataclass(frozen=True)
class Report:
    valid: bool
    accepted: bool
    """Also meets the targets and the server's policy, and no backend failed in a trial."""
    findings: tuple[Finding, ...]
    inputs: tuple[TensorInfo, ...]
    outputs: tuple[TensorInfo, ...]
    details: Mapping[str, Any] = field(repr=False)
    """All of assay.v1.Report, in protobuf's JSON mapping."""


@dataclass(frozen=True)
class ModelVersion:
    name: str
    version: int
    digest: str
    report: Report


class AssayError(Exception):
    """`code` is a gRPC code's name. `report` comes with the refusal of a model."""

    def __init__(self, message: str, code: str = "UNKNOWN", report: Report | None = None) -> None:
        super().__init__(message)
        self.code, self.report = code, report


def _tensor_of(info: Any) -> TensorInfo:
    return TensorInfo(info.name, info.dtype, None if info.unknown_rank else tuple(info.shape))


def report_of(message: Any) -> Report:
    details = MessageToDict(message)
    findings = tuple(
        Finding(f["rule"], f["severity"], f["message"], f.get("hint", ""), f.get("location", {}))
        for f in details.get("findings", [])
    )
    accepted = (
        message.valid
        and all(target.met for target in message.targets)
        and details.get("policy", {}).get("met", True)
        and not any(t["outcome"] in ("DIVERGES", "FAILED") for t in details.get("trials", []))
    )
    inputs, outputs = (tuple(map(_tensor_of, side)) for side in (message.inputs, message.outputs))
    return Report(message.valid, accepted, findings, inputs, outputs, details)
