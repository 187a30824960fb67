"""Runs clang-tidy on each source file that has changed since it last passed.

A pass is remembered under a hash of the file, all that it includes, its compile command and the
configuration, so checkouts share the cache.

Most of clang-tidy's time goes to system headers. So a few files with the same flags are first
checked as one, and each alone only if that fails, as it also does when their names clash.
"""

import argparse
import functools
import hashlib
import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CLANG_TIDY = "clang-tidy-19"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "assay", "tidy")
FILES_TOGETHER = 5


@dataclass(frozen=True)
class Source:
    path: Path
    flags: tuple[str, ...]
    # Exists once the file has passed.
    marker: Path
    # Highway does that for each target, and only for the first such file.
    includes_itself: bool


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


def find_sources(build: Path) -> list[Source]:
    setup = output_of(CLANG_TIDY, "--version").splitlines()[0] + hash_of(ROOT / ".clang-tidy")
    files = files_by_object(build)
    sources = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        path = Path(entry["file"])
        if path.is_relative_to(build):
            continue
        words = shlex.split(entry["command"])
        output = words.index("-o")
        included = files[words[output + 1]]
        parts = [setup, entry["command"].replace(str(ROOT), ""), *sorted(map(hash_of, included))]
        sources[path] = Source(
            path,
            flags=tuple(words[1:output]),
            marker=CACHE / hashlib.sha256("\n".join(parts).encode()).hexdigest(),
            includes_itself=any(file.name == "foreach_target.h" for file in included),
        )
    return list(sources.values())


def groups_of(sources: list[Source]) -> Iterator[list[Source]]:
    by_flags = defaultdict(list)
    for source in sources:
        if source.includes_itself:
            yield [source]
        else:
            by_flags[source.flags].append(source)
    for alike in by_flags.values():
        # Neighbours are the likeliest to clash.
        count = math.ceil(len(alike) / FILES_TOGETHER)
        yield from (alike[first::count] for first in range(count))


def tidy(build: Path, path: Path, flags: tuple[str, ...]) -> subprocess.CompletedProcess[str]:
    command = [CLANG_TIDY, "--quiet", f"--config-file={ROOT}/.clang-tidy", str(path), "--", *flags]
    return subprocess.run(command, cwd=build, capture_output=True, text=True)


def pass_together(build: Path, group: list[Source]) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as joined:
        joined.writelines(f'#include "{source.path}"\n' for source in group)
        joined.flush()
        return tidy(build, Path(joined.name), group[0].flags).returncode == 0


def passes_alone(build: Path, source: Source) -> bool:
    result = tidy(build, source.path, source.flags)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def count_failures(build: Path, group: list[Source]) -> int:
    all_pass = len(group) > 1 and pass_together(build, group)
    passed = [source for source in group if all_pass or passes_alone(build, source)]
    for source in passed:
        source.marker.touch()
    return len(group) - len(passed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder that is up to date")
    build = parser.parse_args().build.resolve()

    CACHE.mkdir(parents=True, exist_ok=True)
    sources = find_sources(build)
    stale = [source for source in sources if not source.marker.exists()]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failed = sum(pool.map(functools.partial(count_failures, build), groups_of(stale)))
    print(f"clang-tidy: {len(stale)} of {len(sources)} files checked, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
