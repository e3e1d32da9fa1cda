import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from jupyterlab_slipway.runner.packages.choosing import choose
from jupyterlab_slipway.runner.packages.packing import Installed
from jupyterlab_slipway.runner.packages.pip_lines import PipLines
from jupyterlab_slipway.runner.packages.supplying import supply
from jupyterlab_slipway.runner.packages.wheels import unpack


def package(name, needs="", pins="", **fields):
    described = {"name": name, "version": "2", "needs": needs.split(), "pins": pins.split()}
    return {**described, "isOwn": False, **fields}


def chosen(packages, image, available):
    wanted = {"wanted": packages, "roots": [packages[0]["name"]], "spared": [], "pip": None}
    machine = {"packages": image, "python": "3.10", "machine": "x86_64"}
    choice = choose(
        wanted, machine, lambda some: {p["name"]: None for p in some if p["name"] in available}
    )
    return [*choice.wheels], *([p["name"] for p in some] for some in choice[1:])


@pytest.mark.parametrize(
    ("packages", "image", "available", "expected"),
    [
        ([package("a", "b"), package("b")], {"a": "2+cu12"}, "ab", (["b"], [], [])),
        ([package("a", isExact=True)], {"a": "2+cpu"}, "a", (["a"], [], [])),
        ([package("a", isOwn=True)], {"a": "2"}, "a", (["a"], [], [])),
        ([package("a", "b"), package("b")], {"a": "1", "b": "1"}, "b", ([], ["a"], [])),
        ([package("a", "b"), package("b")], {"a": "1", "b": "1"}, "a", (["a"], ["b"], [])),
        ([package("a", "b", "b"), package("b")], {"a": "1", "b": "1"}, "a", ([], ["a"], [])),
        ([package("a", "b"), package("b", python="3.11")], {}, "ab", (["a"], [], ["b"])),
    ],
)
def test_what_replaces_the_images_packages(packages, image, available, expected):
    assert chosen(packages, image, available) == expected


def test_an_installed_package_packs_to_equal_bytes_and_works_where_it_is_unpacked(tmp_path):
    (record,) = Path(pytest.__file__).parents[1].glob("pytest-*.dist-info")
    for name in ("one.zip", "two.zip"):
        Installed(record, is_editable=False).write(tmp_path / name)
    assert (tmp_path / "one.zip").read_bytes() == (tmp_path / "two.zip").read_bytes()
    unpack(tmp_path / "one.zip", tmp_path / "layer")
    assert [*(tmp_path / "layer").glob("lib/*/site-packages/_pytest/main.py")]
    said = subprocess.check_output([tmp_path / "layer/bin/pytest", "--version"], text=True)
    assert said.strip() == f"pytest {pytest.__version__}"


def test_a_conda_package_keeps_its_links_and_programs(tmp_path, monkeypatch):
    for folder in ("conda-meta", "bin", "lib"):
        (tmp_path / folder).mkdir()
    (tmp_path / "bin/tool").touch(0o755)
    (tmp_path / "lib/libx.so.1").write_text("code")
    (tmp_path / "lib/libx.so").symlink_to("libx.so.1")
    record = tmp_path / "conda-meta/tool-1-0.json"
    record.write_text(json.dumps({"files": ["bin/tool", "lib/libx.so", "lib/libx.so.1", "gone"]}))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    Installed(record, is_editable=False).write(tmp_path / "pack.zip")
    unpack(tmp_path / "pack.zip", layer := tmp_path / "layer")
    assert (layer / "lib/libx.so").resolve() == layer / "lib/libx.so.1"
    assert (layer / "bin/tool").stat().st_mode & 0o100


def test_old_wheels_go_and_so_do_the_downloads_of_a_killed_submit(tmp_path, monkeypatch, capsys):
    for name in ("shelf/old.whl", "shelf/new.whl", ".scratch/download/half.whl"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for name in ("shelf/old.whl", ".scratch/download"):
        os.utime(tmp_path / name, (0, 0))
    request = {
        "packages": {"wanted": [], "roots": [], "spared": [], "pip": None},
        **{"records": {}, "survey": None, "image": {}, "isOwnImage": False},
        "folder": str(tmp_path),
    }
    monkeypatch.setattr(sys, "stdin", io.StringIO(json.dumps(request)))
    assert supply() == 0
    assert capsys.readouterr().out.strip() == 'answer {"wheels": [], "leansOnIndex": false}'
    assert [path.name for path in tmp_path.rglob("*.whl")] == ["new.whl"]


def test_a_wheel_cannot_write_outside_the_layer(tmp_path):
    with zipfile.ZipFile(tmp_path / "bad.whl", "w") as archive:
        archive.writestr("../../../../outside.py", "")
    with pytest.raises(OSError, match="outside its folder"):
        unpack(tmp_path / "bad.whl", tmp_path / "layer")
    assert not (tmp_path / "outside.py").exists()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pip install -U -e . other && cd .", "pip install  mine==1 other && cd ."),
        ("python -m pip -q install '.' > log", "python -m pip -q install mine==1 > log"),
        ("pip install -U other", "pip install -U other"),
    ],
)
def test_a_path_that_came_along_is_named_by_its_package(tmp_path, line, expected):
    assert PipLines({"prefix": str(tmp_path), "given": {".": "mine==1"}}).rewrite(line) == expected
