import io
import json
import pickle
import zipfile

import pytest

from jupyterlab_slipway.runner import layout
from jupyterlab_slipway.runner.gang.checkpoints.copier import Copier
from jupyterlab_slipway.runner.gang.checkpoints.folder import Folder
from jupyterlab_slipway.runner.gang.checkpoints.restoring import choose_base, put_back
from jupyterlab_slipway.runner.gang.checkpoints.snapshots import Snapshots
from jupyterlab_slipway.runner.gang.checkpoints.wholeness import is_whole
from jupyterlab_slipway.runner.store import FolderStore, StoreError

ATTEMPT = layout.Replica("run", "step", "1", "0")


class Round:
    """Two nodes' folders and their store. Times are given, in seconds."""

    def __init__(self, top, attempt=ATTEMPT, number=1, retry=0, resumes=None):
        self.store = FolderStore(top / "store")
        self.snapshots = Snapshots.of_round(self.store, attempt, number)
        choose_base(self.store, attempt, self.snapshots, retry, resumes)
        paths = [top / f"{'.'.join(attempt)}.{number}.{node}" for node in range(2)]
        for path in paths:
            put_back(self.store, self.snapshots.base(), path, top)
        self.folders = [Folder(path) for path in paths]
        self.copiers = [
            Copier(self.store, self.snapshots, folder, node, has_peers=True)
            for node, folder in enumerate(self.folders)
        ]

    def save(self, node, time, files, is_settled=True):
        folder = self.folders[node]
        for name, text in files.items():
            (folder.path / name).parent.mkdir(parents=True, exist_ok=True)
            (folder.path / name).write_text(text) if text else (folder.path / name).unlink()
        folder.look()
        self.copiers[node].confirm(time)
        assert self.copiers[node].copy(folder.entries, time, time + 1, is_settled)

    def found(self, node=1):
        top = self.folders[node].path
        return {str(p.relative_to(top)): p.read_text() for p in top.rglob("*") if p.is_file()}

    def stored_texts(self):
        keys = (key for key in self.store.keys("v1/checkpoints/") if "/files/" in key)
        return sorted(self.store.path(key).read_text() for key in keys)


def test_a_shard_whose_partner_was_lost_is_not_restored(tmp_path):
    first = Round(tmp_path)
    first.save(0, 100, {"a": "a1"})
    first.save(1, 100.2, {"b": "b1"})
    first.save(0, 200, {"a": "a2"})
    first.copiers[1].confirm(200.3)
    first.copiers[0].confirm(None)
    assert Round(tmp_path, number=2).found() == {"a": "a1", "b": "b1"}


def test_a_node_that_saved_once_does_not_hold_the_others_back(tmp_path):
    first = Round(tmp_path)
    first.save(1, 1, {"settings": "s"})
    for time in (100, 200, 300):
        first.save(0, time, {"a": f"a{time}"})
        first.copiers[1].confirm(time + 60)
    first.copiers[0].confirm(None)
    assert Round(tmp_path, number=2).found() == {"a": "a300", "settings": "s"}


def test_superseded_content_is_dropped_and_a_stale_copy_never_wins(tmp_path):
    first = Round(tmp_path)
    first.save(0, 100, {"a": "a1", "old/x": "x"})
    first.save(0, 200, {"a": "a2"})
    assert first.stored_texts() == ["a2", "x"]
    second = Round(tmp_path, number=2)
    second.save(0, 300, {"a": "a3", "old/x": None})
    second.save(1, 300, {"b": "b3"})
    third = Round(tmp_path, number=3)
    assert (third.found(), third.stored_texts()) == ({"a": "a3", "b": "b3"}, ["a3", "b3"])


def test_a_numbered_folder_that_was_cut_short_is_left_out(tmp_path):
    first = Round(tmp_path)
    whole = {"step-9/model": "m", "step-9/state": "s"}
    first.save(0, 100, {**whole, "step-10/model": "n"}, is_settled=False)
    assert Round(tmp_path, number=2).found() == whole


def test_a_file_that_changes_while_it_is_copied_is_not_stored(tmp_path):
    first = Round(tmp_path)
    first.save(0, 100, {"a": "whole"})
    (first.folders[0].path / "a").write_text("next")
    first.folders[0].look()
    (first.folders[0].path / "a").write_text("ne")
    assert not first.copiers[0].copy(first.folders[0].entries, 200, 201, True)
    assert Round(tmp_path, number=2).found() == {"a": "whole"}


@pytest.mark.parametrize(("retry", "found"), [(1, {"a": "a1"}), (0, {})])
def test_only_a_retry_goes_on_from_the_attempt_before(tmp_path, retry, found):
    Round(tmp_path).save(0, 100, {"a": "a1"})
    assert Round(tmp_path, ATTEMPT._replace(attempt="2"), retry=retry).found() == found


def test_a_resumed_run_outlives_the_one_that_it_resumes(tmp_path):
    first = Round(tmp_path)
    first.save(0, 100, {"a": "a1"})
    first.store.write_record(layout.run("run"), {"resumes": None})
    first.store.write_record(layout.run("never-began"), {"resumes": "run"})
    later = ATTEMPT._replace(run="later")
    Round(tmp_path, later, resumes="never-began")
    for key in first.store.keys("v1/checkpoints/run/"):
        first.store.delete(key)
    assert Round(tmp_path, later, number=2).found() == {"a": "a1"}


def zipped():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("data", "x" * 500)
    return buffer.getvalue()


def safetensors():
    header = json.dumps({"__metadata__": {}, "w": {"data_offsets": [0, 400]}}).encode()
    return len(header).to_bytes(8, "little") + header + bytes(400)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("model.pt", zipped()),
        ("model.safetensors", safetensors()),
        ("state.json", b'{"step": 100}'),
        ("state.pkl", pickle.dumps(list(range(9)))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_truncated_file_is_told_from_a_whole_one(tmp_path, name, data):
    verdicts = []
    for size in (len(data), len(data) // 2, 0):
        (tmp_path / name).write_bytes(data[:size])
        verdicts.append(is_whole(tmp_path / name))
    assert verdicts == [True, False, False]


def test_a_damaged_checkpoint_is_refused_unless_it_is_too_old_to_have_a_hash(tmp_path):
    first = Round(tmp_path)
    first.save(0, 100, {"a": "good"})
    files = first.snapshots.outcome()
    first.store.write_bytes(files["a"]["key"], b"evil")
    with pytest.raises(StoreError, match="damaged"):
        put_back(first.store, files, tmp_path / "new", tmp_path)
    del files["a"]["sha256"]
    put_back(first.store, files, tmp_path / "old", tmp_path)
    assert (tmp_path / "old" / "a").read_text() == "evil"


@pytest.mark.parametrize(
    "files",
    [
        {"../outside/escaped": "file"},
        {"{tmp}/outside/escaped": "file"},
        {"..": "file"},
        {"door/kept": None},
        {"door/escaped": "file"},
        {"new": {"link": "../outside"}, "new/escaped": {"link": "x"}},
    ],
)
def test_no_checkpoint_reaches_outside_its_folder(tmp_path, files):
    first = Round(tmp_path)
    first.save(0, 100, {"a": "a"})
    content, folder = first.snapshots.outcome()["a"], first.folders[1].path
    for path in (tmp_path / "outside" / "kept", folder):
        path.mkdir(parents=True, exist_ok=True)
    (folder / "door").symlink_to("../outside")
    files = {n.format(tmp=tmp_path): content if it == "file" else it for n, it in files.items()}
    with pytest.raises(StoreError, match="outside its folder"):
        put_back(first.store, files, folder, tmp_path)
    assert [path.name for path in (tmp_path / "outside").iterdir()] == ["kept"]
