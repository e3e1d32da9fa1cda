"""Keys in the store. docs/store.md describes them; src/core/store/layout.ts is their twin."""

from __future__ import annotations

from typing import NamedTuple

FORMAT_VERSION = 1
BLOBS = "v1/blobs"
RECEIPTS = "v1/receipts/bundles/"
GRANTS = "v1/grants.json"
_END_OF_TIME_MS = 10**13 - 1


def _inverted(time_ms: int) -> str:
    """S3 lists only in ascending order, and the newest must come first."""
    return f"{_END_OF_TIME_MS - time_ms:013d}"


def blob(sha256: str) -> str:
    return f"{BLOBS}/{sha256[:2]}/{sha256}"


def cache(name: str) -> str:
    return f"v1/cache/{name}"


def cancel(run_id: str) -> str:
    return f"v1/runs/{run_id}/cancel.json"


def checkpoints(run_id: str, step: str) -> str:
    return f"v1/checkpoints/{run_id}/{step}/"


def pipeline(run_id: str) -> str:
    return f"v1/runs/{run_id}/pipeline/run.json"


def pipeline_index(pipeline_run: str) -> str:
    return f"v1/index/pipelines/{pipeline_run}.json"


def reuse_folder(step_key: str) -> str:
    return f"v1/index/reuse/{step_key}/"


def run_folder(run_id: str) -> str:
    return f"v1/runs/{run_id}/"


def step_folder(run_id: str, step: str) -> str:
    return f"v1/runs/{run_id}/steps/{step}/"


def touched(sha256: str) -> str:
    return f"v1/touched/{sha256[:2]}/{sha256}"


def verdict(run_id: str, step: str) -> str:
    return f"{step_folder(run_id, step)}verdict.json"


def run(run_id: str) -> str:
    return f"v1/runs/{run_id}/run.json"


def run_index(run_id: str, created_ms: int) -> str:
    return f"v1/index/runs/{_inverted(created_ms)}.{run_id}"


def want(sha256: str) -> str:
    return f"v1/wants/{sha256}"


class Replica(NamedTuple):
    """One process's share of a run: a rank of an attempt at a step."""

    run: str
    step: str
    attempt: str
    rank: str

    def record(self, name: str) -> str:
        return self.attempt_record(f"{self.rank}/{name}")

    def attempt_record(self, name: str) -> str:
        return f"{step_folder(self.run, self.step)}{self.attempt}/{name}.json"

    def order(self) -> str:
        return self.attempt_record("order")

    def round(self, number: int) -> str:
        return f"{step_folder(self.run, self.step)}{self.attempt}/rounds/{number}/"

    def reuse_index(self, key: str, finished_ms: int) -> str:
        return f"{reuse_folder(key)}{_inverted(finished_ms)}.{'.'.join(self)}"

    def journal_chunks(self) -> str:
        return f"v1/journals/{self.run}/{self.step}/{self.attempt}/{self.rank}/"

    def journal_chunk(self, offset: int) -> str:
        return f"{self.journal_chunks()}{offset:015d}"

    def usage(self, member: int, since_ms: int, until_ms: int) -> str:
        name = f"{member}.{since_ms:013d}.{until_ms:013d}.json"
        return f"v1/usage/{self.run}/{self.step}/{self.attempt}/{name}"

    def result_index(self, finished_ms: int) -> str:
        return f"v1/index/results/{_inverted(finished_ms)}.{'.'.join(self)}"

    def read_index(self, sha256: str, finished_ms: int) -> str:
        return f"v1/index/reads/{sha256}/{_inverted(finished_ms)}.{'.'.join(self)}"

    def made_index(self, sha256: str) -> str:
        return f"v1/index/uses/{sha256}/made.{'.'.join(self)}"
