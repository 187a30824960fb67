"""Runs clang-tidy on each source file that has changed since it last passed.

A pass is remembered under a hash of the file, all that it includes, its compile command and the
configuration, so checkouts share the cache.
"""

import argparse
import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CLANG_TIDY = "clang-tidy-19"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "assay", "tidy")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def hash_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def files_by_object(build: Path) -> dict[str, list[Path]]:
    """Each object file, with its source and all that this includes."""
    records = output_of("ninja", "-C", build, "-t", "deps").strip().split("\n\n")
    return {
        record.split(":")[0]: [build / line.strip() for line in record.splitlines()[1:]]
        for record in records
    }


def tidy(build: Path, source: Path, marker: Path) -> bool:
    command = [CLANG_TIDY, "--quiet", "-p", str(build), str(source)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        marker.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder that is up to date")
    build = parser.parse_args().build.resolve()

    CACHE.mkdir(parents=True, exist_ok=True)
    setup = output_of(CLANG_TIDY, "--version").splitlines()[0] + hash_of(ROOT / ".clang-tidy")
    files = files_by_object(build)
    markers = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if not source.is_relative_to(build):
            words = entry["command"].split()
            hashes = sorted(map(hash_of, files[words[words.index("-o") + 1]]))
            parts = [setup, entry["command"].replace(str(ROOT), ""), *hashes]
            markers[source] = CACHE / hashlib.sha256("\n".join(parts).encode()).hexdigest()

    stale = [source for source, marker in markers.items() if not marker.exists()]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda source: tidy(build, source, markers[source]), stale))
    print(f"clang-tidy: {len(stale)} of {len(markers)} files checked, {passed.count(False)} failed")
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
