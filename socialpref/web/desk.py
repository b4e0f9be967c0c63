"""The review desk: plain pages with addresses of their own, so that Back and links just work."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any, Generic, NamedTuple, TypeVar
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, HTTPException, Query
from fastapi.responses import HTMLResponse

from socialpref.inference.results.reading import reading
from socialpref.report.markup import templates
from socialpref.web.catalogue import Search
from socialpref.web.review import Review
from socialpref.web.shelves import LoggedGames

_PAGE_LENGTH = 50
_PATIENCE = 1  # seconds to wait for the fit, before showing its progress instead

Item = TypeVar("Item")
PageNumber = Annotated[int, Query(ge=1)]


class Listed(NamedTuple, Generic[Item]):
    """One page of a long list. ``query`` is what the other pages' addresses keep."""

    items: Sequence[Item]
    total: int
    page: int
    pages: int
    query: dict[str, str]

    def address(self, page: int) -> str:
        return "?" + urlencode({**self.query, "page": page}, errors="replace")


def paged(items: Sequence[Item], page: int, **query: str) -> Listed[Item]:
    pages = max(-(-len(items) // _PAGE_LENGTH), 1)
    page = min(page, pages)
    shown = items[(page - 1) * _PAGE_LENGTH : page * _PAGE_LENGTH]
    return Listed(shown, len(items), page, pages, {key: it for key, it in query.items() if it})


def desk_routes(logged: LoggedGames, review: Review) -> APIRouter:
    router, catalogue = APIRouter(prefix="/desk"), logged.catalogue

    def show(template: str, **context: Any) -> HTMLResponse:
        page = templates(__package__).get_template(f"{template}.html")
        return HTMLResponse(page.render(catalogue=catalogue, review=review, **context))

    def name_of(number: int) -> str:
        if not 0 <= number < len(catalogue.players):
            raise HTTPException(404, f"there is no player {number}")
        return catalogue.players[number]

    @router.get("")
    def findings(page: PageNumber = 1) -> HTMLResponse:
        review.wait(_PATIENCE)
        return show("findings", lines=reading(review.fit)) if review.fit else show("waiting")

    @router.get("/games")
    def games(search: Annotated[Search, Depends()], page: PageNumber = 1) -> HTMLResponse:
        found = paged(catalogue.find(search), page, **asdict(search))
        return show("games", search=search, games=found)

    @router.get("/players")
    def players(name: str = "", page: PageNumber = 1) -> HTMLResponse:
        return show("players", name=name, players=paged(catalogue.named(name), page, name=name))

    @router.get("/players/{number}")
    def player(number: int, page: PageNumber = 1) -> HTMLResponse:
        name = name_of(number)
        return show("player", name=name, games=paged(catalogue.games_of[name], page))

    return router
