"""Write api.md from the docstrings of the public names: ``python docs/write_api.py``."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("api.md")
MODULES = [
    "socialpref",
    *("socialpref.inference", "socialpref.report", "socialpref.logs", "socialpref.rules"),
    *("socialpref.agents", "socialpref.search", "socialpref.arena"),
    *("socialpref.arena.experiments", "socialpref.orientation", "socialpref.openspiel"),
]
HEAD = """# Python API

These are the [stable names](specs.md#what-stays-stable). `python docs/write_api.py` makes this page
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
    if not is_class or is_dataclass(member) or hasattr(member, "_fields"):
        yield f"```text\n{name}{signature(member)}\n```"
    yield prose(member)
    if is_class and (listed := "\n".join(members(member))):
        yield f"Members:\n\n{listed}"


def members(kind: type) -> Iterator[str]:
    """Those that it inherits from another public class stand under that one."""
    public = {getattr(m, name) for m in map(import_module, MODULES) for name in m.__all__}
    parents = [parent for parent in kind.__mro__[1:] if parent in public]
    if parents:
        yield f"- It also has all of [`{parents[0].__name__}`](#{parents[0].__name__.lower()})."
    keys = {field.name for field in fields(kind)} if is_dataclass(kind) else set()
    for name in dir(kind):
        if name.startswith("_") or name in keys or any(hasattr(each, name) for each in parents):
            continue
        member = getattr(kind, name)
        owner = next((each for each in kind.__mro__ if name in vars(each)), object)
        # A library can plant its functions in our classes, so a function speaks for itself.
        origin = member if inspect.isfunction(member) else owner
        if not origin.__module__.startswith("socialpref"):
            continue
        if inspect.isroutine(member) or isinstance(member, property):
            is_value = isinstance(member, property | cached_property)
            text = prose(member).replace("\n", "\n  ").replace("\n  \n", "\n\n")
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
