"""The public surface, a line for each thing that a program may rely on.

After adding to it on purpose, run ``python -m tests.promises.surface`` to record the addition.
"""

import contextlib
import importlib
import inspect
import io
import json
from pathlib import Path

import typer

from socialpref.agents.registry import AGENTS
from socialpref.cli import app, main
from socialpref.inference.estimators.registry import ESTIMATORS
from socialpref.rules.registry import GAMES

RECORD = Path(__file__).with_suffix(".txt")
LOG = str(RECORD.parent / "format-1" / "games.jsonl")
MODULES = (
    *("", ".agents", ".arena", ".arena.experiments", ".inference", ".logs", ".openspiel"),
    *(".orientation", ".report", ".rules", ".search"),
)
RUNS = [
    ["compare", "--estimator=logit", "--trials=2", "--jobs=1"],
    ["experiment", "sos", "--quick", "--only=depth 1", "--jobs=1"],
    ["fit", LOG, "--by=seat", "--pairs", "--explain"],
    ["fit", LOG, "--by=seat", "--estimator=logit:pool=true", "--explain"],  # It has evidence.
    ["move", "quoridor", "--agent=maxn:depth=1"],
    ["perft", "quoridor", "--depth=1"],
    ["play", "pig:target=5", *["--agent=random"] * 3, "--games=6", "--jobs=1"],
]


def surface():
    return {*python_names(), *spec_keys(), *flags(), *json_keys()}


def python_names():
    for suffix in MODULES:
        module = importlib.import_module(f"socialpref{suffix}")
        for name in module.__all__:
            yield f"import {module.__name__}.{name}"
            yield from members(name, getattr(module, name))


def members(name, value):
    if getattr(value, "__module__", "").startswith("socialpref") and is_called(value):
        for place, (key, parameter) in enumerate(inspect.signature(value).parameters.items()):
            if key not in ("self", "cls"):
                by_place = parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
                yield f"argument {name}({key})" + f" at {place}" * by_place
    for key, member in own_members(value).items() if inspect.isclass(value) else ():
        if not key.startswith(("_", "set_")):  # scikit-learn adds set_fit_request and its kin.
            yield f"member {name}.{key}"
            yield from members(f"{name}.{key}", getattr(member, "__func__", member))


def own_members(kind):
    """With those that it inherits from classes of ours, wherever in the family they are written."""
    bases = (base for base in reversed(kind.__mro__) if base.__module__.startswith("socialpref"))
    return {key: member for base in bases for key, member in vars(base).items()} or vars(kind)


def is_called(value):
    return inspect.isfunction(value) or (
        inspect.isclass(value) and not issubclass(value, Exception)
    )


def spec_keys():
    for kind, registry in {"game": GAMES, "agent": AGENTS, "estimator": ESTIMATORS}.items():
        for name in registry.names():
            yield f"{kind} {name}"
            keys = inspect.signature(registry.load(name)).parameters if name != "python" else ()
            yield from (f"{kind} {name}:{key}" for key in keys)


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"command {name} {flag}" for each in command.params for flag in each.opts)


def json_keys():
    for command, *arguments in RUNS:
        with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
            main([command, *arguments, "--json"])
        for key, value in json.loads(out.getvalue()).items():
            first = value[0] if isinstance(value, list) and value else None
            inner = first if isinstance(first, dict) else ()
            yield from (f"json {command} {key}", *(f"json {command} {key}[].{k}" for k in inner))


def recorded():
    return set(RECORD.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    RECORD.write_text("\n".join(sorted(recorded() | surface())) + "\n", encoding="utf-8")
