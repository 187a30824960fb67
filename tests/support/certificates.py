"""Throwaway certificates, made with the openssl command."""

import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Identity:
    cert: Path
    key: Path


def _make(folder, name, *flags):
    identity = Identity(folder / f"{name}.crt", folder / f"{name}.key")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2"
    files = "-out", identity.cert, "-keyout", identity.key
    words = [*command.split(), "-subj", f"/CN={name}", *files, *flags]
    subprocess.run(words, check=True, capture_output=True)
    return identity


class Authority:
    """`cert` is its own certificate."""

    def __init__(self, folder, name="authority"):
        self._folder = Path(folder)
        self._own = _make(self._folder, name, "-addext", "keyUsage=critical,keyCertSign")
        self.cert = self._own.cert

    def issue(self, name):
        """Good for a client, and for a server on loopback."""
        return _make(
            self._folder,
            name,
            "-CA",
            self.cert,
            "-CAkey",
            self._own.key,
            "-addext",
            "basicConstraints=critical,CA:FALSE",
            "-addext",
            "subjectAltName=DNS:localhost,IP:127.0.0.1",
        )
