"""The review desk: plain pages with addresses of their own, so that Back and links just work."""

import re
import threading
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any, NamedTuple
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Depends, HTTPException, Query
from fastapi.responses import HTMLResponse

from socialpref.base.arrays import Ints
from socialpref.display.wording import figure
from socialpref.inference.results.effect_words import EFFECT_WORDS
from socialpref.inference.results.reading import doubts, popularity, reading
from socialpref.report import grounds
from socialpref.report.exhibits import Favour
from socialpref.report.markup import templates
from socialpref.report.page import self_contained
from socialpref.report.relations import by_pair, effect, is_flagged, pair_title, tally, verdict
from socialpref.web.catalogue import Search
from socialpref.web.logged import LoggedGames
from socialpref.web.review import Review
from socialpref.web.rivals import rivals_of

_PAGE_LENGTH, _LATEST_GAMES = 50, 5
_WORDING = {
    **{it.__name__: it for it in (effect, figure, is_flagged, pair_title, popularity, verdict)},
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
    weighing = threading.Lock()  # However many requests come, one case is built at a time.

    def show(template: str, **context: Any) -> HTMLResponse:
        page = templates(__package__).get_template(f"{template}.html")
        return HTMLResponse(page.render(_WORDING, catalogue=catalogue, review=review, **context))

    def name_of(number: int) -> str:
        if not 0 <= number < len(catalogue.players):
            raise HTTPException(404, f"there is no player {number}")
        return catalogue.players[number]

    def pair_of(one: int, other: int) -> tuple[str, str]:
        names = name_of(one), name_of(other)
        if not len(catalogue.shared(*names)):
            raise HTTPException(404, f"players {one} and {other} shared no game")
        return names

    def replay_address(move: Favour) -> str:
        instead = quote(move.instead.name, safe="", errors="replace")
        return f"/#logs/{review.numbers[move.game]}/{move.move}/{instead}"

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
            lines=[*(popularity(fit) if pairs else reading(fit)), *doubts(fit)],
            sections=[*grounds.grounds(fit), grounds.warnings(fit)] if page == 1 else [],
        )

    @router.get("/pairs/{one}/{other}")
    def pair(one: int, other: int) -> HTMLResponse:
        names = pair_of(one, other)
        review.wait(_PATIENCE)
        if review.screening is None:
            return show("waiting")
        with weighing:
            case = review.case(*names)
            games = [(review.numbers[game], shares) for game, shares in case.heaviest_games()]
            return show("pair", names=names, case=case, games=games, address_of=replay_address)

    @router.get("/pairs/{one}/{other}/case.html")
    def saved_case(one: int, other: int) -> HTMLResponse:
        names = pair_of(one, other)
        review.wait(_PATIENCE)
        if review.screening is None:
            raise HTTPException(409, review.failure or "the moves are still being weighed")
        with weighing:
            files = catalogue.files_of(catalogue.shared(*names))
            text = self_contained(review.case(*names).page(files))
        saved_as = re.sub("[^A-Za-z0-9]+", "-", " ".join(["case", *names]))[:80].strip("-")
        disposition = {"Content-Disposition": f'attachment; filename="{saved_as}.html"'}
        return HTMLResponse(text, headers=disposition)

    @router.get("/games")
    def games(search: Annotated[Search, Depends()], page: PageNumber = 1) -> HTMLResponse:
        found = paged(catalogue.find(search), page, **asdict(search))
        return show("games", search=search, games=found)

    @router.get("/players")
    def players(name: str = "", page: PageNumber = 1) -> HTMLResponse:
        pairs = by_pair(review.findings)
        flagged = {player for ways in pairs if is_flagged(ways) for player in ways[0][:2]}
        listed = paged(catalogue.named(name), page, name=name)
        return show("players", name=name, players=listed, flagged=flagged)

    @router.get("/players/{number}")
    def player(number: int, page: PageNumber = 1) -> HTMLResponse:
        name = name_of(number)
        rivals = paged(rivals_of(name, catalogue, review.findings), page)
        latest = paged(catalogue.games_of(name)[-_LATEST_GAMES:], 1)
        return show("player", name=name, rivals=rivals, games=latest)

    return router
