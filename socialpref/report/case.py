"""The case of one pair: what was found, what it rests on, and what speaks against it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator

from socialpref.base.arrays import Ints
from socialpref.display.wording import counted, figure, p_value, some
from socialpref.inference import Fit
from socialpref.inference.findings.screening import Screening
from socialpref.inference.results.effect_words import EFFECT_WORDS
from socialpref.inference.results.findings import effect
from socialpref.inference.results.pair_ranking import CAUTION
from socialpref.inference.results.reading import doubts, popularity
from socialpref.report import grounds
from socialpref.report.chart import Chart, is_narrow
from socialpref.report.favours import Favours
from socialpref.report.figures import ACCENT, MARKERS, MUTED, SERIES
from socialpref.report.intervals import Line, interval_chart
from socialpref.report.matrix_charts import pair_name, tint
from socialpref.report.page import Moves, Page, Section
from socialpref.report.relations import is_flagged, pair_title, verdict

_MOVES = 3  # for, and as many against
_FEW_GAMES, _HEAVIEST_GAMES, _MOST_MARKERS = 10, 5, 60
_GROWTH = (
    "Each game's share of z, added up in the order of the logs. A steady slope is a habit; one jump"
    " is one game. A finding on its own must end beyond a dashed line; two players who favour each"
    " other can be flagged short of it."
)
_EXHIBITS = (
    "The moves that weigh most in the test, of those that made a difference to {toward}; the rest"
    " weigh by what they did to other rivals. They were picked for that, so no one of them proves"
    " anything. On a board, the move made is in the player's colour, and the other is dashed."
)
_SPOTS = (
    "These are plain counts of the moves that were tested. They allow for less than the test does,"
    " and small counts differ by chance."
)
_HIDDEN_CARDS = (
    "What they could see. Moves are valued with every hidden card in view, and one move ahead. A"
    " player saw less, and may have looked further."
)
_ONE_MOVE_AHEAD = (
    "How far they looked. Moves are valued one move ahead, and a player may have looked further."
)


class Case:
    """``title_of`` gives what people call a game, by its index into the data's ``sources``."""

    def __init__(
        self,
        fit: Fit,
        screening: Screening,
        one: str,
        other: str,
        title_of: Callable[[int], str] = lambda _: "",
    ) -> None:
        self._title_of = title_of
        self._fit, self._screening, self._names = fit, screening, (one, other)
        self._ways = [
            Favours(screening, *way) for way in dict.fromkeys([(one, other), (other, one)])
        ]
        self._tests = {way: way.test for way in self._ways if way.test}
        self._found = {it.player: it for it in fit.findings if {*it[:2]} == {one, other}}
        self._words = EFFECT_WORDS[fit.effect_unit]

    @cached_property
    def games(self) -> Ints:
        """Those that the tests rest on, as indices into the data's ``sources``."""
        return np.unique(np.concatenate([way.games for way in self._ways]))

    def heaviest_games(self) -> list[tuple[int, dict[str, float]]]:
        """Those with the largest shares in z, each share by the player who made the moves."""
        shares = {way.player: way.by_game(self.games) for way in self._tests}
        weights = sum(map(np.abs, shares.values()), np.zeros(len(self.games)))
        return [
            (int(self.games[at]), {player: float(each[at]) for player, each in shares.items()})
            for at in np.argsort(-weights, kind="stable")[:_HEAVIEST_GAMES]
            if weights[at]
        ]

    def page(self, files: list[str]) -> Page:
        facts = f"The tests of this pair rest on {counted(len(self.games), 'shared game')}."
        return Page(pair_title(*self._names), facts, (), lambda: self.sections, files)

    @cached_property
    def sections(self) -> list[Section]:
        if not self._tests:
            untested = "Neither ever had to choose between the other and another rival."
            return [Section("In short", points=[f"{untested} So nothing can be tested."])]
        return [
            Section("In short", points=[*self._in_short()]),
            self._spots(),
            self._effects(),
            Section("Game by game", _GROWTH, [self._growth()]),
            Section("What could innocently explain it", points=[*self._innocent_explanations()]),
            *map(self._moves, self._tests),
            grounds.adjusted_for(self._fit),
            grounds.model_check(self._fit),
        ]

    def _in_short(self) -> Iterator[str]:
        if self._found:
            yield f"{verdict([*self._found.values()])}."
        for way in self._ways:
            whom = f"how {way.player} treats {way.whom}"
            if way.test is None:
                yield f"No move tested {whom}."
            elif way.player not in self._found:
                _, low, high = effect(way.test)
                size = self._words.phrase.format(f"anything from {low:+z.2f} to {high:+z.2f}")
                yield f"Nothing was found in {whom}. {size.capitalize()} would fit these games."
        if any(it.caveat for it in self._found.values()):
            yield "They nearly always sit in the same places, so it may be the seats that matter."
        for sentence in popularity(self._fit, among=self._names):
            yield f"{sentence} The figures here allow for that."
        yield from doubts(self._fit)

    def _spots(self) -> Section:
        rows = [row for way in self._tests for row in way.spots()]
        header = ["how often", "against them", "in like spots against the others"]
        return Section(
            "Counted plainly", _SPOTS, table=[header, *rows] if rows else (), is_wordy=True
        )

    def _effects(self) -> Section:
        lines, rows = [], [["", self._words.label, "z", "p", "finding"]]
        for way, test in self._tests.items():
            name, found = pair_name(way.player, way.toward), self._found.get(way.player)
            lines.append(Line(name, *effect(test), tint(test.z) if found else ACCENT))
            words = (p_value(found.p), found.kind) if found else ("over 0.05", "none")
            rows.append([name, figure(*effect(test)), f"{test.z:+z.1f}", *words])
        chart = interval_chart("The effect", f"{self._words.label}, with 95% interval", lines)
        flagged = is_flagged([*self._found.values()])
        about = grounds.about_effects(self._fit, self._tests.values(), flagged=flagged)
        return Section("The effect", about, [chart], rows)

    def _growth(self) -> Chart:
        def draw(figure: FigureBase) -> None:
            axes = figure.subplots()
            for way, colour, marker in zip(self._tests, SERIES, MARKERS, strict=False):
                total = np.append(0, way.by_game(self.games).cumsum())
                dots = marker if len(total) <= _MOST_MARKERS else ""
                label = pair_name(way.player, way.toward)
                axes.plot(total, color=colour, marker=dots, ms=3.5, lw=1.6, label=label)
            for level in (-self._screening.critical, self._screening.critical):
                axes.axhline(level, color=MUTED, lw=0.8, ls="dashed")
            axes.axhline(0, color=MUTED, lw=0.6)
            axes.set(xlabel="shared games", ylabel="z: above 0 is favour")
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
            figure.legend(loc="outside upper center", ncols=1 if is_narrow(figure) else 2)

        return Chart("The evidence, game by game", 7.4, 3.4, draw, 3.4)

    def _innocent_explanations(self) -> Iterator[str]:
        """Those that the data can speak to come first."""
        if not self._found:
            return
        if any(it.caveat for it in self._found.values()):
            yield (
                "Seats. The two nearly always sit alike, so a habit toward that seat, or rules "
                "that make them partners, would look the same."
            )
        for way in self._tests:
            if way.player in self._found:
                yield from self._doubts_of(way)
        if len(self.games) < _FEW_GAMES:
            yield f"Few games. A passing mood or a run of slips could fill {len(self.games)}."
        if not (choices := self._screening.problem.data.sample).is_table:
            yield _HIDDEN_CARDS if choices.hidden and choices.view == "full" else _ONE_MOVE_AHEAD
        yield (
            "Style. A player may heed something that was not adjusted for, and that the others "
            "ignore, such as a rival's skill. It would go with that rival's name."
        )
        weakest = p_value(max(it.p for it in self._found.values()))
        yield f"Chance. Allowing for the {counted(self._screening.count, 'test')}, p is {weakest}."
        yield CAUTION

    def _doubts_of(self, way: Favours) -> Iterator[str]:
        found = self._found[way.player]
        shares = np.sort(way.by_game(self.games) / found.z)[::-1]
        if len(shares) > 1:
            half = int(np.argmax(shares.cumsum() >= 0.5)) + 1
            against = f"{np.sum(shares < 0):,}" if shares[-1] < 0 else "none"
            yield (
                f"A few odd games. Half the evidence that {found.claim} comes from {half:,} of "
                f"the {len(shares):,} games tested. It points the other way in {against}."
            )
        rest = (it for it in self._fit.findings if it.player == way.player)
        if contrary := [it for it in rest if it.kind != found.kind]:
            yield (
                f"Someone else. Rivals are compared with one another, and {way.player} also "
                f"{contrary[0].kind} {some([it.toward for it in contrary])}."
            )

    def _moves(self, way: Favours) -> Section:
        found, leaning = self._found.get(way.player), self._tests[way].z > 0
        titles = {True: f"Moves for {way.whom}", False: f"Moves against {way.whom}"}
        if found:
            titles = {leaning: f"For “{found.claim}”", not leaning: "Against that finding"}

        def group(title: str, helping: bool) -> Moves:
            shares = way.weighing(helping=helping)[1]
            tally = f"{counted(len(shares), 'move')} in all, adding {shares.sum():+z.1f} to z."
            heaviest = islice(way.exhibits(helping=helping), _MOVES)
            exhibits = [replace(it, game_title=self._title_of(it.game)) for it in heaviest]
            indirect = f"Each weighs only by what it did to rivals other than {way.whom}."
            return Moves(title, exhibits, tally, indirect if len(shares) else "")

        groups = [group(title, helping) for helping, title in titles.items()]
        about = _EXHIBITS.format(toward=way.whom)
        return Section(f"How {way.player} treats {way.whom}", about, evidence=groups)
