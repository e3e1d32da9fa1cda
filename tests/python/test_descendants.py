import os
import subprocess

import pytest

from jupyterlab_slipway.runner.descendants import descendants


def test_without_proc_they_are_found_by_ps(monkeypatch: pytest.MonkeyPatch) -> None:
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        expected = descendants()
        monkeypatch.setattr(os.path, "exists", lambda _: False)
        monkeypatch.setattr(os, "listdir", lambda _: [])
        assert child.pid in expected
        assert sorted(descendants(or_by_ps=True)) == sorted(expected)
