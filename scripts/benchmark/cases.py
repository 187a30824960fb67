"""Finds the cases to time, and makes the large ones."""

import re
import shutil
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from scripts.benchmark import onnx_writer, tflite_writer
from scripts.benchmark.networks import NETWORKS, Array

MINILM_URL = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/onnx/model.onnx"
MINILM_TOKENS = 128


def load_numbered(folder: Path, prefix: str) -> list[Array]:
    count = len(list(folder.glob(f"{prefix}_*.npy")))
    return [np.load(folder / f"{prefix}_{index}.npy") for index in range(count)]


def save_inputs(folder: Path, arrays: list[Array]) -> list[Path]:
    paths = [folder / f"input_{index}.npy" for index in range(len(arrays))]
    for path, array in zip(paths, arrays, strict=True):
        np.save(path, array)
    return paths


@dataclass(frozen=True)
class Case:
    """A model, beside input_0.npy, input_1.npy and so on."""

    model: Path

    @property
    def format(self) -> str:
        return self.model.suffix[1:]

    @property
    def name(self) -> str:
        return self.model.parent.name

    def __str__(self) -> str:
        return f"{self.format}/{self.name}"

    def inputs(self, batch: int = 1) -> list[Array]:
        arrays = load_numbered(self.model.parent, "input")
        return arrays if batch == 1 else [np.concatenate([array] * batch) for array in arrays]


def _fetch_minilm(folder: Path) -> None:
    urllib.request.urlretrieve(MINILM_URL, folder / "model.onnx")
    tokens = np.random.default_rng(0).integers(1000, 30000, (1, MINILM_TOKENS))
    save_inputs(folder, [tokens, np.ones_like(tokens), np.zeros_like(tokens)])


def _recipes() -> Iterator[tuple[str, str, Callable[[Path], None]]]:
    for kind, write in ("tflite", tflite_writer.write), ("onnx", onnx_writer.write):
        for name, network in NETWORKS.items():
            yield kind, f"{name}_f32", partial(write, network, False)
            yield kind, f"{name}_int8", partial(write, network, True)
    yield "onnx", "minilm_l6_f32", _fetch_minilm


def _make(folder: Path, recipe: Callable[[Path], None]) -> None:
    """An interrupted recipe leaves nothing that a later run would take for a case."""
    unfinished = folder.with_suffix(".part")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(parents=True)
    recipe(unfinished)
    unfinished.rename(folder)


def find_cases(folders: list[Path], cache: Path, pattern: re.Pattern[str]) -> list[Case]:
    """Those under `folders`, then the large ones, which are made in `cache` if they are missing."""
    inputs = sorted(path for folder in folders for path in folder.rglob("input_0.npy"))
    models = [path.with_name(f"model.{kind}") for path in inputs for kind in ("tflite", "onnx")]
    cases = [Case(model) for model in models if model.exists()]
    for kind, name, recipe in _recipes():
        cases.append(Case(cache / kind / name / f"model.{kind}"))
        if pattern.search(str(cases[-1])) and not cases[-1].model.exists():
            _make(cases[-1].model.parent, recipe)
    return [case for case in cases if pattern.search(str(case))]
