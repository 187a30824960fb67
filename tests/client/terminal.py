import contextlib
import os
import pty
import subprocess

from tests.support.assay_cli import ASSAY


def assay_on_terminal(*words, **variables):
    """All that the command writes to a terminal."""
    reader, writer = pty.openpty()
    env = {"TERM": "xterm", "OCL_ICD_VENDORS": "/nonexistent", **variables}
    with subprocess.Popen([ASSAY, *map(str, words)], stdout=writer, stderr=writer, env=env):
        os.close(writer)
        written = b""
        # Linux reports the end of a terminal's output as an error.
        with contextlib.suppress(OSError):
            while piece := os.read(reader, 4096):
                written += piece
    os.close(reader)
    return written.decode()
