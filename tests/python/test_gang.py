import json

import pytest

from jupyterlab_slipway.runner import layout
from jupyterlab_slipway.runner.gang.addresses import hosts_of
from jupyterlab_slipway.runner.gang.members import members_of, own_member
from jupyterlab_slipway.runner.gang.variables import machine_share
from jupyterlab_slipway.runner.journal import Journal
from jupyterlab_slipway.runner.store import FolderStore

GANG = {
    "framework": "tensorflow",
    "nodes": 2,
    "processes": 1,
    "spawns": False,
    "chief": True,
    "parameterServers": 2,
    "evaluator": True,
}


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        ("tfjob", "TF_CONFIG", json.dumps({"task": {"type": "ps", "index": 1}})),
        ("job", "JOB_COMPLETION_INDEX", "3"),
        ("trainjob", "PET_NODE_RANK", "3"),
    ],
)
def test_a_pod_learns_its_member_from_its_kind(monkeypatch, kind, name, value):
    for other in ("TF_CONFIG", "JOB_COMPLETION_INDEX", "PET_NODE_RANK"):
        monkeypatch.delenv(other, raising=False)
    with pytest.raises(SystemExit, match="did not say which of its 5 pods this is"):
        own_member(members_of(GANG), {"KIND": kind})
    monkeypatch.setenv(name, value)
    assert own_member(members_of(GANG), {"KIND": kind}).name == "ps-1"


@pytest.mark.parametrize(
    ("visible", "asked", "shares"),
    [("4,5,6,7", 0, ["4,5", "6,7"]), ("4,5,6,7", 1, ["4", "5"]), ("0", 2, ["0", "0"])],
)
def test_local_nodes_split_the_visible_gpus(monkeypatch, visible, asked, shares):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    found = [machine_share(GANG, member, asked) for member in members_of(GANG)[:2]]
    assert [share["CUDA_VISIBLE_DEVICES"] for share in found] == shares


def test_a_name_that_leads_elsewhere_gives_way_to_the_address():
    places = [{"name": "127.1", "address": address} for address in ("127.0.0.1", "127.0.0.2")]
    assert hosts_of(places, trusts_dns=True) == ["127.1", "127.0.0.2"]


@pytest.mark.parametrize(
    ("spool", "texts"), [("old", ["stored", "unsent", "new"]), ("new", ["stored", "new"])]
)
def test_a_journal_goes_on_in_a_restarted_container_or_another_pod(tmp_path, spool, texts):
    store, replica = FolderStore(tmp_path / "store"), layout.Replica("run", "step", "1", "1")
    first = Journal(store, replica, tmp_path / "old")
    first.note("stored")
    first.set_aside()
    with (tmp_path / "old").open("a") as file:
        file.write('{"text": "unsent"}\n{"text": "cut sh')
    second = Journal(store, replica, tmp_path / spool, goes_on=True)
    second.note("new")
    second.set_aside()
    chunks = b"".join(store.path(key).read_bytes() for key in store.keys("v1/journals/"))
    assert [json.loads(line)["text"] for line in chunks.splitlines()] == texts
