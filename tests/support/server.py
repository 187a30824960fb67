"""Starts `assay serve` on free loopback ports, and talks to it as an outside client would.

with Server(tmp_path / "store") as server:
    assay("push", model, "--name", "m", "--server", server.grpc)
"""

import contextlib
import functools
import http.client
import json
import os
import re
import subprocess
import tempfile
import threading
import time
import types
from pathlib import Path

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from tests.support.assay_cli import ASSAY, ROOT, environment

# Only a hang takes this long.
PATIENCE = int(os.environ.get("ASSAY_PATIENCE", 120))
# Has the tests of endurance take minutes, and not seconds.
LONG = bool(os.environ.get("ASSAY_LONG"))


def wait_until(condition):
    """Returns the first true result of `condition()`."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


def children_of(pid):
    children = []
    for task in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(OSError):
            children += map(int, (task / "children").read_text().split())
    return children


def status_bytes(pid, field):
    """A size in /proc/PID/status, or 0 for a process that has ended."""
    with contextlib.suppress(OSError, TypeError):
        return (
            int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10
        )
    return 0


@functools.cache
def _protos():
    """In a pool of their own, because tritonclient declares the same names."""
    files = [
        "assay/v1/service.proto",
        "assay/internal/rpc_status.proto",
        "inference/inference.proto",
    ]
    with tempfile.NamedTemporaryFile() as out:
        flags = [f"-I{ROOT / 'proto'}", "--include_imports", f"--descriptor_set_out={out.name}"]
        subprocess.run(["protoc", *flags, *files], check=True)
        descriptors = descriptor_pb2.FileDescriptorSet.FromString(out.read())
    pool = descriptor_pool.DescriptorPool()
    for file in descriptors.file:
        pool.Add(file)
    return pool


def message_type(name):
    return message_factory.GetMessageClass(_protos().FindMessageTypeByName(name))


def methods_of(service):
    return _protos().FindServiceByName(service).methods


def stub_for(channel, name, token=None):
    """Its methods take a request as a dict of fields, or an iterable of those for a stream."""
    stub = types.SimpleNamespace()
    for method in methods_of(name):
        request = message_type(method.input_type.full_name)
        sides = (method.client_streaming, method.server_streaming)
        kind = "_".join("stream" if streams else "unary" for streams in sides)
        call = getattr(channel, kind)(
            f"/{name}/{method.name}",
            lambda fields, request=request: request(**fields).SerializeToString(),
            message_type(method.output_type.full_name).FromString,
        )
        if token is not None:
            call = functools.partial(call, metadata=[("authorization", f"Bearer {token}")])
        setattr(stub, method.name, call)
    return stub


def chunks(model, size=1 << 20):
    """Stream messages for a model, which is bytes or a tflite_builder.Model."""
    data = model if isinstance(model, bytes) else model.build()
    return [{"chunk": {"data": data[at : at + size]}} for at in range(0, len(data), size)]


class Server:
    """`grpc`, `http` and `metrics` are its addresses; `models` and `inference` are stubs.

    `store` is a folder, an s3:// URL, or None for --model-repository. `prefix` is a command that
    the server runs under.
    """

    def __init__(self, store, *flags, opencl=False, env=(), prefix=()):
        self.store = store and Path(store)
        flags = flags if store is None else ("--store", store, *flags)

        self.lines = []
        free_ports = [f"--{name}=127.0.0.1:0" for name in ("grpc", "http", "metrics")]
        self.process = subprocess.Popen(
            [*prefix, ASSAY, "serve", *free_ports, *map(str, flags)],
            env=environment(opencl, env),
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        )
        self._reader = threading.Thread(target=self._read_log, daemon=True)
        self._reader.start()
        try:
            wait_until(lambda: self.events("serving") or not self._reader.is_alive())
            assert self.events("serving"), "".join(self.lines)
        except BaseException:
            self.process.kill()
            raise
        serving = self.events("serving")[0]
        self.grpc, self.http, self.metrics = serving["grpc"], serving["http"], serving["metrics"]
        self.channel = None
        self.connect()

    def connect(self, token=None, credentials=None, compression=None):
        """Puts the stubs on a new connection."""
        if self.channel is not None:
            self.channel.close()
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        if credentials is None:
            self.channel = grpc.insecure_channel(self.grpc, options, compression)
        else:
            self.channel = grpc.secure_channel(self.grpc, credentials, options, compression)
        self.models = stub_for(self.channel, "assay.v1.ModelService", token)
        self.inference = stub_for(self.channel, "inference.GRPCInferenceService", token)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.channel.close()
        if self.process.poll() is None:
            self.process.terminate()
            assert self.wait() == 0, "".join(self.lines)

    def _read_log(self):
        with self.process.stderr as log:
            for line in log:
                self.lines.append(line)

    def wait(self):
        """The exit status, once the server and its workers have all ended."""
        try:
            self._reader.join(PATIENCE)
            assert not self._reader.is_alive(), "the server or a worker lives on"
        finally:
            if self._reader.is_alive():
                self.process.kill()
        return self.process.wait()

    def events(self, name):
        entries = [json.loads(line) for line in self.lines if line.startswith("{")]
        return [entry for entry in entries if entry["event"] == name]

    def upload(self, name, model):
        return self.models.Upload(iter([{"name": name}, *chunks(model)]))

    def request(self, verb, path, body=None, headers=(), address=None, tls=None):
        """The response, with its `body` read. `tls` is an ssl.SSLContext."""
        address = address or self.http
        if tls is None:
            connection = http.client.HTTPConnection(address, timeout=PATIENCE)
        else:
            connection = http.client.HTTPSConnection(address, timeout=PATIENCE, context=tls)
        with contextlib.closing(connection):
            connection.request(verb, path, body, dict(headers))
            response = connection.getresponse()
            response.body = response.read()
        return response

    def get(self, path, address=None):
        """The status and the body."""
        response = self.request("GET", path, address=address)
        return response.status, response.body.decode()

    def post(self, path, body=b"", **headers):
        """The status and the parsed answer. A dict is sent as JSON."""
        body = json.dumps(body) if isinstance(body, dict) else body
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        response = self.request("POST", path, body, headers)
        return response.status, json.loads(response.body)

    def workers(self):
        """Their process ids."""
        return children_of(self.process.pid)

    def resident_bytes(self):
        """Of the server and its workers."""
        return sum(status_bytes(pid, "VmRSS") for pid in [self.process.pid, *self.workers()])

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        series = re.findall(
            rf"^{name}({{.*}})? (\S+)$", self.get("/metrics", self.metrics)[1], re.M
        )
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        return sum(float(value) for found, value in series if all(w in found for w in wanted))

    def stored_files(self):
        return sorted(str(p.relative_to(self.store)) for p in self.store.rglob("*") if p.is_file())
