"""Re-creations of published experiments. Each module has ``run(lab) -> Findings``."""

from collections.abc import Callable
from typing import Any

from socialpref.arena.experiments.lab import Finding, Findings, Lab
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.specs import Registry

__all__ = ["Finding", "Findings", "run_experiment"]

_EXPERIMENTS: Registry[Callable[[Lab], Findings]] = Registry(
    "experiment", {name: f"{__name__}.{name}:run" for name in ("searches", "sos", "spades")}
)


def run_experiment(name: str, **settings: Any) -> Findings:
    """Run ``sos``, ``spades`` or ``searches``. The settings are the attributes of ``Lab``."""
    run, lab = _EXPERIMENTS.load(name), Lab(**settings)
    if lab.logs is not None:
        try:
            lab.logs.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {lab.logs}: {error.strerror}") from None
    findings = run(lab)
    if not findings.rows:
        raise SpecError(f"{name} has no group whose name holds {quote(lab.only)}")
    return findings
