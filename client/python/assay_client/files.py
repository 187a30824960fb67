"""A model's files, as chunks."""

import contextlib
import io
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

CHUNK_BYTES = 1 << 20
FilePath = str | os.PathLike[str]


@contextlib.contextmanager
def open_model(
    model: FilePath | bytes, weights: Sequence[FilePath]
) -> Iterator[dict[str, BinaryIO]]:
    """By the names that they are sent under. `weights` are relative to the model's folder."""
    path = Path("model") if isinstance(model, bytes) else Path(model)
    with contextlib.ExitStack() as stack:
        files: dict[str, BinaryIO] = {}
        if isinstance(model, bytes):
            files[""] = io.BytesIO(model)
        else:
            files[f"./{path.name}"] = stack.enter_context(path.open("rb"))
        for weight in weights:
            name = os.path.relpath(path.parent / weight, path.parent)
            files[Path(name).as_posix()] = stack.enter_context((path.parent / weight).open("rb"))
        yield files


def chunks_of(files: dict[str, BinaryIO]) -> Iterator[dict[str, Any]]:
    for name, file in files.items():
        file.seek(0)
        yield {"chunk": {"name": name, "data": file.read(CHUNK_BYTES)}}
        while data := file.read(CHUNK_BYTES):
            yield {"chunk": {"data": data}}
