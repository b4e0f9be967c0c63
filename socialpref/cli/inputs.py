"""The files that a command learns from, and the flags that say how to read them."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from socialpref.base.errors import SpecError, quote
from socialpref.cli import console

if TYPE_CHECKING:
    from socialpref.inference import Choices, Estimator

_BYTES_WORTH_WORKERS = 4 * 2**20  # Starting them costs more than replaying less than this.


class By(StrEnum):
    NAME = "name"
    SEAT = "seat"


Player = Annotated[By, typer.Option(case_sensitive=False, help="What a player is.")]
Payoffs = Annotated[str | None, typer.Option(metavar="A,B", help="A table's payoff columns.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(metavar="USUAL=YOURS", help="A table's column names: player=person,game=id."),
]
Decimal = Annotated[
    str | None, typer.Option(metavar="MARK", help="A table's decimal mark, if it is in doubt.")
]
Strict = Annotated[
    bool, typer.Option("--strict", help="Stop at a broken record instead of skipping it.")
]


@dataclass
class Source:
    """The files, and all that the command line says about reading them."""

    files: list[str]
    by: By
    game: str | None
    payoffs: str | None
    columns: list[str] | None
    decimal: str | None
    strict: bool
    jobs: int | None
    scheduler: str | None

    def read(self, model: "Estimator") -> "Choices":
        from socialpref.files import rereadable
        from socialpref.inference.data.sources import are_choice_tables, find_files

        for_tables = any(flag is not None for flag in (self.payoffs, self.columns, self.decimal))
        likely = True if for_tables else False if self.game else None
        with rereadable(find_files(self.files, self.game)) as paths:
            if are_choice_tables(paths, likely=likely):
                if self.game or self.by == By.SEAT:
                    raise SpecError("--game and --by seat are for game logs, not choice tables")
                return self._read_tables(paths)
            if for_tables:
                raise SpecError("--payoffs, --columns and --decimal are for tables, not game logs")
            return self._read_logs(paths, model)

    def _read_tables(self, paths: list[str]) -> "Choices":
        from socialpref.inference import read_choices

        renamed = {}
        for item in filter(None, ",".join(self.columns or ()).split(",")):
            usual, _, theirs = item.partition("=")
            if not (usual.strip() and theirs.strip()):
                raise SpecError(f"--columns takes pairs such as player=person, not {quote(item)}")
            renamed[usual] = theirs
        with console.progress("Reading rows") as advance:
            return read_choices(
                *paths,
                payoffs=self.payoffs,
                columns=renamed,
                decimal=self.decimal,
                strict=self.strict,
                progress=advance,
            )

    def _read_logs(self, paths: list[str], model: "Estimator") -> "Choices":
        from socialpref.inference import Choices
        from socialpref.logs import Logs

        is_small = sum(Path(path).stat().st_size for path in paths) < _BYTES_WORTH_WORKERS
        with console.progress("Replaying games") as advance:
            return Choices.from_logs(
                Logs(paths, self.game, strict=self.strict),
                by="seat" if self.by == By.SEAT else "name",
                view=model.view,
                jobs=1 if self.jobs is None and is_small and model.view == "full" else self.jobs,
                scheduler=self.scheduler,
                progress=advance,
            )
