"""What was acknowledged stays whole, through crashes, a full disk and damage."""

import contextlib
import hashlib
import itertools
import json
import random
import subprocess
import threading
import time

import grpc
import numpy as np
import pytest

from tests.e2e import serving
from tests.e2e.serving import assert_affine_answers, refused
from tests.support.needs import require
from tests.support.server import LONG, Server, chunks, wait_until

MODELS = [serving.weighted(50_000, seed).SerializeToString() for seed in range(4)]
SEEDS = {"sha256:" + hashlib.sha256(model).hexdigest(): seed for seed, model in enumerate(MODELS)}


class Ledger:
    """Uploads and deletes until the server dies, and notes what it acknowledged."""

    def __init__(self):
        self.kept, self.deleted, self.numbers = {}, set(), []

    def churn(self, server, seed):
        choose = random.Random(seed)
        with contextlib.suppress(grpc.RpcError):
            for _ in itertools.count():
                name, model = choose.choice("ab"), choose.choice(MODELS)
                info = server.models.Upload(iter([{"name": name}, *chunks(model, 32 << 10)])).model
                key = (name, info.version)
                self.numbers.append(key)
                if choose.random() < 0.1:
                    self.kept[key] = info.digest
                else:
                    server.models.DeleteModel({"name": name, "version": info.version})
                    self.deleted.add(key)

    def check(self, server, run_all):
        listed = server.models.ListModels({"page_size": 1000}).models
        stored = {(model.name, model.version): model.digest for model in listed}
        assert self.kept.items() <= stored.items() and not self.deleted & stored.keys()
        assert len(set(self.numbers)) == len(self.numbers)
        blobs = {f"sha256:{p.name}": p for p in (server.store / "blobs/sha256").iterdir()}
        assert blobs.keys() == set(stored.values()) and not list(
            (server.store / "incoming").iterdir()
        )
        assert all(path.read_bytes() == MODELS[SEEDS[digest]] for digest, path in blobs.items())
        for (name, version), digest in stored.items() if run_all else ():
            answer = server.inference.ModelInfer(
                serving.weighted_request(name, model_version=str(version))
            )
            weights = np.random.default_rng(SEEDS[digest]).random(50_000, np.float32)
            assert answer.raw_output_contents == [weights.tobytes()]
        # So that blobs keep coming and going.
        for name, version in stored if len(stored) > 8 else ():
            server.models.DeleteModel({"name": name, "version": version})
            self.kept.pop((name, version), None)
            self.deleted.add((name, version))


def test_kills_in_uploads_and_deletes_lose_nothing(tmp_path):
    ledger, kills = Ledger(), 200 if LONG else 25
    for kill in range(kills + 1):
        with Server(tmp_path) as server:
            ledger.check(server, run_all=kill % 5 == 0)
            if kill == kills:
                break
            before = len(ledger.numbers)
            threads = [
                threading.Thread(target=ledger.churn, args=(server, 3 * kill + i)) for i in range(3)
            ]
            for thread in threads:
                thread.start()
            wait_until(lambda before=before: len(ledger.numbers) > before)
            time.sleep(random.Random(kill).uniform(0, 0.05))
            server.process.kill()
            server.wait()
            for thread in threads:
                thread.join()
    print(f"{kills} kills, {len(ledger.numbers)} uploads, {len(ledger.deleted)} deletes")


def test_a_full_disk_refuses_uploads_and_still_deletes(tmp_path):
    small_disk = [
        "bwrap",
        "--die-with-parent",
        "--dev-bind",
        "/",
        "/",
        "--size",
        "262144",
        "--tmpfs",
        tmp_path,
    ]
    works = subprocess.run([*small_disk, "true"], capture_output=True).returncode == 0
    require(works, "way to mount a small disk")
    with Server(tmp_path, prefix=small_disk) as server:
        try:
            with refused("RESOURCE_EXHAUSTED", "No space"):
                server.upload("large", serving.weighted(100_000).SerializeToString())
            with refused("RESOURCE_EXHAUSTED", "No space"):
                for offset in range(1000):
                    server.upload("affine", serving.affine(float(offset)))
            assert len(server.models.ListModels({}).models) == offset > 1
            assert_affine_answers(server, offset=offset - 1)
            [pid] = server.workers()
            with (
                contextlib.suppress(OSError),
                open(f"/proc/{pid}/root{tmp_path}/rest", "wb") as rest,
            ):
                rest.write(bytes(262144))
            server.models.DeleteModel({"name": "affine"})
            assert server.upload("affine", serving.affine()).model.version == offset + 1
        finally:
            server.process.kill()
            server.wait()


@pytest.mark.parametrize("damage", ["flipped", "cut", "missing"])
def test_a_damaged_blob_is_never_served_and_an_upload_mends_it(tmp_path, damage):
    with Server(tmp_path) as server:
        server.upload("affine", serving.affine(1.0))
        [blob] = (tmp_path / "blobs/sha256").iterdir()
        if damage == "missing":
            blob.unlink()
        else:
            # The first is still a valid model, with another weight.
            blob.write_bytes(serving.affine(1.5).build() if damage == "flipped" else b"x")
        for _ in range(2):
            with refused("DATA_LOSS", "damaged"):
                assert_affine_answers(server)
        assert "damaged" in server.inference.RepositoryIndex({}).models[0].reason
        server.upload("copy", serving.affine(1.0))
        assert_affine_answers(server)


def test_a_report_of_another_rule_set_is_refreshed(tmp_path):
    with Server(tmp_path) as server:
        current = server.upload("affine", serving.affine()).report.rule_set
    path = tmp_path / "models/affine/1.json"
    stale = {"report": {"valid": True, "ruleSet": "0.0.1"}, "reportContext": "sha256:0"}
    path.write_text(json.dumps(json.loads(path.read_text()) | stale))
    with Server(tmp_path) as server:
        report = server.models.GetModel({"model": {"name": "affine"}}).report
    assert report.rule_set == json.loads(path.read_text())["report"]["ruleSet"] == current
    assert report.inputs[0].name == "x"
