"""Other programs' servers, on loopback."""

import contextlib
import os
import signal
import socket
import subprocess
import urllib.request

from tests.support.server import wait_until


def free_ports(count):
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [taken.getsockname()[1] for taken in held]


def fetch(url, data=None, headers=(), method=None):
    """The body. Raises OSError for any failure."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(
        urllib.request.Request(url, data, dict(headers), method=method), timeout=60
    ) as answer:
        return answer.read()


@contextlib.contextmanager
def running(command, log, is_ready, **how):
    """`is_ready` may raise OSError. The process leads a group, all of which is ended."""

    def check():
        assert process.poll() is None, log.read_text()[-4000:]
        with contextlib.suppress(OSError):
            return is_ready()

    with log.open("w") as output:
        words = list(map(str, command))
        process = subprocess.Popen(
            words, stdout=output, stderr=output, start_new_session=True, **how
        )
    try:
        wait_until(check)
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
