import ctypes
import errno
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from jupyterlab_slipway.runner import account
from jupyterlab_slipway.runner.burst import link, progress, stage
from jupyterlab_slipway.runner.burst.keys import KeyFile
from jupyterlab_slipway.runner.handover.slots import Slots, UnavailableError
from jupyterlab_slipway.runner.s3 import AwayError
from jupyterlab_slipway.runner.store import FolderStore, StoreError
from jupyterlab_slipway.runner.task import Task
from jupyterlab_slipway.runner.values import machine
from jupyterlab_slipway.runner.values.imports import Imports
from jupyterlab_slipway.runner.values.units import Units


def test_keys_follow_their_file_until_they_expire(tmp_path):
    path = tmp_path / "keys.json"
    keys = KeyFile(str(path), uses_tls=False)
    path.write_text(json.dumps({"accessKey": "a\n", "secretKey": " s"}))
    assert keys.current()[:3] == ("a", "s", "")
    path.unlink()
    assert keys.current().access == "a"
    path.write_text(json.dumps({"accessKey": "b", "secretKey": "s", "expires": 1}))
    assert keys.current() is None


@pytest.mark.parametrize("text", ['{"accessKey": "hid\\nden", "secretKey": "hidden"}', "hidden"])
def test_a_faulty_key_is_not_quoted(tmp_path, text):
    (tmp_path / "keys.json").write_text(text)
    with pytest.raises(StoreError, match="keys cannot be read") as caught:
        KeyFile(str(tmp_path / "keys.json"), uses_tls=False).current()
    assert "hid" not in str(caught.value)


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def test_an_outage_is_waited_out_while_cells_run_and_for_an_hour_after(monkeypatch):
    def ask():
        raise AwayError("away")

    monkeypatch.setattr(link, "time", clock := Clock())
    monkeypatch.setattr(link, "give_up", sys.exit)
    with pytest.raises(SystemExit, match="60 minutes"):
        link.Link(is_working=lambda: clock.now < 5 * 3600).persist(ask)
    assert clock.now == pytest.approx(6 * 3600, abs=5)


def test_a_name_that_never_resolved_is_given_up_after_a_minute(monkeypatch):
    def ask():
        raise AwayError("away") from socket.gaierror(socket.EAI_AGAIN, "Temporary failure")

    monkeypatch.setattr(link, "time", clock := Clock())
    monkeypatch.setattr(link, "give_up", sys.exit)
    way = link.Link(is_working=lambda: False)
    with pytest.raises(StoreError, match="minio-remote-url"):
        way.persist(ask)
    assert clock.now == pytest.approx(60, abs=5)
    way.persist(lambda: None)
    with pytest.raises(SystemExit, match="60 minutes"):
        way.persist(ask)


def test_progress_is_told_only_of_long_transfers_and_rarely(monkeypatch):
    monkeypatch.setattr(progress, "time", clock := Clock())
    notes = []
    meter = progress.Progress("Sending", notes.append)
    for seconds in (3, 3, 3600):
        assert not notes
        meter.begin(seconds << 20)
        for _ in range(seconds):
            clock.sleep(1)
            meter.advance(1 << 20)
        meter.end()
    assert notes[0] == "Sending: 6 MiB of 3.5 GiB."
    assert len(notes) < 15


def test_an_input_is_staged_once_however_long_that_takes(tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "_PULSE_SECONDS", 0.01)
    fetchers = []

    def fetch(target):
        fetchers.append(threading.get_ident())
        time.sleep(0.2)
        target.write(b"content")

    former = os.umask(0o077)
    try:
        with ThreadPoolExecutor(6) as pool:
            paths = list(pool.map(lambda _: stage.Stage(tmp_path).provide("h", fetch), range(6)))
    finally:
        os.umask(former)
    assert (len(fetchers), {path.read_bytes() for path in paths}) == (1, {b"content"})
    assert paths[0].stat().st_mode & 0o777 == 0o444


def test_a_dead_pods_download_is_taken_over(tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "_SILENCE_SECONDS", 0.1)
    for name in ("h.0.lock", "h.1.lock", "h.1.part"):
        (tmp_path / name).write_text("cont")
    path = stage.Stage(tmp_path).provide("h", lambda target: target.write(b"content"))
    assert (path.read_bytes(), list(tmp_path.glob("*.part"))) == (b"content", [])


def test_a_download_that_fills_the_claim_leaves_nothing_there(tmp_path):
    def fetch(target):
        target.write(b"cont")
        raise OSError(errno.ENOSPC, "full")

    with pytest.raises(OSError, match="full"):
        stage.Stage(tmp_path).provide("h", fetch)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("place", "ipython", "bursts", "settings", "expected"),
    [
        ("local", None, False, {}, (False, False)),
        ("cluster", {}, False, {}, (True, True)),
        ("cluster", {}, True, {}, (True, True)),
        ("local", {}, True, {}, (True, False)),
        ("local", {}, True, {"BURST": "keys.json"}, (True, True)),
    ],
)
def test_a_local_step_is_not_in_a_pod_because_another_bursts(
    place, ipython, bursts, settings, expected
):
    steps = [{"id": "a"}, {"id": "b", **({"burst": {"kind": None}} if bursts else {})}]
    plan = {"steps": steps, "ipython": ipython, "parameters": []}
    task = Task({"place": {"kind": place}}, plan, "a")
    assert (task.is_remote, task.is_in_pod(settings)) == expected


_AS_A_STRANGER = """
import getpass, os, runpy, site, subprocess, sys
provide = runpy.run_path(sys.argv[1])["provide_account"]
os.setuid(1000680000)
provide(sys.argv[2])
open(os.path.join(site.getusersitepackages(), "installed.py"), "w").close()
import installed
print(getpass.getuser(), os.path.expanduser("~"))
"""


@pytest.mark.skipif(os.getuid() != 0, reason="only root can take another user id")
def test_an_unknown_user_id_has_a_name_a_home_and_a_place_for_packages():
    scratch = subprocess.check_output(["mktemp", "-d", "-p", "/tmp"], text=True).strip()
    os.chmod(scratch, 0o777)
    try:
        command = [sys._base_executable, "-c", _AS_A_STRANGER, account.__file__, scratch]
        printed = subprocess.check_output(command, env={"HOME": "/"}, text=True)
    finally:
        shutil.rmtree(scratch)
    assert printed.split() == ["slipway", f"{scratch}/home"]


def send_to_another_machine(value, tmp_path, monkeypatch):
    def slots_of(name, records, inherited):
        work = str(tmp_path / "work")
        units = Units(FolderStore(tmp_path), records, Imports(work), work, str(tmp_path))
        return Slots(units, inherited, {"id": name, "name": name})

    first = slots_of("prepare", {}, {})
    assert not first.store(lambda packing: packing.add("name:v", value), {})
    records = json.loads(json.dumps(first.records))
    slots_of("same", records, first.changes).load("name:v")
    monkeypatch.setitem(machine.TRAITS, "machine", "other64")
    return slots_of("train", records, first.changes).load("name:v")


class Point(ctypes.Structure):
    _fields_ = (("x", ctypes.c_longdouble),)


@pytest.mark.parametrize(
    ("value", "named"),
    [
        (np.ones(3, np.longdouble), "NumPy's longdouble"),
        ({"deep": [np.clongdouble(1)]}, "NumPy's clongdouble"),
        (np.ones(3, [("a", "i4"), ("b", np.longdouble, 2)])[1:], "NumPy's longdouble"),
        (ctypes.c_long(1), "a ctypes object"),
        (Point(1), "a ctypes object"),
    ],
)
def test_what_another_cpu_would_misread_is_refused_by_name(tmp_path, monkeypatch, value, named):
    with pytest.raises(UnavailableError, match=f"train: it is or holds {named}, made on .*other64"):
        send_to_another_machine(value, tmp_path, monkeypatch)


def test_other_values_reach_another_cpu(tmp_path, monkeypatch):
    value = [np.arange(3, dtype=">i2"), np.complex128(1j), np.float16(2), {3, 1, 2}, 2**80]
    assert repr(send_to_another_machine(value, tmp_path, monkeypatch)) == repr(value)
