"""Starts each server on loopback, with one ONNX model that is called "m"."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import onnx
from tritonclient.grpc import InferenceServerClient, InferenceServerException

from tests.support.assay_cli import ASSAY, ROOT
from tests.support.processes import free_ports, running

LOAD = ASSAY.with_name("serving_load")
PEERS = ROOT / "build/peers"
CORES = len(os.sched_getaffinity(0))
Launch = tuple[list[object], dict[str, str]]


def _assay(model: Path, folder: Path, ports: list[int]) -> Launch:
    flags = [
        f"--{name}=127.0.0.1:{port}"
        for name, port in zip(("grpc", "http", "metrics"), ports, strict=True)
    ]
    return [ASSAY, "serve", "--model-repository", model, "--model-name=m", *flags], {}


def _triton(model: Path, folder: Path, ports: list[int], joins: bool) -> Launch:
    """Either an instance for each core, or one that joins requests and has all cores."""
    (folder / "m/1").mkdir(parents=True)
    shutil.copy(model, folder / "m/1/model.onnx")
    shutil.copy(Path(__file__).with_name("triton_model.py"), folder / "m/1/model.py")
    graph = onnx.load(model).graph
    config = ['backend: "python" max_batch_size: 8', "dynamic_batching {}" * joins]
    for side, tensor in ("input", graph.input[0]), ("output", graph.output[0]):
        dims = [dim.dim_value for dim in tensor.type.tensor_type.shape.dim[1:]] or [-1]
        config.append(f'{side} {{ name: "{tensor.name}" data_type: TYPE_FP32 dims: {dims} }}')
    config.append(f"instance_group {{ kind: KIND_CPU count: {1 if joins else CORES} }}")
    config.append(
        f'parameters {{ key: "threads" value {{ string_value: "{CORES if joins else 1}" }} }}'
    )
    (folder / "m/config.pbtxt").write_text("\n".join(config))
    [site] = PEERS.glob("triton/lib/*/site-packages")
    home = site / "pytriton/tritonserver"
    stub = home / "python_backend_stubs" / site.parent.name.removeprefix("python")
    backends = shutil.copytree(home / "backends", folder.with_suffix(".backends"))
    shutil.copy(stub / "triton_python_backend_stub", backends / "python")
    flags = [f"--model-repository={folder}", f"--backend-directory={backends}"]
    flags += [
        "--grpc-address=127.0.0.1",
        f"--grpc-port={ports[0]}",
        "--allow-http=false",
        "--allow-metrics=false",
    ]
    libraries = f"{site}/nvidia_pytriton.libs"
    return [home / "bin/tritonserver", *flags], {
        "PATH": f"{PEERS}/triton/bin:/usr/bin:/bin",
        "LD_LIBRARY_PATH": libraries,
    }


def _mlserver(model: Path, folder: Path, ports: list[int]) -> Launch:
    shutil.copy(Path(__file__).with_name("mlserver_model.py"), folder)
    names = "grpc_port", "http_port", "metrics_port"
    settings = {
        "host": "127.0.0.1",
        "parallel_workers": 0,
        "debug": False,
        **dict(zip(names, ports, strict=True)),
    }
    (folder / "settings.json").write_text(json.dumps(settings))
    runtime = {
        "name": "m",
        "implementation": "mlserver_model.Model",
        "parameters": {"uri": str(model)},
    }
    (folder / "model-settings.json").write_text(json.dumps(runtime))
    return [PEERS / "mlserver/bin/mlserver", "start", folder], {}


def _answers(address: str) -> bool:
    try:
        with InferenceServerClient(address) as client:
            return bool(client.is_model_ready("m"))
    except InferenceServerException as error:
        # All that the echo says.
        return "UNIMPLEMENTED" in str(error.status())


@contextmanager
def all_servers(model: Path, scratch: Path) -> Iterator[dict[str, str]]:
    """Their gRPC addresses, by name."""
    recipes: dict[str, Callable[[Path, Path, list[int]], Launch]] = {
        "echo": lambda _, __, ports: ([LOAD, "echo", f"127.0.0.1:{ports[0]}"], {}),
        "Assay": _assay,
        "Triton, an instance a core": partial(_triton, joins=False),
        "Triton, dynamic batching": partial(_triton, joins=True),
        "MLServer": _mlserver,
    }
    addresses = {}
    with ExitStack() as stack:
        for index, (name, recipe) in enumerate(recipes.items()):
            (folder := scratch / str(index)).mkdir()
            ports = free_ports(3)
            command, env = recipe(model, folder, ports)
            address = addresses[name] = f"127.0.0.1:{ports[0]}"
            log = scratch / f"{index}.log"
            stack.enter_context(
                running(command, log, partial(_answers, address), env=os.environ | env, cwd=folder)
            )
        yield addresses
