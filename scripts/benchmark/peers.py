"""The runtimes that Assay is compared with, each on its own format."""

import re
import statistics
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from ai_edge_litert.interpreter import Interpreter

from scripts.benchmark.networks import Array
from tests.support import onnx_builder, tflite_builder

# As many as `assay bench` makes.
WARM_UP_RUNS = 3
# For a model so small that the cost of a call hides it.
LEAST_MICROS = 0.1


class Peer(ABC):
    """A loaded model, from a file or from its bytes, with its inputs."""

    name: str
    package: str
    # Whether every input has an open first axis.
    takes_batches: bool

    @abstractmethod
    def __init__(self, model: Path | bytes, inputs: list[Array], threads: int) -> None: ...

    @abstractmethod
    def outputs(self) -> list[Array]: ...

    @abstractmethod
    def _prepare(self) -> Callable[[], object]:
        """Puts the inputs in place, and returns the call that runs the model."""

    @staticmethod
    @abstractmethod
    def idle_model() -> bytes:
        """One that takes a single float and does next to nothing."""

    def micros(self, runs: int, cpu_time: bool) -> list[float]:
        """Of each warm run, less the cost of calling the peer from Python."""
        overhead = _call_overhead(type(self), cpu_time)
        return [
            max(micros - overhead, LEAST_MICROS) for micros in self.gross_micros(runs, cpu_time)
        ]

    def gross_micros(self, runs: int, cpu_time: bool) -> list[float]:
        clock = time.thread_time_ns if cpu_time else time.perf_counter_ns
        times = []
        for _ in range(WARM_UP_RUNS + runs):
            run = self._prepare()
            start = clock()
            run()
            times.append((clock() - start) / 1000)
        return times[WARM_UP_RUNS:]


@cache
def _call_overhead(kind: type[Peer], cpu_time: bool) -> float:
    idle = kind(kind.idle_model(), [np.zeros(1, np.float32)], 1)
    return statistics.median(idle.gross_micros(1000, cpu_time))


class LiteRt(Peer):
    """With its default XNNPACK delegate."""

    name = "LiteRT"
    package = "ai-edge-litert"

    def __init__(self, model: Path | bytes, inputs: list[Array], threads: int) -> None:
        source = (
            {"model_content": model} if isinstance(model, bytes) else {"model_path": str(model)}
        )
        self._interpreter = Interpreter(**source, num_threads=threads)
        details = self._interpreter.get_input_details()
        self.takes_batches = all(list(detail["shape_signature"][:1]) == [-1] for detail in details)
        self._inputs = []
        for detail, array in zip(details, inputs, strict=True):
            if tuple(detail["shape"]) != array.shape:
                self._interpreter.resize_tensor_input(detail["index"], array.shape)
            self._inputs.append((detail["index"], array))
        self._interpreter.allocate_tensors()

    def outputs(self) -> list[Array]:
        self._prepare()()
        details = self._interpreter.get_output_details()
        return [self._interpreter.get_tensor(detail["index"]) for detail in details]

    def _prepare(self) -> Callable[[], object]:
        for index, array in self._inputs:
            self._interpreter.set_tensor(index, array)
        invoke: Callable[[], object] = self._interpreter.invoke
        return invoke

    @staticmethod
    def idle_model() -> bytes:
        model = tflite_builder.Model()
        model.main.outputs.append(model.main.input("float32", [1]))
        return bytes(model.build())


class OnnxRuntime(Peer):
    """With all graph optimizations, and with inputs and outputs bound so that none is copied."""

    name = "ONNX Runtime"
    package = "onnxruntime"

    def __init__(self, model: Path | bytes, inputs: list[Array], threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        ports = self._session.get_inputs()
        self.takes_batches = all(
            port.shape and not isinstance(port.shape[0], int) for port in ports
        )
        self._binding = self._session.io_binding()
        # The binding points into them.
        self._inputs = inputs
        for port, array in zip(ports, inputs, strict=True):
            self._binding.bind_cpu_input(port.name, array)
        for port in self._session.get_outputs():
            self._binding.bind_output(port.name)

    def outputs(self) -> list[Array]:
        self._prepare()()
        return list(self._binding.copy_outputs_to_cpu())

    def _prepare(self) -> Callable[[], object]:
        return lambda: self._session.run_with_iobinding(self._binding)

    @staticmethod
    def idle_model() -> bytes:
        model, _ = onnx_builder.single_node("Identity", np.zeros(1, np.float32))
        return bytes(model.SerializeToString())


PEERS: dict[str, type[Peer]] = {"tflite": LiteRt, "onnx": OnnxRuntime}


def _status_bytes(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"^{field}:\s*(\d+) kB", status, re.MULTILINE)[0]) << 10


def added_memory(kind: type[Peer], model: Path, inputs: list[Array]) -> int:
    """The bytes by which loading and running a model raise a fresh process's resident peak."""
    before = _status_bytes("VmRSS")
    kind(model, inputs, 1).gross_micros(1, cpu_time=False)
    return _status_bytes("VmHWM") - before
