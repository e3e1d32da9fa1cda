import contextlib
import os
import subprocess
import sys
import threading
import time

import pytest

from jupyterlab_slipway.runner.layout import Replica
from jupyterlab_slipway.runner.store import FolderStore, StoreError
from jupyterlab_slipway.runner.usage.cgroup import Cgroup
from jupyterlab_slipway.runner.usage.gpus import GpuProbe, Look
from jupyterlab_slipway.runner.usage.meter import Meter
from jupyterlab_slipway.runner.usage.sampler import Sampler
from jupyterlab_slipway.runner.usage.sender import Sender
from jupyterlab_slipway.runner.usage.series import OLDER_SPANS, RECENT_SPANS, Series
from jupyterlab_slipway.runner.usage.tree import ProcessTree

REPLICA = Replica("run", "step", "1", "0")
MIB = 1 << 20
POD = "/kubepods/pod1/main"
VERSION_2 = {
    "cgroup.controllers": "cpu memory",
    "cgroup.type": "domain",
    "cpu.stat": "usage_usec 2500000\nuser_usec 2000000",
    "cpu.max": "50000 100000",
    "memory.current": 300 * MIB,
    "memory.stat": f"active_file 5\ninactive_file {100 * MIB}",
    "memory.max": 512 * MIB,
    "memory.peak": 310 * MIB,
}
VERSION_1 = {
    "cpu,cpuacct": {
        "cpuacct.usage": 2_500_000_000,
        "cpu.cfs_quota_us": 50000,
        "cpu.cfs_period_us": 100000,
    },
    "memory": {
        "memory.usage_in_bytes": 300 * MIB,
        "memory.stat": f"inactive_file 5\ntotal_inactive_file {100 * MIB}",
        "memory.limit_in_bytes": 512 * MIB,
    },
}


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(f"{content}\n")


def cgroup_of(top, hierarchies, path="/", root="/"):
    """`path` is what /proc says of the process, and `root` what the mounts show."""
    own, mounts = [], ["20 1 0:1 / / rw - overlay overlay rw"]
    for controllers, files in hierarchies.items():
        mount = top / (controllers or "unified")
        write(mount / os.path.relpath(path, root), files)
        system = f"cgroup cgroup rw,{controllers}" if controllers else "cgroup2 cgroup2 rw"
        own.append(f"1:{controllers}:{path}")
        mounts.append(f"21 20 0:2 {root} {mount} ro shared:9 - {system}")
    write(top / "proc", {"cgroup": "\n".join(own), "mountinfo": "\n".join(mounts)})
    return Cgroup(top / "proc")


def figures(cgroup):
    return cgroup.cpu_seconds(), cgroup.memory(), cgroup.cpu_limit(), cgroup.memory_limit()


@pytest.mark.parametrize("hierarchies", [{"": VERSION_2}, VERSION_1, {**VERSION_1, "": {}}])
@pytest.mark.parametrize(("path", "root"), [("/", "/"), (POD, POD), (POD, "/")])
def test_a_container_finds_its_own_cgroup(tmp_path, hierarchies, path, root):
    assert figures(cgroup_of(tmp_path, hierarchies, path, root)) == (2.5, 200 * MIB, 0.5, 512 * MIB)


@pytest.mark.parametrize(
    "hierarchies",
    [
        {"": {"cpu.max": "max 100000", "memory.max": "max", "memory.current": "?"}},
        {
            "cpu": {"cpu.cfs_quota_us": -1, "cpu.cfs_period_us": 100000},
            "memory": {"memory.limit_in_bytes": 9223372036854771712},
        },
        {"": {"cgroup.controllers": "cpu", "cpu.stat": "usage_usec 9"}},
        {"cpuacct": {"release_agent": "", "cpuacct.usage": 9}},
        {},
    ],
    ids=["unlimited-2", "unlimited-1", "machine-2", "machine-1", "none"],
)
def test_what_is_not_the_containers_own_figure_is_unknown(tmp_path, hierarchies):
    assert figures(cgroup_of(tmp_path, hierarchies)) == (None, None, None, None)


def test_a_record_has_rates_totals_and_a_gap_for_a_freeze(tmp_path):
    meter = Meter(cgroup_of(tmp_path, {"": VERSION_2}), since=1000)
    for now, seconds, used in [(2000, 3.5, 400), (12_000, 6, 200), (612_000, 7, 200)]:
        counters = {"cpu.stat": f"usage_usec {int(seconds * 1e6)}", "memory.current": used * MIB}
        write(tmp_path / "unified", {**counters, "memory.peak": 300 * MIB})
        meter.sample(now, Look([]))
    record = meter.record(is_last=False)
    assert (record["since"], record["time"]) == (1000, 612_000)
    assert record["spans"] == [1000, 10_000, 600_000]
    assert record["cpu"] == [1, 0.25, None]
    assert record["memory"] == [300 * MIB, 100 * MIB, None]
    assert (record["cpuSeconds"], record["cpuPeak"], record["memoryPeak"]) == (4.5, 0.25, 300 * MIB)
    assert (record["cpuLimit"], record["memoryLimit"]) == (0.5, 512 * MIB)


def test_the_tree_counts_a_process_while_it_lives_and_afterwards():
    tree = ProcessTree()
    seconds, memory = tree.cpu_seconds(), tree.memory()
    work = "import time\nx = b'x' * (99 << 20)\nwhile time.process_time() < 0.3: pass"
    command = [sys.executable, "-uc", f"{work}\nprint()\ninput()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        assert 90 * MIB < tree.memory() - memory < 130 * MIB
        while_alive = tree.cpu_seconds() - seconds
        child.communicate(b"\n")
    assert 0.27 < while_alive <= tree.cpu_seconds() - seconds < while_alive + 0.25


def test_a_week_takes_bounded_space_and_keeps_its_mean_its_gap_and_its_end():
    series, count = Series(), 7 * 8640
    for at in range(count):
        series.add(10_000, {"cpu": None if 8640 <= at < 2 * 8640 else at % 2})
    lengths, values = series.lengths(), series.column("cpu", 3)
    assert OLDER_SPANS / 2 < len(lengths) <= OLDER_SPANS + RECENT_SPANS
    assert sum(lengths) == count * 10_000
    assert values[-RECENT_SPANS:] == [0, 1] * (RECENT_SPANS // 2)
    assert set(values[: -RECENT_SPANS - 1]) == {0.5, None}
    gap = sum(length for length, value in zip(lengths, values) if value is None)
    assert gap == pytest.approx(86_400_000, abs=max(lengths))


ROWS = """\
0, GPU-aaa, 87, 1024, 40960, 61, 250.5, 400.00, NVIDIA A100, 40GB
1, GPU-bbb, [N/A], [Insufficient Permissions], N/A, [Not Supported], nan, [Unknown Error], MIG
Unable to determine the device handle for GPU2: Unknown Error
3, GPU-ddd, 0, 0, 40960, 30, 50, 400, NVIDIA A100"""


def look(tmp_path, script, is_in_pod=True, asked=3, timeout=60, **variables):
    if script:
        write(tmp_path, {"nvidia-smi": f"#!/bin/sh\n{script}"})
        (tmp_path / "nvidia-smi").chmod(0o755)
    probe = GpuProbe(is_in_pod, asked, {"PATH": str(tmp_path), **variables}, timeout)
    others = set(threading.enumerate())
    probe.ask()
    for thread in set(threading.enumerate()) - others:
        thread.join()
    return probe.latest


def test_every_non_number_of_a_gpu_is_unknown(tmp_path):
    first, second, third = look(tmp_path, f"echo '{ROWS}'").gpus
    assert first[1:] == ("GPU-aaa", "NVIDIA A100, 40GB", 0.87, 1 << 30, 40 << 30, 61, 250.5, 400)
    assert second[3:] == (None,) * 6
    assert (third.utilisation, third.memory) == (0, 0)


@pytest.mark.parametrize(
    ("is_in_pod", "asked", "variables", "numbers", "fault"),
    [
        (True, 0, {"NVIDIA_VISIBLE_DEVICES": "all"}, "", None),
        (True, 0, {"NVIDIA_VISIBLE_DEVICES": "GPU-ddd"}, "3", None),
        (True, 3, {"CUDA_VISIBLE_DEVICES": "0"}, "013", None),
        (True, 1, {"NVIDIA_VISIBLE_DEVICES": "GPU-bbb"}, "1", None),
        (True, 1, {"NVIDIA_VISIBLE_DEVICES": "all"}, "", "ambiguous"),
        (False, 0, {"NVIDIA_VISIBLE_DEVICES": "GPU-ddd"}, "", None),
        (False, 2, {}, "01", None),
        (False, 2, {"CUDA_VISIBLE_DEVICES": "3,GPU-a,1"}, "30", None),
    ],
)
def test_only_the_steps_gpus_count(tmp_path, is_in_pod, asked, variables, numbers, fault):
    found = look(tmp_path, f"echo '{ROWS}'", is_in_pod, asked, **variables)
    assert ("".join(gpu.number for gpu in found.gpus), found.fault) == (numbers, fault)


@pytest.mark.parametrize(
    ("script", "timeout", "fault"),
    [
        (None, 60, "absent"),
        ("echo NVIDIA-SMI has failed; exit 9", 60, "failed"),
        ("exec /bin/sleep 600", 0.05, "silent"),
    ],
)
def test_an_nvidia_smi_that_tells_nothing_says_why(tmp_path, script, timeout, fault):
    assert look(tmp_path, script, timeout=timeout) == Look([], fault)


class FlakyStore(FolderStore):
    is_away = False

    def write(self, *arguments):
        written = super().write(*arguments)
        if self.is_away:
            raise StoreError("the answer was lost")
        return written


def test_superseded_records_are_removed_even_those_that_seemed_to_fail(tmp_path):
    store = FlakyStore(tmp_path)
    sender = Sender(store, REPLICA, 2)
    for until in range(1, 10):
        store.is_away = 3 <= until <= 6
        with pytest.raises(StoreError) if store.is_away else contextlib.nullcontext():
            sender.send({"since": 0, "time": until, "isLast": False})
    assert store.keys("v1/usage/") == [REPLICA.usage(2, 0, 8), REPLICA.usage(2, 0, 9)]
    sender.send({"since": 0, "time": 10, "isLast": True})
    assert store.keys("v1/usage/") == [REPLICA.usage(2, 0, 10)]


def test_a_step_that_ends_before_its_first_sample_has_totals(tmp_path):
    store = FolderStore(tmp_path)
    sampler = Sampler(store, REPLICA)
    sampler.start(is_in_pod=False, gpus=0)
    subprocess.run([sys.executable, "-c", "x = b'x' * (99 << 20)"], check=True)
    sampler.finish()
    while not (keys := store.keys("v1/usage/")) or not store.read_json(keys[-1])["isLast"]:
        time.sleep(0.05)
    record = store.read_json(keys[-1])
    assert record["cpuSeconds"] > 0
    assert record["memoryPeak"] > 99 * MIB


def test_a_store_that_hangs_does_not_hold_the_step(tmp_path):
    store, was_asked, never = FolderStore(tmp_path), threading.Event(), threading.Event()
    store.write = lambda *_: (was_asked.set(), never.wait())
    sampler = Sampler(store, REPLICA)
    sampler.start(is_in_pod=False, gpus=0)
    sampler.finish()
    assert was_asked.wait(60)
