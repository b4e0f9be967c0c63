"""Tests of a fit's parameters: Wald's of contrasts, and likelihood ratios between two fits."""

import difflib
import math
import re

import numpy as np
from scipy.special import chdtrc, fdtrc

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.hints import argument
from socialpref.display.wording import counted, some
from socialpref.inference.data.roles import OTHER, SELF
from socialpref.inference.results.figures import Figures
from socialpref.inference.results.parameters import Label, Scale
from socialpref.inference.results.sections import Hypothesis

_WORD = r"[\w:\[\]]"
_LEVELS = re.compile(r"\[[^\]]*\]")
_LINEAR_WITHIN = ({"alpha", "beta"}, {"share", "rho"})  # Families that a straight line is one of.


def wald(fit: Figures, hypothesis: str) -> Hypothesis:
    """Test linear equations in a fit's parameters by Wald's method."""
    names, weights, targets = _constraints(fit, hypothesis)
    estimates = np.array([fit.parameters[name].estimate for name in names])
    if unknown := [name for name in names if math.isnan(fit.parameters[name].se)]:
        raise InputError(f"{quote(hypothesis)} cannot be tested: {some(unknown)} is unknown")
    gaps, covariance = weights @ estimates - targets, weights @ _covariance(fit, names) @ weights.T
    errors = np.sqrt(covariance.diagonal().clip(0))
    if not errors.all():
        raise InputError(f"{quote(hypothesis)} cannot be tested: the model itself fixes that")
    correlation, z = covariance / np.outer(errors, errors), gaps / errors
    df = int(np.linalg.matrix_rank(correlation, 1e-9, hermitian=True))
    statistic = float(z @ np.linalg.pinv(correlation, 1e-9, hermitian=True) @ z)
    single = (float(gaps[0]), float(errors[0])) if len(gaps) == 1 else (math.nan, math.nan)
    return Hypothesis(
        hypothesis, "Wald", *single, statistic, df, _tail(statistic, df, clusters(fit))
    )


def likelihood_ratio(fit: Figures, other: Figures) -> Hypothesis:
    """Test the smaller fit against the larger, scaled for clustering as by Satorra and Bentler."""
    if fit.decisions != other.decisions:
        raise InputError(
            f"a likelihood ratio needs the same data, not {fit.decisions:,} decisions "
            f"and {other.decisions:,}"
        )
    if _differ_in_data(fit, other):
        raise InputError("a likelihood ratio needs the same data, and these fits are of two tables")
    small, large = sorted((fit, other), key=lambda each: _size(each)[0])
    (few, few_effective), (many, many_effective) = _size(small), _size(large)
    assert small.loglik is not None and large.loglik is not None  # noqa: PT018
    ratio, df = 2 * (large.loglik - small.loglik), int(many - few)
    title = f"{small.estimator} against {large.estimator}"
    if cause := _why_not_nested(small, large, df):
        note = (
            f"none, as {cause}. The second has {counted(df, 'more parameter')}, "
            f"and gains {ratio / 2:.2f} in log likelihood"
        )
        return Hypothesis(
            title, "likelihood ratio", math.nan, math.nan, math.nan, df, math.nan, note
        )
    count, scale, note = 0, 1.0, ""
    # A fit of each player alone allows for their differences, which pooled errors cluster by.
    can_differ = len(small.players) < len(large.players) and not clusters(large)
    if _clustered_by(small) != _clustered_by(large) and not can_differ:
        raise InputError(
            f"a likelihood ratio needs both fits clustered alike; give {small.estimator} "
            f"and {large.estimator} the same key cluster"
        )
    if clusters(large):
        count, scale = clusters(large), max(1.0, (many_effective - few_effective) / df)
        note = f"the plain ratio is divided by {scale:.2f} for clustering" if scale > 1 else ""
    statistic = max(ratio, 0) / scale
    p = _tail(statistic, df, count)
    return Hypothesis(title, "likelihood ratio", math.nan, math.nan, statistic, df, p, note)


def clusters(fit: Figures) -> int:
    """Count the clusters that the errors rest on. There are none if errors are the model's."""
    return fit.sections.errors.clusters if fit.sections.errors else 0


def _differ_in_data(fit: Figures, other: Figures) -> bool:
    """Whether the choices differ, or a payoff that both have. Older files cannot tell."""
    ours, theirs = fit.sections.checksums or {}, other.sections.checksums or {}
    return any(ours[column] != theirs[column] for column in ours.keys() & theirs.keys())


def _clustered_by(fit: Figures) -> str | None:
    return fit.sections.errors.cluster if fit.sections.errors and clusters(fit) else None


def _size(fit: Figures) -> tuple[float, float]:
    """Count the free parameters, plainly and as Takeuchi does."""
    size = fit.sections.size
    if fit.loglik is None or size is None or not size.parameters:
        raise InputError(
            f"{fit.estimator} gives no likelihood ratio here: that takes a table, and logit or "
            "mixture. Among named people who are shrunk, use prior=weak or test the parameters."
        )
    return size.parameters, size.effective or 0.0


def _why_not_nested(small: Figures, large: Figures, df: int) -> str:
    if len(small.sections.types or ()) != len(large.sections.types or ()):
        return "the ratio between numbers of types is not χ² (compare BIC)"
    if (small.sections.population is None) != (large.sections.population is None):
        return "the ratio between a population and fixed weights is not χ²"
    inner, outer = (
        {label._replace(owner="", type=0, scale=Scale.REAL) for label in each.parameter_table}
        for each in (small, large)
    )
    if any({*map(Label, family)} <= outer for family in _LINEAR_WITHIN):
        covariates = {label.covariate for label in outer if label.kind == "coefficient"}
        outer |= {Label(SELF), *(Label(OTHER, covariate) for covariate in covariates)}
    is_inside = df > 0 and inner <= outer and len(small.players) <= len(large.players)
    return "" if is_inside else "neither model is a special case of the other"


def _tail(statistic: float, df: int, count: int) -> float:
    """Give the p of a χ² statistic, by the F distribution if errors rest on ``count`` clusters."""
    if not count:
        return float(chdtrc(df, statistic))
    if count <= df:
        raise InputError(f"{counted(count, 'cluster')} cannot test {df} contrasts at once")
    return float(fdtrc(df, count - df, statistic * (count - df) / (df * (count - 1))))  # Hotelling


def _constraints(fit: Figures, hypothesis: str) -> tuple[list[str], Floats, Floats]:
    """Parse a hypothesis into its parameters, each equation's weights, and its right side."""
    from formulaic.utils.constraints import LinearConstraints

    term, names = hypothesis.strip(), list[str]()
    if levels := [name for name in fit.parameters if name != term == _LEVELS.sub("", name)]:
        return levels, np.eye(len(levels)), np.zeros(len(levels))

    def stand_in(found: re.Match[str]) -> str:
        if found[0] not in names:
            names.append(found[0])
        return f"\0{names.index(found[0])}"

    present = sorted((name for name in fit.parameters if name and name in term), key=len)
    pattern = "|".join(map(re.escape, reversed(present))) or "(?!)"
    plain = re.sub(rf"(?<!{_WORD})(?:{pattern})(?!{_WORD})", stand_in, term.replace("\0", ""))
    label = f"{argument('test').rstrip('=')} {quote(hypothesis)}"
    if odd := re.search(r"[^\W\d][^\s=+*/,-]*", plain):
        close = difflib.get_close_matches(odd[0], [*fit.parameters][:1000], n=5, cutoff=0.5)
        there = some([*map(quote, close or fit.parameters)]) or "none"
        raise SpecError(f"{label}: no parameter {quote(odd[0])}; this fit has {there}")
    try:
        plain = plain.replace("==", "=").replace("`", "").replace("\0", "p")
        found = LinearConstraints.from_spec(plain, [f"p{at}" for at in range(len(names))])
        weights, targets = found.constraint_matrix, found.constraint_values
        is_sound = names and len(weights) and np.isfinite(np.append(weights, targets)).all()
    except Exception:  # Its parser raises Python's errors as well as its own.
        is_sound = False
    if not is_sound:
        raise SpecError(f'{label} must be linear equations, as in "alpha = beta, gamma = 0"')
    return names, np.asarray(weights, np.float64), np.asarray(targets, np.float64)


def _covariance(fit: Figures, names: list[str]) -> Floats:
    covariance = np.diag([fit.parameters[name].se ** 2 for name in names])
    wanted, covered = {name: at for at, name in enumerate(names)}, set[str]()
    for block in fit.covariance:
        inside = [at for at, name in enumerate(block.parameters) if name in wanted]
        places = [wanted[block.parameters[at]] for at in inside]
        covariance[np.ix_(places, places)] = block.matrix[np.ix_(inside, inside)]
        covered.update(names[at] for at in places)
    if len(names) > 1 and (bare := [name for name in names if name not in covered]):
        raise InputError(f"this fit keeps no covariance of {some(bare)}; test each on its own")
    return covariance
