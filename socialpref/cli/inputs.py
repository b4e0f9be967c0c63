"""The files that a command learns from, and the flags that say how to read them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from socialpref.base.errors import SpecError, quote
from socialpref.cli import console
from socialpref.cli.options import Workers
from socialpref.display.wording import some

if TYPE_CHECKING:
    from socialpref.inference import Choices, Estimator
    from socialpref.inference.data.shards import Shards
    from socialpref.logs import Logs

_BYTES_WORTH_WORKERS = 4 * 2**20  # Starting them costs more than replaying less than this.


class By(StrEnum):
    NAME = "name"
    SEAT = "seat"


Player = Annotated[
    By, typer.Option(metavar="name|seat", case_sensitive=False, help="What a player is.")
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="For text that is not UTF or Windows-1252.")
]
TableName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The sheet, R data frame, z-Tree table or oTree app."),
]
Separator = Annotated[
    str | None, typer.Option(metavar="MARK", help="What parts a table's cells: ';', tab, space.")
]
Header = Annotated[
    str | None, typer.Option(metavar="ROW", help="A table's header row, from 1; or none.")
]
Tests = Annotated[
    list[str] | None,
    typer.Option(metavar="EQUATIONS", help="A hypothesis about the parameters: alpha=beta."),
]
Strict = Annotated[
    bool, typer.Option("--strict", help="Stop at a broken record instead of skipping it.")
]


class TableFlags(NamedTuple):
    """The flags for tables, named as the keywords of ``read_choices``."""

    payoffs: Annotated[
        str | None, typer.Option(metavar="A,B", help="A table's payoff columns.")
    ] = None
    columns: Annotated[
        list[str] | None,
        typer.Option(metavar="USUAL=YOURS", help="A table's column names: player=person,game=id."),
    ] = None
    actions: Annotated[
        str | None,
        typer.Option(metavar="A,B|LOW..HIGH", help="What an experiment's choice could have been."),
    ] = None
    define: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FORMULA", help="A column for each option: self=10-action."),
    ] = None
    where: Annotated[
        str | None, typer.Option(metavar="FORMULA", help="A table's rows to keep.")
    ] = None
    votes: Annotated[
        str | None,
        typer.Option(metavar="for|against", help="Read each row as a vote on its partner."),
    ] = None
    table: TableName = None
    separator: Separator = None
    header: Header = None
    decimal: Annotated[
        str | None, typer.Option(metavar="MARK", help="A table's decimal mark, if it is in doubt.")
    ] = None
    skip_broken: Annotated[
        bool,
        typer.Option("--skip-broken", help="Go on even if over 5% of a table's rows are broken."),
    ] = False

    @property
    def given(self) -> str:
        given = [
            flag
            for flag, value in self._asdict().items()
            if value is not None and value is not False
        ]
        return some([f"--{flag.replace('_', '-')}" for flag in given])

    @property
    def layout(self) -> dict[str, Any]:
        """The flags that a table of moves takes too."""
        return {"table": self.table, "separator": self.separator, "header": self.header}

    def keywords(self) -> dict[str, Any]:
        renamed = {}
        for item in filter(None, ",".join(self.columns or ()).split(",")):
            usual, _, theirs = item.partition("=")
            if not (usual.strip() and theirs.strip()):
                raise SpecError(f"--columns takes pairs such as player=person, not {quote(item)}")
            renamed[usual] = theirs
        return self._asdict() | {"columns": renamed}


@dataclass
class Source:
    """The files, and all that the command line says about reading them."""

    files: list[str]
    by: By
    game: str | None
    flags: TableFlags
    encoding: str | None
    strict: bool
    workers: Workers
    cache: Path | None = None

    def read(self, model: "Estimator") -> "Shards":
        from socialpref.inference import Choices
        from socialpref.inference.data.shards import InMemory

        with self.opened() as data:
            return InMemory(data) if isinstance(data, Choices) else self._replay(data, model)

    @contextmanager
    def opened(self) -> Iterator["Choices | Logs"]:
        """A table's choices; or logs, which can be read more than once."""
        from socialpref.files import rereadable
        from socialpref.inference.data.sources import are_choice_tables, find_files
        from socialpref.logs import Logs

        layout = self.flags.layout | {"encoding": self.encoding}
        for_choices = self.flags._replace(table=None, separator=None, header=None).given
        likely = True if for_choices else False if self.game else None
        with rereadable(find_files(self.files, self.game)) as paths:
            if are_choice_tables(paths, likely=likely, **layout):
                if self.game or self.by == By.SEAT:
                    raise SpecError("--game and --by seat are for game logs, not choice tables")
                if self.cache:
                    raise SpecError("--cache is for game logs, not choice tables")
                yield self._read_tables(paths)
            elif for_choices:
                raise SpecError(f"{for_choices}: only for tables, not game logs")
            else:
                yield Logs(paths, self.game, strict=self.strict, **layout)

    def _read_tables(self, paths: list[str]) -> "Choices":
        from socialpref.inference import read_choices

        with console.progress("Reading rows") as advance:
            return read_choices(
                *paths,
                **self.flags.keywords(),
                encoding=self.encoding,
                strict=self.strict,
                progress=advance,
            )

    def _replay(self, logs: "Logs", model: "Estimator") -> "Shards":
        from socialpref.inference.data.sources import shards_of_logs

        is_small = sum(Path(path).stat().st_size for path in logs.paths) < _BYTES_WORTH_WORKERS
        (jobs, scheduler), fitting = self.workers, model.new_fitting()
        with console.progress("Replaying games") as advance:
            return shards_of_logs(
                logs,
                by="seat" if self.by == By.SEAT else "name",
                view=fitting.view,
                measures=fitting.needs_measures,
                jobs=1 if jobs is None and is_small and fitting.view != "player" else jobs,
                scheduler=scheduler,
                cache=self.cache,
                progress=advance,
            )
