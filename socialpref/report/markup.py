"""Templates and style sheets, for reports and for the site. In a template, users' text is text."""

from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from socialpref.base.text import printable
from socialpref.display.wording import counted, some

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def templates(*packages: str) -> "Environment":
    """The reports' templates, and those of some further packages."""
    import jinja2

    from socialpref.report.figures import inline_svg

    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*map(jinja2.PackageLoader, (*packages, __package__))]),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "counted": counted,
        "some": some,
        "file_name": _file_name,
        "query": partial(urlencode, errors="replace"),
        "inline_svg": inline_svg,
    }
    return environment


def _file_name(path: str) -> str:
    """Of a path, or of a place in a file."""
    return "standard input" if path == "-" else Path(path).name or path


def static_files(*packages: str) -> dict[str, bytes]:
    """The reports' static files by name, and those of some further packages."""
    folders = (files(package) / "static" for package in (__package__, *packages))
    return {file.name: file.read_bytes() for folder in folders for file in folder.iterdir()}
