"""The ``socialpref`` command. Heavy imports wait inside the commands, so ``--help`` is instant."""

import io
import sys
from collections.abc import Sequence

import typer

from socialpref.base.errors import InputError, SpecError
from socialpref.base.hints import as_flags
from socialpref.base.parallel import collect_rarely
from socialpref.cli import compare, console, design, experiment, fit, move, perft, play, serve
from socialpref.cli.groups import with_groups
from socialpref.cli.help import Command, Group

BAD_INPUT, BAD_USAGE, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    cls=Group,
    help="Work out from game logs how much each player cares about the others' scores.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for command in (
    *(fit.fit, compare.compare, design.design, play.play, experiment.experiment),
    *(move.move, perft.perft, serve.serve),
):
    app.command(cls=Command)(with_groups(command))


def run() -> None:
    """``main`` as a process of its own."""
    collect_rarely()
    main()


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. What the user can mend gets one line and an exit code, never a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack a name's letters, or ♠.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with as_flags(), console.notices(), console.results():
            app(arguments, prog_name="socialpref")
    except InputError as error:
        console.say(f"error: {error}", style="red")
        sys.exit(BAD_USAGE if isinstance(error, SpecError) else BAD_INPUT)
    except MemoryError:
        console.say("error: not enough memory for this input", style="red")
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
