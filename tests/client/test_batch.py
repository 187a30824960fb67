"""`assay batch`, in process and through a server."""

import json
import subprocess

import numpy as np
import pytest

from tests.e2e import serving
from tests.support.assay_cli import ASSAY, assay, environment
from tests.support.onnx_builder import Graph
from tests.support.server import LONG, Server, wait_until


@pytest.fixture
def affine(save):
    return save(serving.affine())


@pytest.fixture(params=["in process", "through a server"])
def model(request, affine, tmp_path):
    """The words that name the affine model."""
    if request.param == "in process":
        yield [affine]
        return
    with Server(tmp_path / "store", "--max-queued-requests=1") as server:
        server.upload("affine", serving.affine())
        yield ["affine", "--server", server.grpc]


def batch(model, inputs, outputs, *flags, status=0, env=()):
    words = "--inputs", inputs, "--outputs", outputs, "--format", "json"
    result = assay("batch", *model, *words, *flags, env=env)
    assert result.returncode == status, result.stderr
    if not result.stdout:
        return result.stderr
    counts = json.loads(result.stdout)
    return {key: float(value) for key, value in counts.items()}


def save_rows(path, count):
    rows = np.arange(3 * count, dtype=np.float32).reshape(count, 3)
    np.save(path, rows)
    return rows


def sums(folder):
    return np.concatenate([np.load(path)["output_0"] for path in sorted(folder.glob("*.out.npz"))])


def test_a_folder_with_bad_samples(model, tmp_path):
    inputs, outputs, x = tmp_path / "in", tmp_path / "out", np.float32([[1, 2, 3]])
    (inputs / "deep").mkdir(parents=True)
    np.save(inputs / "a.npy", x)
    np.savez_compressed(inputs / "a.npz", x=x + 1, label=7)
    np.savez(inputs / "deep/b.npz", x[0] + 2)
    np.save(inputs / "wide.npy", np.float32([[1, 2]]))
    (inputs / "cut.npz").write_bytes((inputs / "a.npz").read_bytes()[:50])
    for ignored in "._a.npy", "notes.txt":
        (inputs / ignored).write_text("?")

    counts = batch(model, inputs, outputs, status=1)
    assert (counts["samples"], counts["written"], counts["failed"]) == (5, 3, 2)
    for shift, name in enumerate(["a.npy", "a.npz", "deep/b.npz"]):
        result = np.load(outputs / f"{name}.out.npz")
        assert [result[f"output_{i}"].tolist() for i in (0, 1)] == [
            (x + shift + 1).tolist(),
            (2 * (x + shift)).tolist(),
        ]
    assert "request/dimensions" in (outputs / "wide.npy.error.txt").read_text()
    assert "not a whole .npz" in (outputs / "cut.npz.error.txt").read_text()

    np.save(inputs / "wide.npy", x)
    counts = batch(model, inputs, outputs, status=1)
    assert (counts["written"], counts["skipped"], counts["failed"]) == (1, 3, 1)
    assert not (outputs / "wide.npy.error.txt").exists()


def test_one_large_array(model, tmp_path):
    rows = save_rows(tmp_path / "rows.npy", 300)
    assert batch(model, tmp_path / "rows.npy", tmp_path / "out")["written"] == 300
    np.testing.assert_array_equal(sums(tmp_path / "out"), rows + 1)


def test_an_array_for_each_input_of_a_model_without_rows(tmp_path):
    graph = Graph()
    graph.output(graph.node("Sub", *(graph.input("float32", [3], name) for name in "ab")))
    (tmp_path / "m.onnx").write_bytes(graph.model().SerializeToString())
    rows = save_rows(tmp_path / "a.npy", 5)
    np.save(tmp_path / "b.npy", (3 * rows).astype(">f4"))
    batch(
        [tmp_path / "m.onnx"],
        f"b={tmp_path}/b.npy",
        tmp_path / "out",
        "--inputs",
        tmp_path / "a.npy",
    )
    np.testing.assert_array_equal(sums(tmp_path / "out"), -2 * rows.ravel())


@pytest.mark.parametrize("kind", ["array", "folder"])
def test_shards_cover_every_sample_once(affine, tmp_path, kind):
    inputs = tmp_path / "in.npy"
    rows = save_rows(inputs, 60)
    if kind == "folder":
        (inputs := tmp_path / "in").mkdir()
        for index, row in enumerate(rows):
            np.save(inputs / f"{index:02}.npy", row)
    counts = [batch([affine], inputs, tmp_path / "out", f"--shard={i}/3") for i in range(3)]
    assert sum(c["samples"] for c in counts) == sum(c["written"] for c in counts) == 60
    assert min(c["samples"] for c in counts) > 10
    np.testing.assert_array_equal(sums(tmp_path / "out"), rows + 1)


def test_resumes_after_kills_and_writes_each_output_once(affine, tmp_path):
    rows, outputs = save_rows(tmp_path / "rows.npy", 6000), tmp_path / "out"

    def written():
        return {p.name: (p.stat().st_ino, p.stat().st_mtime_ns) for p in outputs.glob("[0-9]*.npz")}

    before = {}
    for _ in range(3):
        words = [ASSAY, "batch", affine, "--inputs", tmp_path / "rows.npy", "--outputs", outputs]
        with subprocess.Popen(words, env=environment(False, {})) as process:
            wait_until(lambda count=len(before): len(list(outputs.glob("[0-9]*"))) > count)  # noqa: B008
            process.kill()
        assert before.items() <= (before := written()).items()
    counts = batch([affine], tmp_path / "rows.npy", outputs)
    assert 0 < counts["skipped"] == len(before) and before.items() <= written().items()
    assert len(list(outputs.iterdir())) == len(rows) + 1
    np.testing.assert_array_equal(sums(outputs), rows + 1)


@pytest.mark.parametrize("kind", ["array", "folder"])
def test_memory_does_not_grow_with_the_samples(affine, tmp_path, kind):
    peaks = []
    for count in (10_000, 100_000) if LONG else (2_000, 20_000):
        inputs = tmp_path / f"{count}.npy"
        save_rows(inputs, count)
        if kind == "folder":
            save_rows(tmp_path / "one.npy", 1)
            sample = (tmp_path / "one.npy").read_bytes()
            (inputs := tmp_path / str(count)).mkdir()
            for index in range(count):
                (inputs / f"{index}.npy").write_bytes(sample)
        peaks.append(batch([affine], inputs, tmp_path / f"out{count}")["peakMemoryBytes"])
    print(kind, peaks)
    assert peaks[1] <= 1.1 * peaks[0]


def test_what_cannot_start_says_why(affine, save, tmp_path):
    rows, out = tmp_path / "rows.npy", tmp_path / "out"
    np.save(tmp_path / "fortran.npy", np.asfortranarray(save_rows(rows, 4)))
    (tmp_path / "cut.npy").write_bytes(rows.read_bytes()[:-1])
    (tmp_path / "empty").mkdir()
    batch([affine], rows, out)
    other = save(serving.affine(2.0), "other.tflite")
    for model, inputs, outputs, flags, cause in [
        (other, rows, out, [], "another model"),
        (affine, rows, out, ["--shard=3/3"], "from 0 to N - 1"),
        (affine, tmp_path, out, [], "inside --inputs"),
        (affine, tmp_path / "empty", out, [], "no .npy or .npz"),
        (affine, tmp_path / "absent", out, [], "absent"),
        (affine, tmp_path / "cut.npy", out, [], "truncated"),
        (affine, tmp_path / "fortran.npy", out, [], "Fortran"),
        (affine, rows, affine / "out", [], "Not a directory"),
    ]:
        assert cause in batch([model], inputs, outputs, *flags, status=2)
