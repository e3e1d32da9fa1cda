import json

import pytest

from jupyterlab_slipway.runner import allowance, layout
from jupyterlab_slipway.runner.journal import Journal
from jupyterlab_slipway.runner.store import FolderStore


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(allowance, "FREE_BYTES", 10_000)
    monkeypatch.setattr(allowance, "TAIL_BYTES", 1000)


def test_a_flood_keeps_its_start_its_end_and_its_error_and_names_the_gap(tmp_path, monkeypatch):
    monkeypatch.setattr(allowance, "BYTES_PER_SECOND", 0)
    replica, spool = layout.Replica("run", "step", "1", "0"), tmp_path / "spool"
    journal = Journal(FolderStore(tmp_path / "store"), replica, spool)
    for number in range(5000):
        journal.add({"type": "stream", "text": f"{number:04}"})
    journal.add({"type": "cell", "index": 1})
    journal.add({"type": "error", "traceback": ["x" * 2000]})
    assert journal.close()["size"] < 14_000

    lines = spool.read_bytes().splitlines(keepends=True)
    events = [json.loads(line) for line in lines]
    printed = [event["text"] for event in events if event["type"] == "stream"]
    warning, gap = (event["text"] for event in events if event["type"] == "note")
    assert (printed[0], printed[-1]) == ("0000", "4999")
    assert "past the limit" in warning
    assert gap == f"{(5000 - len(printed)) * len(lines[0]):,} bytes of output are left out here."
    assert [event["type"] for event in events[-2:]] == ["cell", "error"]


def test_past_the_limit_a_slow_writer_loses_nothing_and_a_fast_one_is_sampled(monkeypatch):
    now, written = [0.0], []
    monkeypatch.setattr(allowance.time, "monotonic", lambda: now[0])
    spent = allowance.Allowance(written.append, written=10_000)

    def write_for_a_minute(lines_a_second):
        written.clear()
        for _ in range(60 * lines_a_second):
            now[0] += 1 / lines_a_second
            spent.add("stream", b"x" * 100)
        return sum(len(line) for line in written if isinstance(line, bytes))

    assert write_for_a_minute(16) == 60 * 1600
    assert write_for_a_minute(1000) == pytest.approx(60 * (2000 + 400), abs=1000)
