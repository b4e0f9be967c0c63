"""Fuzz one parser with atheris: ``python -m tests.fuzz pbn -max_total_time=60``."""

import inspect
import sys
import tempfile
from pathlib import Path

import atheris

from tests.fuzz.targets import TARGETS

# Numba cannot compile instrumented bytecode, so modules with kernels are left as they are.
PARSERS = (
    "socialpref.files",
    "socialpref.tables",
    "socialpref.logs",
    "socialpref.games",
    "socialpref.base.specs",
    "socialpref.inference",
)


def instrument():
    for name, module in list(sys.modules.items()):
        has_kernels = name.endswith("kernels") or {"kernel", "helper"} & set(vars(module))
        if name.startswith(PARSERS) and not has_kernels:
            for function in functions_of(module):
                atheris.instrument_func(function)


def functions_of(module):
    own = [each for each in vars(module).values() if inspect.getmodule(each) is module]
    members = [each for kind in filter(inspect.isclass, own) for each in vars(kind).values()]
    return filter(inspect.isfunction, own + members)


def main(name, *flags):
    target = TARGETS[name]
    with tempfile.TemporaryDirectory() as corpus:
        for index, sample in enumerate(target.samples):
            Path(corpus, str(index)).write_bytes(sample.encode())
            target(sample.encode())  # It loads and compiles what the target needs.
        instrument()
        atheris.Setup([sys.argv[0], corpus, "-timeout=60", *flags], target)
        atheris.Fuzz()


main(*sys.argv[1:])
