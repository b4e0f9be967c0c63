"""What an estimator found, in words, in a notebook and in a file."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from socialpref.base.errors import InputError
from socialpref.files import PathLike, check_can_write, read_long_json, replacing
from socialpref.inference.results import fit_file, section_notes
from socialpref.inference.results.figures import Figures
from socialpref.inference.results.groups import GroupBias
from socialpref.inference.results.hypotheses import likelihood_ratio, wald
from socialpref.inference.results.pair_list import PairReader
from socialpref.inference.results.pair_ranking import PairRanking
from socialpref.inference.results.publishing import WRITERS
from socialpref.inference.results.report import Report, amended
from socialpref.inference.results.sections import Hypothesis, Sections
from socialpref.inference.results.summary import for_notebook, summarise


class Fit(Figures):
    """Rows of unit length with 95% intervals, and what they rest on."""

    @cached_property
    def details(self) -> Mapping[str, Any]:
        """The results that only some fits have, as the JSON values that ``to_json`` gives."""
        return fit_file.details(self)

    def summary(self, *, details: bool = False) -> str:
        """The conclusion, the matrix or its strongest weights, and how far to trust them.

        Args:
            details: Add what the findings allow for, the stances and the check of the model.
        """
        return summarise(self, details=details)

    def to_json(self) -> dict[str, Any]:
        """Plain JSON values, with None for unknown numbers."""
        return fit_file.to_json(self)

    def test(self, hypothesis: str) -> Hypothesis:
        """Wald's test of linear equations in ``parameters``, such as ``"alpha = beta"``."""
        return wald(self, hypothesis)

    def likelihood_ratio(self, other: "Fit") -> Hypothesis:
        """The test of this fit against one of the same table, of which one is a special case."""
        return likelihood_ratio(self, other)

    def with_tests(self, hypotheses: Iterable[str] = (), against: Iterable["Fit"] = ()) -> "Fit":
        """Return the fit with some tests in its summary and its file, as ``--test`` gives it."""
        tests = [*map(self.test, hypotheses), *map(self.likelihood_ratio, against)]
        if not tests:
            return self
        sections = Sections(tests=[*(self.sections.tests or ()), *tests])
        return amended(self, Report([section_notes.tests(tests)], sections))

    def with_ranking(self, ranking: PairRanking) -> "Fit":
        """Return the fit with a ranking of pairs in it, as ``--pairs`` gives it."""
        return amended(
            self, Report([section_notes.ranking(ranking)], Sections(ranking=ranking.top()))
        )

    def with_groups(self, bias: GroupBias) -> "Fit":
        """Return the fit with the figures of some groups in it, as ``--groups`` gives it."""
        sections = Sections(own_group=bias.own_group, groups=bias.groups)
        return amended(self, Report([section_notes.groups(bias)], sections))

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a table, if the name ends in ``.csv`` or ``.tex``; else JSON, for ``load_fit``."""
        check_can_write(path, overwrite=overwrite)
        write = WRITERS.get(Path(path).suffix.lower())
        with replacing(path) as stream:
            for piece in write([self]) if write else fit_file.json_text(self):
                stream.write(piece.encode(errors="replace"))

    def __repr__(self) -> str:
        return f"<Fit: {self.estimator}, {len(self.players):,} players, {self.games:,} games>"

    def __str__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return for_notebook(self)


def load_fit(path: PathLike) -> Fit:
    """Read what ``Fit.save`` or ``socialpref fit --json`` wrote."""
    listed = PairReader()
    document = read_long_json(path, "pairs", listed.take)
    try:
        return Fit(**fit_file.read_fields(document, listed))
    except InputError as error:
        raise InputError(f"{os.fspath(path)}: {error}") from None


def from_json(document: Any) -> Fit:
    return Fit(**fit_file.read_fields(document, PairReader()))
