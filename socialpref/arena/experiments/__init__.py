"""Re-creations of published experiments."""

from collections.abc import Callable
from typing import Any

from socialpref.arena.experiments.lab import ExperimentResult, Lab
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.specs import Registry

__all__ = ["ExperimentResult", "run_experiment"]

_EXPERIMENTS: Registry[Callable[[Lab], ExperimentResult]] = Registry(
    "experiment", {name: f"{__name__}.{name}:run" for name in ("searches", "sos", "spades")}
)


def run_experiment(name: str, **settings: Any) -> ExperimentResult:
    """Run the experiment ``sos``, ``spades`` or ``searches``.

    The settings are ``quick``, ``games``, ``only``, ``seed``, ``overwrite``, ``resume``, ``jobs``
    and ``scheduler``, as for ``socialpref experiment``; and ``logs``, a ``Path`` for its ``--out``.
    """
    run, lab = _EXPERIMENTS.load(name), Lab(**settings)
    if lab.logs is not None:
        try:
            lab.logs.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {lab.logs}: {error.strerror}") from None
    result = run(lab)
    if not result.rows:
        raise SpecError(f"{name} has no group whose name holds {quote(lab.only)}")
    return result
