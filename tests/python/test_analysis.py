import pytest

from jupyterlab_slipway.analysis.main import facts
from jupyterlab_slipway.runner.parameters import apply_parameters


def literals(source):
    return {found["name"]: found["literal"] for found in facts(source)["assignments"]}


@pytest.mark.parametrize(
    ("source", "kind", "default"),
    [
        ("x = -1", "int", "-1"),
        ("x = 1.0", "float", "1.0"),
        ("x: float = 1", "float", "1"),
        ("x: Optional[int] = None", "int", "null"),
        ("x = None", "any", "null"),
        ("x = 'a' 'b'", "str", '"ab"'),
        ("y, x = 1, (2, 3)", "tuple", "[2, 3]"),
    ],
)
def test_a_literal_gives_its_type_and_default(source, kind, default):
    found = literals(source)["x"]
    assert (found["type"], found["default"]) == (kind, default)


@pytest.mark.parametrize("value", ["f()", "{1, 2}", "b'x'", "1j", "1e999", "f'{y}'"])
def test_a_value_without_a_json_form_cannot_be_set(value):
    assert literals(f"x = {value}") == {"x": None}


def test_a_trailing_comment_is_the_help():
    assert literals("x = '#no'  # How many")["x"]["help"] == "How many"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("é = '😀'; x = 1  # c", "é = '😀'; x = 7  # c"),
        ("\n\n%env A=1\nx = 1", "\n\n%env A=1\nx = 7"),
        ("x = [\n1,\n]\ny = x", "x = (7\n\n)\ny = x"),
        ("s = '\f\u2028'\nx = 1", "s = '\f\u2028'\nx = 7"),
    ],
)
def test_a_value_replaces_exactly_its_default(source, expected):
    place = {"cell": 0, **literals(source)["x"]}
    parameter = {"name": "x", "type": "int", "places": [place]}
    assert apply_parameters([{"source": source}], [parameter], {"x": "7"}) == {0: expected}


@pytest.mark.parametrize(
    "source", ["await f()", "%%sql\nselect (", "x = !ls", "len?", "  x = 1", "%%writefile a\n: ["]
)
def test_what_ipython_accepts_is_no_syntax_error(source):
    assert facts(source)["syntaxError"] is None


@pytest.mark.parametrize("source", ["(" * 5000, "x\0", "1" + "+1" * 50_000])
def test_hostile_text_gives_an_answer(source):
    assert facts(source)["imports"] == []


@pytest.mark.parametrize(
    ("default", "value", "expected"),
    [
        ("{0: 1, 1: 10}", '{"1": 20, "2": 5}', "{1: 20, 2: 5}"),
        ("{'0': 1}", '{"0": 2, "1": 3}', "{'0': 2, '1': 3}"),
        (
            "{'w': {True: 0.5}, None: (1,)}",
            '{"w": {"true": 1}, "null": [2]}',
            "{'w': {True: 1.0}, None: (2,)}",
        ),
        ("[(1, 0.5)]", "[[2, 1], [3, 2]]", "[(2, 1.0), (3, 2.0)]"),
    ],
)
def test_a_value_keeps_what_json_cannot_say_of_its_default(default, value, expected):
    source = f"x = {default}"
    found = literals(source)["x"]
    parameter = {"name": "x", "type": found["type"], "places": [{"cell": 0, **found}]}
    assert apply_parameters([{"source": source}], [parameter], {"x": value}) == {
        0: f"x = {expected}"
    }
