import contextlib
from typing import Literal

import pytest
from hypothesis import given, strategies as st

import socialpref as sp
from socialpref.base.errors import SpecError
from socialpref.base.specs import Spec, build


def thing(
    size: int = 1,
    prior: float | None = 1.0,
    window: int | Literal["all"] = 5,
    pool: bool = False,
    class_: str = "",
):
    return size, prior, window, pool, class_


def test_a_spec_nests_in_parentheses():
    spec = Spec.parse("SOS: depth = 2, belief=(bayes:depth=1,drift=auto)")
    assert spec == Spec("sos", {"depth": "2", "belief": "bayes:depth=1,drift=auto"})
    assert Spec.parse(str(spec)) == spec


def test_values_take_the_declared_types():
    spec = Spec.parse("thing:size=1e3,prior=none,window=ALL,pool=yes,class=A.b")
    assert build(thing, spec) == (1000, None, "all", True, "A.b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("thing:sise=2", "did you mean size.*valid: size, prior, window, pool, class"),
        ("thing:size=2.5", "size must be a whole number, not '2.5'"),
        ("thing:size=true", "size must be a whole number"),
        ("thing:prior=inf", "prior must be a number or none"),
        ("thing:prior=nan", "prior must be a number or none"),
        ("thing:window=some", "window must be all or a whole number"),
        ("thing:size", "expected key=value"),
        ("thing:size=1,size=2", "given twice"),
        ("thing:class=(a", "parentheses do not match"),
        ("thing:class=a)(", "parentheses do not match"),
        ("thing:class=" + "(" * 10**5, "levels of nesting"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_spec_says_what_is_wrong(text, message):
    with pytest.raises(SpecError, match=message):
        build(thing, Spec.parse(text))


@pytest.mark.parametrize(
    ("make", "valid"),
    [(sp.make_game, "quoridor"), (sp.make_agent, "paranoid"), (sp.make_estimator, "logit")],
)
def test_an_unknown_name_lists_the_valid_ones(make, valid):
    with pytest.raises(SpecError, match=f"unknown .*'chess'.*valid: .*{valid}"):
        make("chess")


NAMES = ["quoridor", "hearts", "spades", "pig", "sos", "planner", "mcts", "logit", "bayes"]
KEYS = ["players", "size", "walls", "cards", "depth", "nodes", "row", "belief", "prior", "target"]
VALUES = st.one_of(
    st.integers(-5, 60).map(str),
    st.sampled_from(["none", "true", "1e400", "9" * 5000, "()", "(a=1)", "٣", "\0", "0.5"]),
    st.text(max_size=5),
)


@given(st.sampled_from(NAMES), st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2))
def test_any_spec_is_made_or_refused_clearly(name, options):
    text = f"{name}:" + ",".join(f"{key}={value}" for key, value in options.items())
    refusals = 0
    for make in (sp.make_game, sp.make_agent, sp.make_estimator):
        refusals += 1
        with contextlib.suppress(sp.InputError):
            make(text)
            refusals -= 1
    assert refusals >= 2
