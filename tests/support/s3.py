"""A real S3 server, SeaweedFS, on loopback, and a proxy before it that fails on demand."""

import contextlib
import http.client
import http.server
import json
import threading
from xml.etree import ElementTree

from tests.support.needs import tool
from tests.support.processes import fetch, free_ports, running

KEY, SECRET = "test-key", "test-secret"


class S3:
    """`env` leads Assay to it. Its bucket "open" also takes unsigned requests."""

    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self.env = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "no_proxy": "*",
        }

    def put(self, key, data):
        fetch(f"{self.url}/open/{key}", data, {"Content-Type": "application/octet-stream"}, "PUT")

    def get(self, key):
        return fetch(f"{self.url}/open/{key}")

    def keys(self, prefix):
        listing = ElementTree.fromstring(fetch(f"{self.url}/open?list-type=2&prefix={prefix}"))
        return [key.text.removeprefix(prefix) for key in listing.iterfind(".//{*}Key")]


@contextlib.contextmanager
def seaweedfs(folder):
    weed = tool("weed")
    signer = {
        "name": "test",
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    anyone = {
        "name": "anonymous",
        "actions": [f"{action}:open" for action in ("Admin", "Read", "Write", "List")],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [signer, anyone]}))
    names = [
        f"{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = free_ports(len(names))
    command = [weed, "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={folder}"]
    command += [f"-s3.config={folder}/s3.json", "-s3.port.iceberg=0", "-master.telemetry=false"]
    command += [
        "-master.volumeSizeLimitMB=256",
        "-volume.max=50",
        "-master.raftHashicorp",
        "-master.electionTimeout=1s",
    ]
    command += [f"-{name}={port}" for name, port in zip(names, ports, strict=True)]
    s3 = S3(ports[0])

    def is_ready():
        with contextlib.suppress(OSError):
            fetch(f"{s3.url}/open", b"", method="PUT")
        s3.put("ready", b"x" * 100_000)
        return True

    with running(command, folder / "log", is_ready, cwd=folder):
        yield s3


@contextlib.contextmanager
def faulty_proxy(s3, fault_for):
    """Its URL. `fault_for(verb, path)` says what befalls a request: "busy", "lost" or "cut"."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            fault = fault_for(self.command, self.path)
            if fault == "busy":
                return self.send_error(503)
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", s3.port)) as behind:
                behind.request(self.command, self.path, body, dict(self.headers))
                answer = behind.getresponse()
                data = answer.read()
            if fault != "lost":
                self.send_response_only(answer.status)
                for name, value in answer.getheaders():
                    if name != "Transfer-Encoding":
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data[: len(data) // 2] if fault == "cut" else data)

        do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = relay

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()
