"""The routes of games. A request holds numbers, menu keys, a name and a move, and nothing else."""

import threading
from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import FastAPI, HTTPException, Path, Query, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException as RefusedError

from socialpref.base.errors import InputError
from socialpref.base.text import printable
from socialpref.inference import Fit
from socialpref.logs import GameRecord
from socialpref.logs.replay import Replay
from socialpref.report.markup import static_files
from socialpref.web import playing, views
from socialpref.web.catalogue import key_of
from socialpref.web.desk import desk_routes
from socialpref.web.guard import Guard
from socialpref.web.logged import LoggedGames
from socialpref.web.opponents import FIRST_CHOICE, MENU
from socialpref.web.refusals import from_error
from socialpref.web.review import Review
from socialpref.web.shelves import SavedGames
from socialpref.web.sides import SideReader

_PAGE_LENGTH = 12
_LONGEST_NAME = 24
_MEDIA_TYPES = {
    "css": "text/css",
    "html": "text/html",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}

Shelf = Literal["games", "logs"]
Number = Annotated[int, Path(ge=0, le=10**9)]
Count = Annotated[int, Query(ge=0)]
Json = dict[str, Any]


class NewGame(BaseModel, extra="forbid"):
    name: str = Field("", max_length=_LONGEST_NAME)
    opponents: list[str] = list(FIRST_CHOICE)


class Turn(BaseModel, extra="forbid"):
    """``at`` is how many moves the page has seen, so that a stale page makes none."""

    at: int


class Move(Turn):
    move: str


def create_app(
    saved: SavedGames,
    logged: LoggedGames,
    *,
    estimator: str,
    seconds: float,
    host: str,
    fit: Fit | None = None,
    sides: str | None = None,
    token: str | None = None,
) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, host=host, token=token)
    for kind in (InputError, RequestValidationError, RefusedError):
        app.add_exception_handler(kind, from_error)
    shelves: dict[Shelf, SavedGames | LoggedGames] = {"games": saved, "logs": logged}
    review, side_reader = Review(logged, fit), SideReader(logged, sides)
    # However many requests come, one game changes and one matrix is fitted at a time.
    changing, fitting = threading.Lock(), threading.Lock()

    def go_on(number: int, turn: Turn, step: Callable[[Replay], GameRecord]) -> Json:
        with changing:
            played = saved.open(number)
            if turn.at != len(played.codes):
                raise HTTPException(409, "the game has moved on")
            saved.replace(number, step(played))
            return position("games", number)

    @app.get("/api/menu")
    def menu() -> Json:
        return {
            "opponents": {key: {"label": it.label, "about": it.about} for key, it in MENU.items()},
            "chosen": FIRST_CHOICE,
            "folder": printable(str(saved.folder)),
            "logs": len(logged.catalogue),
        }

    @app.get("/api/{shelf}")
    def contents(shelf: Shelf, page: Count = 0) -> Json:
        numbers = shelves[shelf].numbers()
        shown = numbers[page * _PAGE_LENGTH : (page + 1) * _PAGE_LENGTH]
        games = [_listing(shelves[shelf], number) for number in shown]
        return {"total": len(numbers), "pages": -(-len(numbers) // _PAGE_LENGTH), "games": games}

    @app.post("/api/games")
    def begin(wanted: NewGame) -> Json:
        with changing:
            return {"number": saved.add(playing.new_record(wanted.name, wanted.opponents))}

    @app.get("/api/{shelf}/{number}")
    def position(
        shelf: Shelf, number: Number, at: int | None = None, instead: str | None = None
    ) -> Json:
        played, is_saved = shelves[shelf].open(number), shelf == "games"
        view = views.position(played, _within(played, at), is_saved=is_saved, instead=instead)
        names = () if is_saved else played.players
        return view | {
            "sides": not is_saved and side_reader.applies_to(played.game),
            "pages": [*map(key_of, names)],
            "league": None if is_saved else views.in_the_league(names, review.fit),
        }

    @app.get("/api/logs/{number}/sides")
    def sides_of(number: Number) -> Json:
        return side_reader.read(number)

    @app.get("/api/{shelf}/{number}/matrix")
    def matrix(shelf: Shelf, number: Number, at: int | None = None) -> Json:
        played = shelves[shelf].open(number)
        with fitting:
            return views.matrix(played, _within(played, at), estimator, is_saved=shelf == "games")

    @app.post("/api/games/{number}/move")
    def move(number: Number, turn: Move) -> Json:
        return go_on(number, turn, lambda played: playing.after_persons_move(played, turn.move))

    @app.post("/api/games/{number}/reply")
    def reply(number: Number, turn: Turn) -> Json:
        return go_on(
            number, turn, lambda played: playing.after_agents_move(played, estimator, seconds)
        )

    if len(logged.catalogue):
        review.start()
        app.include_router(desk_routes(logged, review))
    _add_static_files(app)
    return app


def _add_static_files(app: FastAPI) -> None:
    """They are read now, so that no request ever leads to a path."""
    static = static_files(__package__)

    @app.get("/static/{name}")
    def static_file(name: str) -> Response:
        if name not in static:
            raise HTTPException(404)
        return Response(static[name], media_type=_MEDIA_TYPES.get(name.rpartition(".")[2]))

    @app.get("/")
    def front_page() -> Response:
        return static_file("index.html")


def _listing(shelf: SavedGames | LoggedGames, number: int) -> Json:
    try:
        return {"number": number, **views.listing(shelf.open(number))}
    except InputError as error:
        return {"number": number, "error": str(error)}


def _within(played: Replay, at: int | None) -> int:
    return len(played.codes) if at is None else min(max(at, 0), len(played.codes))
