"""Write api.md from the docstrings of the public names: ``python docs/write_api.py``."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("api.md")
MODULES = [
    "socialpref",
    *("socialpref.inference", "socialpref.report", "socialpref.comparison", "socialpref.logs"),
    *("socialpref.rules", "socialpref.agents", "socialpref.search", "socialpref.arena"),
    *("socialpref.arena.experiments", "socialpref.orientation", "socialpref.openspiel"),
]
# The members that a user calls or defines. Any other serves the library itself, and may change.
MEMBERS = {
    "Agent": "analyse begin choose finish observe seating",
    "AgentBot": "inform_action step",
    "Choices": "concatenate from_arrays from_logs from_move games groups shape sizes state taken",
    "Comparison": "against_best best difference rows save summary to_csv to_frame to_json",
    "Estimator": """fit fit_row high_ log_likelihood low_ orientation_ partial_fit players_ predict
        predict_proba result_ rows sample score spec summary terms""",
    "Evidence": "title to_json",
    "ExperimentResult": "summary to_json",
    "Fit": """details high likelihood_ratio low matrix notes parameters rows sample save summary
        test to_frame to_json warnings with_ranking with_tests""",
    "Game": """control_names default_mix draw draw_setup horizon is_evidence link link_module
        measure_names move_code move_name moves_left options outcomes pair_measure_names picture
        scoring seat_names start why_illegal width write_start""",
    "GameSides": "probability teams to_json",
    "OpenSpielGame": "action moves_by_action unwrap wrap",
    "PairRanking": "flagged summary to_frame to_json",
    "Search": "begin finish observe prepare run",
    "Sides": "read",
    "SliderScore": "of",
    "State": """bounds chances code game is_chance is_over mover moves options play random_move
        sample_hidden scores winners words""",
    "Term": "columns",
    "Tournament": "summary to_frame to_json",
    "Viewpoint": "matrix models row",
}
# The attributes to show of a class whose docstring also describes the engine's own.
ATTRIBUTES = {
    "Choices": "starts values counts chosen player players columns extras",
    "Fit": """estimator players columns traits teams findings adjusted_for popularity detectable
        effect_unit stances check decisions scoring centred parameter_table notices loglik""",
}
# Classes that a user subclasses or is handed, and so never calls.
NOT_CALLED = {
    *("Agent", "Choices", "Comparison", "Evidence", "ExperimentResult", "Fit", "Game"),
    *("GameSides", "PairRanking", "PlayerModels", "Search", "Term", "Tournament"),
}
HEAD = """# Python API

These names [stay stable](specs.md#what-stays-stable). `python docs/write_api.py` makes this page
from their docstrings. A name stands once, under the first module that has it.
"""


def page() -> str:
    lines, seen = [HEAD], set()
    for module in map(import_module, MODULES):
        earlier = []
        lines += [f"## {module.__name__}", prose(module)]
        for name in sorted(module.__all__, key=str.lower):
            if (member := getattr(module, name)) in seen or not callable(member):
                earlier.append(f"`{name}`")
            else:
                seen.add(member)
                lines += [f"### {name}", *entry(name, member)]
        lines += [f"`{module.__name__}` also has {', '.join(earlier)}."] if earlier else []
    return "\n\n".join(line.strip() for line in lines if line) + "\n"


def entry(name: str, member: Any) -> Iterator[str]:
    is_class = inspect.isclass(member)
    has_keys = is_dataclass(member) or hasattr(member, "_fields")
    if not is_class or (has_keys and name not in NOT_CALLED):
        yield f"```text\n{name}{signature(member)}\n```"
    yield with_attributes(member, ATTRIBUTES[name].split()) if name in ATTRIBUTES else prose(member)
    if is_class and (listed := "\n".join(members(member))):
        yield f"Members:\n\n{listed}"


def with_attributes(kind: type, names: list[str]) -> str:
    """A class's docstring with only these attributes, wherever in its bases they are described."""
    docstrings = "\n".join(map(prose, kind.__mro__))
    meanings = dict(re.findall(r"^- `(\w+)`(:.*)", docstrings, flags=re.M))
    listed = "\n".join(f"- `{name}`{meanings[name]}" for name in names)
    return f"{prose(kind).partition('Attributes:')[0].strip()}\n\nAttributes:\n\n{listed}"


def members(kind: type) -> Iterator[str]:
    """List a class's members. Those that it inherits from a public class stand under that one."""
    public = {getattr(m, name) for m in map(import_module, MODULES) for name in m.__all__}
    if parent := next((each for each in kind.__mro__[1:] if each in public), None):
        yield f"- It also has all of [`{parent.__name__}`](#{parent.__name__.lower()})."
    for name in MEMBERS.get(kind.__name__, "").split():
        member = getattr(kind, name)
        text = prose(member).replace("\n", "\n  ").replace("\n  \n", "\n\n")
        is_value = isinstance(member, property | cached_property)
        yield f"- `{name}{'' if is_value else signature(member)}`{text and ': '}{text}"


def signature(member: Any) -> str:
    """Without annotations, whose spelling depends on the versions of Python and NumPy."""
    plain = (int, float, str, tuple, type(None))
    parameters = [
        each.replace(
            annotation=each.empty,
            default=each.default
            if each.default is each.empty or isinstance(each.default, plain)
            else ...,
        )
        for each in inspect.signature(member).parameters.values()
        if each.name != "self" and not each.name.startswith("_")
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "…")


def prose(member: Any) -> str:
    """A docstring as Markdown. A section such as ``Args:`` becomes a list."""
    text = inspect.cleandoc(member.__doc__ or "").replace("``", "`")
    text = re.sub(r"^\w+\(.*\)$", "", text)  # A named tuple's stand-in for a docstring.
    text = re.sub(r":\w+:`", "`", re.sub(r"\n {8}", " ", text))
    text = re.sub(r"^ {4}([\w, *]+):", r"- `\1`:", text, flags=re.M)
    return re.sub(r"^(Args|Attributes|Returns|Raises):\n *", r"\1:\n\n", text, flags=re.M)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
