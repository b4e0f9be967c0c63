"""The fuzzer's targets, under seeded damage."""

import pytest
from hypothesis import given, settings, strategies as st

from socialpref.agents.registry import AGENTS
from socialpref.base.specs import _parameters
from socialpref.inference.estimators.registry import ESTIMATORS
from socialpref.rules.registry import GAMES
from tests.fuzz.targets import TARGETS

PIECES = [
    *'[]{}()"|;%#*-+?!=$^,.: \n\\\0',
    *("\n\n", "##", "pc|", "md|", "qx|", "up|9|", "SA", "10", "²", "٣", "9" * 5000),
    *("null", "true", "NaN", "1e999", "1e308", "1e-320", "-1", "0", "\\ud800", "\x1b[2J"),
]
INSERTIONS = st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=4)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), INSERTIONS), max_size=6)


@pytest.mark.parametrize("name", TARGETS)
def test_the_samples_are_sound(name):
    assert all(TARGETS[name](sample.encode()) for sample in TARGETS[name].samples)


@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=300)
@given(which=st.integers(0, 99), edits=EDITS)
def test_damage_gives_a_result_or_a_reason_and_nothing_else(name, which, edits):
    target = TARGETS[name]
    data = target.samples[which % len(target.samples)].encode()
    for where, length, insertion in edits:
        at = int(where * len(data))
        data = data[:at] + insertion + data[at + length :]
    target(data)


@pytest.mark.parametrize("registry", [GAMES, AGENTS, ESTIMATORS], ids=["game", "agent", "fit"])
def test_no_key_passes_control_characters_on_to_its_error(registry):
    for name in registry.names():
        for key in _parameters(registry.load(name)):
            TARGETS["specs"](f"{name}:{key}=a\nb\x1b[2J".encode())
