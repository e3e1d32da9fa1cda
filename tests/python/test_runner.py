import json
import time

import pytest

from jupyterlab_slipway.runner import layout
from jupyterlab_slipway.runner.journal import Journal
from jupyterlab_slipway.runner.store import FolderStore, StoreError
from jupyterlab_slipway.runner.workspace import Workspace

REPLICA = layout.Replica("run", "step", "1", "0")


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path / "store")


def bundle_with(store, tmp_path, name):
    (tmp_path / "source").write_text("content")
    entry = {"name": name, "executable": False, **store.upload(tmp_path / "source")}
    return {"folder": "nb", "files": [entry], "emptyFolders": [], "links": []}


def test_a_record_is_written_once(store):
    assert [store.write_record("key", {"by": who}) for who in "ab"] == [True, False]
    assert store.read_json("key")["by"] == "a"


@pytest.mark.parametrize("name", ["../../escaped", "{tmp}/escaped"])
def test_nothing_unpacks_outside_the_workspace(store, tmp_path, name):
    bundle = bundle_with(store, tmp_path, name.format(tmp=tmp_path))
    with pytest.raises(StoreError, match="outside its folder"):
        Workspace(tmp_path / "work", store, bundle).fill({}, [], "")
    assert not (tmp_path / "escaped").exists()


def test_a_damaged_blob_is_not_used(store, tmp_path):
    bundle = bundle_with(store, tmp_path, "a.txt")
    store.write_bytes(layout.blob(bundle["files"][0]["sha256"]), b"CONTENT")
    with pytest.raises(StoreError, match="damaged"):
        Workspace(tmp_path / "work", store, bundle).fill({}, [], "")


def test_the_journal_catches_up_after_the_store_was_away(store, tmp_path):
    store.root.write_text("a file in the way")
    journal = Journal(store, REPLICA, tmp_path / "spool")
    journal.add({"type": "note", "text": "while away"})
    time.sleep(0.2)
    journal.add({"type": "note", "text": "still away"})
    store.root.unlink()

    def chunks():
        return b"".join(store.path(key).read_bytes() for key in store.keys("v1/journals/"))

    deadline = time.monotonic() + 30
    while chunks().count(b"\n") < 2 and time.monotonic() < deadline:
        time.sleep(0.05)
    assert [json.loads(line)["text"] for line in chunks().splitlines()] == [
        "while away",
        "still away",
    ]
    assert store.path(layout.blob(journal.close()["sha256"])).read_bytes() == chunks()


@pytest.mark.parametrize(
    "changes",
    [
        {"../../outside/escaped": "file"},
        {"../../outside/escaped": {"folder": True}},
        {"../../outside": {"deleted": True}},
        {"../../outside/escaped": {"link": "x"}},
        {"door": {"link": "../../outside"}, "door/escaped": {"link": "x"}},
        {"door": {"link": "../../outside"}, "door/escaped": "file"},
        {
            "a/b/c": {"folder": True},
            "deep": {"link": "a/b/c"},
            "deep/../../../outside/escaped": {"link": "x"},
        },
    ],
)
def test_no_handover_reaches_outside_the_workspace(store, tmp_path, changes):
    bundle = bundle_with(store, tmp_path, "a.txt")
    (tmp_path / "outside").mkdir()
    changes = {name: bundle["files"][0] if it == "file" else it for name, it in changes.items()}
    with pytest.raises((StoreError, FileExistsError)):
        Workspace(tmp_path / "work", store, bundle).fill(changes, [], "")
    assert not list((tmp_path / "outside").iterdir())


def test_a_temporary_file_that_is_already_here_is_left_alone(store, tmp_path):
    bundle = bundle_with(store, tmp_path, "a.txt")
    source, link = tmp_path / "source", tmp_path / "link"
    link.symlink_to("source")
    before = source.stat().st_mtime_ns
    changes = {str(source): bundle["files"][0], str(link): {"link": "source"}}
    Workspace(tmp_path / "work", store, bundle).fill(changes, [], "")
    assert source.stat().st_mtime_ns == before
