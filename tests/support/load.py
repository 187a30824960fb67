"""Bounded load on a server, from threads that check every answer."""

import collections
import threading

import grpc


class Load:
    """Inside a `with`, `threads` threads keep calling `call(turn)`.

    `outcomes` counts "OK", gRPC's codes, and any other exception by its text.
    """

    def __init__(self, call, threads=4):
        self.outcomes = collections.Counter()
        self._call, self._lock, self._is_done = call, threading.Lock(), False
        self._threads = [threading.Thread(target=self._run, args=(i,)) for i in range(threads)]

    def _run(self, turn):
        while not self._is_done:
            outcome = "OK"
            try:
                self._call(turn)
            except grpc.RpcError as error:
                outcome = error.code().name
            except Exception as error:
                outcome = repr(error)
            with self._lock:
                self.outcomes[outcome] += 1
            turn += len(self._threads)

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._is_done = True
        for thread in self._threads:
            thread.join()
