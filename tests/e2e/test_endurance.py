"""The server under load while things go wrong. ASSAY_LONG=1 makes these take minutes."""

import contextlib
import os
import signal
import time

import numpy as np

from tests.corpus.test_corpus import CORPUS
from tests.e2e import serving
from tests.e2e.serving import X, refused
from tests.support.load import Load
from tests.support.needs import require
from tests.support.server import LONG, Server, wait_until

SECONDS = 60 if LONG else 3


def checked_calls(server, names=("a", "b")):
    for offset, name in enumerate(names):
        server.upload(name, serving.affine(float(offset)))

    def call(turn):
        offset, x = turn % len(names), X + turn % 1000
        answer = server.inference.ModelInfer(serving.affine_request(names[offset], x))
        assert answer.raw_output_contents == [(x + offset).tobytes(), (2 * x).tobytes()]

    return call


def test_workers_are_killed_every_second_and_no_answer_is_wrong(tmp_path):
    with Server(tmp_path) as server, Load(checked_calls(server), threads=9) as load:
        for _ in range(SECONDS):
            time.sleep(1)
            for pid in wait_until(lambda: len(server.workers()) == 2 and server.workers()):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        wait_until(lambda: len(server.events("worker_started")) >= 2 * SECONDS + 2)
    print(dict(load.outcomes), len(server.events("worker_died")), "deaths")
    assert set(load.outcomes) == {"OK"}


def test_endless_loops_stop_at_their_deadline_while_others_answer(tmp_path):
    require(CORPUS.is_dir(), "corpus in ../shared")
    endless = serving.affine_request("loop", np.float32(0), {"name": ""})
    with Server(tmp_path) as server, Load(checked_calls(server)) as load:
        server.upload("loop", (CORPUS / "nested_while/model.tflite").read_bytes())
        count = os.cpu_count() + 2
        calls = [server.inference.ModelInfer.future(endless, timeout=SECONDS) for _ in range(count)]
        wait_until(lambda: len(server.events("worker_started")) == 3)
        before = load.outcomes["OK"]
        wait_until(lambda: load.outcomes["OK"] > before + 100)
        assert not any(call.done() for call in calls)
        assert {call.code().name for call in calls} == {"DEADLINE_EXCEEDED"}
        wait_until(lambda: server.metric("assay_inferences_total", model="loop") == count)
        with refused("DEADLINE_EXCEEDED"):
            server.inference.ModelInfer(
                endless | {"parameters": {"timeout": {"int64_param": 1000}}}
            )
    print(dict(load.outcomes))
    assert set(load.outcomes) == {"OK"} and not server.events("worker_stuck")


def test_ten_times_the_capacity_is_refused_and_memory_stays_level(tmp_path):
    queue = 4
    capacity = max(len(os.sched_getaffinity(0)), 2) + queue
    # Each holds its slot for 50 ms, and brings 256 KiB along.
    parameters = {
        "timeout": {"int64_param": 50_000},
        "ballast": {"string_param": "x" * (256 << 10)},
    }
    request, waits = serving.countdown_request(0) | {"parameters": parameters}, []

    def call(_):
        start = time.monotonic()
        future = server.inference.ModelInfer.future(request)
        if future.code().name == "RESOURCE_EXHAUSTED":
            waits.append(time.monotonic() - start)
        future.result()

    with Server(tmp_path, f"--max-queued-requests={queue}") as server:
        server.upload("countdown", serving.countdown())
        with Load(call, threads=10 * capacity) as load:
            memory = []
            for _ in range(10 * SECONDS):
                time.sleep(0.1)
                memory.append(server.resident_bytes() >> 20)
                assert server.metric("assay_queued_requests") <= queue
        server.inference.ModelInfer(serving.countdown_request(5))
    half = len(memory) // 2
    print(
        dict(load.outcomes),
        f"median refusal {np.median(waits) * 1000:.0f} ms",
        max(memory[:half]),
        max(memory[half:]),
        "MiB",
    )
    assert set(load.outcomes) == {"RESOURCE_EXHAUSTED", "DEADLINE_EXCEEDED"}
    assert max(memory[half:]) <= 1.25 * max(memory[:half])


def test_200_loads_and_unloads_give_their_memory_back(tmp_path):
    with Server(tmp_path) as server:
        server.upload("m", serving.weighted(500_000).SerializeToString())
        loaded, unloaded = [], []
        for _ in range(200):
            server.inference.RepositoryModelLoad({"model_name": "m"})
            server.inference.ModelInfer(serving.weighted_request("m"))
            loaded.append(server.resident_bytes())
            server.inference.RepositoryModelUnload({"model_name": "m"})
            unloaded.append(server.resident_bytes())
            assert server.workers() == []
    print(
        "KiB loaded",
        loaded[0] >> 10,
        loaded[-1] >> 10,
        "unloaded",
        unloaded[0] >> 10,
        unloaded[-1] >> 10,
    )
    assert loaded[-1] <= 1.1 * loaded[0] and unloaded[-1] <= 1.1 * unloaded[0]
