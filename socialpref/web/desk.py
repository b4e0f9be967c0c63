"""The review desk: plain pages with addresses of their own, so that Back and links just work."""

import threading
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Annotated, Any, NamedTuple
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Depends, HTTPException, Query
from fastapi.responses import HTMLResponse

from socialpref.base.arrays import Ints
from socialpref.display.wording import figure
from socialpref.inference.results.effect_words import EFFECT_WORDS
from socialpref.inference.results.findings import effect
from socialpref.inference.results.reading import doubts, popularity, reading
from socialpref.report import grounds
from socialpref.report.exhibits import Favour
from socialpref.report.markup import templates
from socialpref.report.page import self_contained
from socialpref.report.relations import by_pair, is_flagged, pair_title, tally, verdict
from socialpref.web.catalogue import key_of, pair_address
from socialpref.web.logged import LoggedGames
from socialpref.web.review import Review
from socialpref.web.rivals import is_telling, rivals_of, verdict_on
from socialpref.web.search import Finder, Search

_PAGE_LENGTH, _LATEST_GAMES = 50, 5
_NAME_LETTERS = 28  # Two such names fit in a file's name, at four bytes a letter.
_HELPERS = effect, figure, is_flagged, is_telling, key_of, pair_address, pair_title, verdict
_WORDING = {
    **{it.__name__: it for it in _HELPERS},
    "effect_words": EFFECT_WORDS,
}
_PATIENCE = 1  # seconds to wait for the fit, before showing its progress instead

PageNumber = Annotated[int, Query(ge=1)]


class Listed(NamedTuple):
    """One page of a long list. ``query`` is what the other pages' addresses keep."""

    items: Sequence[Any] | Ints
    total: int
    page: int
    pages: int
    query: dict[str, str]

    def address(self, page: int) -> str:
        return "?" + urlencode({**self.query, "page": page}, errors="replace")


def paged(items: Sequence[Any] | Ints, page: int, **query: str) -> Listed:
    pages = max(-(-len(items) // _PAGE_LENGTH), 1)
    page = min(page, pages)
    shown = items[(page - 1) * _PAGE_LENGTH : page * _PAGE_LENGTH]
    return Listed(shown, len(items), page, pages, {key: it for key, it in query.items() if it})


def desk_routes(logged: LoggedGames, review: Review) -> APIRouter:
    router, catalogue = APIRouter(prefix="/desk"), logged.catalogue
    finder = Finder(catalogue)
    weighing = threading.Lock()  # However many requests come, one case is built at a time.

    def show(template: str, **context: Any) -> HTMLResponse:
        page = templates(__package__).get_template(f"{template}.html")
        return HTMLResponse(page.render(_WORDING, catalogue=catalogue, review=review, **context))

    def name_of(key: str) -> str:
        if (name := catalogue.player_at(key)) is None:
            raise HTTPException(404, "these logs have no such player")
        return name

    def pair_of(one: str, other: str) -> tuple[str, str]:
        names = name_of(one), name_of(other)
        if not len(catalogue.shared(*names)):
            raise HTTPException(404, f"{names[0]} and {names[1]} shared no game")
        return names

    def replay_address(case: str, move: Favour) -> str:
        instead = quote(move.instead.name, safe="", errors="replace")
        return f"/#logs/{review.numbers[move.game]}/{move.move}/{instead}?case={case}"

    @router.get("")
    def findings(page: PageNumber = 1) -> HTMLResponse:
        if review.fit is None:
            review.wait(_PATIENCE)
        if (fit := review.fit) is None:
            return show("waiting")
        pairs = by_pair(fit.findings)
        return show(
            "findings",
            fit=fit,
            pairs=paged(pairs, page),
            heading=tally(pairs),
            lines=[*review.partners, *(popularity(fit) if pairs else reading(fit)), *doubts(fit)],
            sections=[*grounds.grounds(fit), grounds.warnings(fit)] if page == 1 else [],
        )

    @router.get("/pairs/{one}/{other}")
    def pair(one: str, other: str) -> HTMLResponse:
        names = pair_of(one, other)
        review.wait(_PATIENCE)
        if review.screening is None:
            return show("waiting")
        with weighing:
            case = review.case(*names)
            games = [(review.numbers[game], shares) for game, shares in case.heaviest_games()]
            address_of = partial(replay_address, f"{one}/{other}")
            return show("pair", names=names, case=case, games=games, address_of=address_of)

    @router.get("/pairs/{one}/{other}/case.html")
    def saved_case(one: str, other: str) -> HTMLResponse:
        names = pair_of(one, other)
        review.wait(_PATIENCE)
        if review.screening is None:
            raise HTTPException(409, review.failure or "the moves are still being weighed")
        with weighing:
            files = catalogue.files_of(catalogue.shared(*names))
            text = self_contained(review.case(*names).page(files))
        disposition = f"attachment; filename*=UTF-8''{quote(_file_name(names))}"
        return HTMLResponse(text, headers={"Content-Disposition": disposition})

    @router.get("/games")
    def games(search: Annotated[Search, Depends()], page: PageNumber = 1) -> HTMLResponse:
        found = paged(finder.games(search), page, **asdict(search))
        faults = [] if found.total else [*finder.faults(search)]
        return show("games", search=search, games=found, faults=faults)

    @router.get("/players")
    def players(name: str = "", page: PageNumber = 1) -> HTMLResponse:
        pairs = by_pair(review.findings)
        flagged = {player for ways in pairs if is_flagged(ways) for player in ways[0][:2]}
        listed = paged(finder.players(name), page, name=name)
        fault = "" if listed.total else finder.no_player(name)
        return show("players", name=name, players=listed, flagged=flagged, fault=fault)

    @router.get("/players/{key}")
    def player(key: str, page: PageNumber = 1) -> HTMLResponse:
        name = name_of(key)
        rivals = paged(rivals_of(name, catalogue, review.findings), page)
        latest = paged(catalogue.games_of(name)[-_LATEST_GAMES:], 1)
        lines = [*verdict_on(name, review.fit, review.screening)] if review.fit else []
        return show("player", name=name, lines=lines, rivals=rivals, games=latest)

    return router


def _file_name(names: Sequence[str]) -> str:
    """Keep the names' letters, marks and digits, in whatever script."""
    kept = (
        "".join(it if unicodedata.category(it)[0] in "LMN" else " " for it in name[:_NAME_LETTERS])
        for name in names
    )
    return "-".join(["case", *" ".join(kept).split()]) + ".html"
