"""Those that need a library which is absent run in tests/long/previews.test.ts."""

import base64
import json
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from jupyterlab_slipway.runner.handover.outputs import keep_outputs
from jupyterlab_slipway.runner.store import FolderStore, StoreError
from jupyterlab_slipway.runner.summaries.summary import summarise


def summary_of(value):
    before = repr(value)
    summary = json.loads(json.dumps(summarise(value, 0), allow_nan=False))
    assert repr(value) == before
    return summary


def names(table):
    return [(column["name"], column["type"]) for column in table["columns"]]


def test_a_frame_keeps_its_index_types_and_exact_values():
    frame = pd.DataFrame(
        {
            "id": pd.array([2**63 - 1, None], "Int64"),
            "share": np.array([0.1, np.nan], "f4"),
            "price": [Decimal("0.10"), None],
            "at": pd.to_datetime([1, None]),
            ("a", 1): [[1, "x"], "\udc80"],
        },
        index=pd.Index([7, 8], name="key"),
    )
    table = summary_of(frame)["table"]
    assert names(table)[:3] == [("key", "int64"), ("id", "Int64"), ("share", "float32")]
    assert table["rows"] == [
        ["7", "9223372036854775807", "0.1", "0.10", "1970-01-01 00:00:00.000000001", "[1, 'x']"],
        ["8", None, "nan", None, None, "\\udc80"],
    ]
    assert summary_of(frame["id"].reset_index(drop=True))["table"]["rows"][1] == [None]


@pytest.mark.parametrize(
    "make",
    [
        lambda: pd.DataFrame(np.full((300, 300), "x" * 300, object)),
        lambda: [["x" * 10_000] * 1000] * 1000,
        lambda: dict.fromkeys(range(100_000), 10**5000),
        lambda: np.zeros((1000, 1000)),
    ],
)
def test_a_summary_is_small_whatever_the_value(make):
    assert 50 < len(json.dumps(summarise(make(), 0), ensure_ascii=False)) < 500_000


def test_an_array_shows_its_first_matrix():
    summary = summary_of(np.arange(12, dtype="u1").reshape(2, 3, 2))
    assert summary["facts"] == {"shape": "(2, 3, 2)", "dtype": "uint8"}
    assert summary["values"]["rows"] == [["0", "1"], ["2", "3"], ["4", "5"]]
    assert summary_of(np.array(1.5))["values"]["rows"] == [["1.5"]]
    assert summary_of(np.zeros((0, 3)))["facts"]["shape"] == "(0, 3)"


def test_an_estimator_shows_what_it_was_given_and_what_it_learnt():
    from sklearn.linear_model import LinearRegression

    summary = summary_of(LinearRegression(fit_intercept=False).fit([[1.0], [0.0]], [2.0, 0.0]))
    assert summary["facts"]["features"] == "1"
    assert dict(summary["parameters"])["fit_intercept"] == "False"
    assert dict(summary["fitted"])["coef_"] == "[2.0]"


def test_a_pipeline_names_its_steps_with_what_is_not_their_default():
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    parameters = dict(summary_of(make_pipeline(StandardScaler(), SVC(C=2.0)))["parameters"])
    assert parameters["steps"] == "[('standardscaler', StandardScaler()), ('svc', SVC(C=2.0))]"


def test_a_figure_is_drawn_without_being_changed_or_shown_again():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    figure, axes = pyplot.subplots(layout="constrained")
    place = axes.get_position().bounds
    assert base64.b64decode(summarise(figure, 0)["png"]).startswith(b"\x89PNG")
    assert (axes.get_position().bounds, pyplot.get_fignums()) == (place, [figure.number])
    assert "png" not in summarise(figure, 10**8)
    pyplot.close(figure)


def test_no_code_of_an_unknown_class_is_run():
    calls = []

    class DataFrame:
        def __init__(self):
            self.source, self.me = "s3://a", self

        def spy(self, *_):
            calls.append(self)

        __repr__ = __str__ = __len__ = __iter__ = __getattr__ = spy

    lazy = DataFrame()
    assert summarise(lazy, 0)["text"].startswith("DataFrame(source='s3://a', me=DataFrame(")
    assert summarise({"a": [lazy]}, 0)["facts"] == {"length": "1"}
    assert not calls


def test_no_library_is_imported():
    code = (
        "import sys; from jupyterlab_slipway.runner.summaries.summary import summarise;"
        "print(summarise({'a': 1}, 0)['text'], {'numpy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'a': 1} set()\n"


def test_an_output_names_its_summary_and_is_kept_even_without(tmp_path, monkeypatch):
    store = FolderStore(tmp_path)
    (output,) = keep_outputs({"x": [1]}, store, str(tmp_path), print)
    assert store.read_blob_json(output.pop("summary"))["text"] == "[1]"

    def refuse(_):
        raise StoreError("away")

    monkeypatch.setattr(store, "upload_json", refuse)
    assert keep_outputs({"x": [1]}, store, str(tmp_path), print) == [output]


def test_polars_and_arrow_tables():
    polars, pyarrow = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    table = pyarrow.table({"n": [2**62, None], "l": [[1], None], "d": [Decimal("1.50"), None]})
    for value in (table, table.to_batches()[0], polars.DataFrame(table)):
        shown = summarise(value, 0)["table"]
        assert shown["rows"] == [[str(2**62), "[1]", "1.50"], [None] * 3]
        assert [column["isNumeric"] for column in shown["columns"]] == [True, False, True]
    assert summarise(polars.Series("a", [0.1], polars.Float32), 0)["table"]["rows"] == [["0.1"]]
    assert summarise(polars.DataFrame(table).lazy(), 0)["text"] == "LazyFrame()"


def test_boosted_trees():
    xgboost, lightgbm = pytest.importorskip("xgboost"), pytest.importorskip("lightgbm")
    x, y = np.arange(200.0).reshape(100, 2), np.arange(100.0)
    first = xgboost.XGBRegressor(n_estimators=3).fit(x, y)
    second = lightgbm.LGBMRegressor(n_estimators=3, verbose=-1).fit(x, y)
    for model, booster, count in (
        (first, first._Booster, "rounds"),
        (second, second._Booster, "trees"),
    ):
        assert dict(summary_of(model)["parameters"])["n_estimators"] == "3"
        for value in (model, booster):
            assert summary_of(value)["facts"].items() >= {(count, "3"), ("features", "2")}


def test_torch():
    torch = pytest.importorskip("torch")
    model = torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.ReLU(), torch.nn.LazyLinear(1))
    model[0].bias.requires_grad = False
    summary = summarise(model, 0)
    assert summary["facts"].items() >= {("parameters", "8"), ("trainable", "6"), ("layers", "3")}
    assert summary["layers"]["rows"][0] == ["0", "Linear", "8"]
    assert summarise(model[0].state_dict(), 0)["facts"] == {"tensors": "2", "parameters": "8"}
    tensor = torch.tensor([0.1], requires_grad=True)
    assert summarise(tensor, 0)["values"]["rows"] == [["0.1"]]
    assert summarise(torch.ones(1, dtype=torch.bfloat16), 0)["values"]["rows"] == [["1.0"]]
    assert "values" not in summarise(tensor.to("meta"), 0)


def test_keras():
    keras = pytest.importorskip("keras")
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2, name="out")])
    summary = summarise(model, 0)
    assert summary["facts"]["parameters"] == "8"
    assert summary["layers"]["rows"] == [["out", "Dense", "8"]]
    assert summarise(keras.ops.ones((1, 2)), 0)["values"]["rows"] == [["1.0", "1.0"]]
