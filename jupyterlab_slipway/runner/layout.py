"""Keys in the store. docs/store.md describes them; src/core/store/layout.ts is their twin."""

from __future__ import annotations

from typing import NamedTuple

FORMAT_VERSION = 1
BLOBS = "v1/blobs"
_END_OF_TIME_MS = 10**13 - 1


def blob(sha256: str) -> str:
    return f"{BLOBS}/{sha256[:2]}/{sha256}"


def cache(name: str) -> str:
    return f"v1/cache/{name}"


def cancel(run_id: str) -> str:
    return f"v1/runs/{run_id}/cancel.json"


def checkpoints(run_id: str, step: str) -> str:
    return f"v1/checkpoints/{run_id}/{step}/"


def run(run_id: str) -> str:
    return f"v1/runs/{run_id}/run.json"


def run_index(run_id: str, created_ms: int) -> str:
    return f"v1/index/runs/{_END_OF_TIME_MS - created_ms:013d}.{run_id}"


class Replica(NamedTuple):
    """One process's share of a run: a rank of an attempt at a step."""

    run: str
    step: str
    attempt: str
    rank: str

    def record(self, name: str) -> str:
        return f"v1/runs/{self.run}/steps/{self.step}/{self.attempt}/{self.rank}/{name}.json"

    def order(self) -> str:
        return f"v1/runs/{self.run}/steps/{self.step}/{self.attempt}/order.json"

    def round(self, number: int) -> str:
        return f"v1/runs/{self.run}/steps/{self.step}/{self.attempt}/rounds/{number}/"

    def reuse_index(self, key: str, finished_ms: int) -> str:
        return f"v1/index/reuse/{key}/{_END_OF_TIME_MS - finished_ms:013d}.{'.'.join(self)}"

    def journal_chunks(self) -> str:
        return f"v1/journals/{self.run}/{self.step}/{self.attempt}/{self.rank}/"

    def journal_chunk(self, offset: int) -> str:
        return f"{self.journal_chunks()}{offset:015d}"

    def result_index(self, finished_ms: int) -> str:
        return f"v1/index/results/{_END_OF_TIME_MS - finished_ms:013d}.{'.'.join(self)}"

    def made_index(self, sha256: str) -> str:
        return f"v1/index/uses/{sha256}/made.{'.'.join(self)}"
