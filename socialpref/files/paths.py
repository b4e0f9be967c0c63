"""From what a user typed to the files that it names."""

import contextlib
import errno
import glob
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from socialpref.base.errors import InputError, quote

PathLike: TypeAlias = str | os.PathLike[str]
STANDARD_INPUT = "-"

_PACKED = re.compile(r"\.(gz|bz2|xz|zst|zip)$")
_RESULT = re.compile(rb'(?s)estimator,|\s*\{(?!.*"moves":\s*["[]).*"estimators?":')


class PipeCopy(str):
    """The path of a pipe's copy."""

    original: str


def expand(
    paths: Iterable[PathLike],
    suffixes: Collection[str],
    also: Callable[[str], bool] = lambda _: False,
) -> Iterator[str]:
    """Resolve folders and globs. A folder gives those with ``suffixes``, and ``also`` more."""
    for path in map(possible, paths):
        if path == STANDARD_INPUT or os.path.lexists(path):
            matches = [path]
        else:
            found = glob.glob(os.path.expanduser(path), recursive=True)  # noqa: PTH111, PTH207
            matches = sorted(match for match in found if not Path(match).name.startswith("~$"))
        if not matches:
            raise InputError(f"{path}: no such file")
        for match in matches:
            yield from _files_in(match, suffixes, also) if Path(match).is_dir() else [match]


def suffix_of(path: str) -> str:
    """The extension in lower case, without its dot, looking through ``.gz`` and its kin."""
    return Path(_PACKED.sub("", path.lower())).suffix.lstrip(".")


def is_litter(path: PathLike) -> bool:
    """Hidden files, Office's locks and what macOS adds to archives."""
    return any(part.startswith((".", "~$", "__MACOSX")) for part in Path(path).parts)


def display_name(path: str) -> str:
    path = path.original if isinstance(path, PipeCopy) else path
    return "standard input" if path == STANDARD_INPUT else path


def possible(path: PathLike) -> str:
    """Refuse what the system cannot even look for, such as a name with a NUL or a very long one."""
    try:
        Path(path).stat()
    except (ValueError, OSError) as error:
        if getattr(error, "errno", errno.ENAMETOOLONG) == errno.ENAMETOOLONG:
            raise InputError(f"{quote(os.fspath(path))} cannot be a file's name") from None
    return os.fspath(path)


def _files_in(folder: str, suffixes: Collection[str], also: Callable[[str], bool]) -> list[str]:
    found = [
        str(path)
        for path in sorted(Path(folder).rglob("*"))
        if path.is_file()
        and not is_litter(path.relative_to(folder))
        and (suffix_of(path.name) in suffixes or also(str(path)))
        and not _is_result(path)
    ]
    if not found:
        raise InputError(f"{folder}: no files that end in .{', .'.join(sorted(suffixes))}")
    return found


def _is_result(path: Path) -> bool:
    """A fit or a comparison that was saved beside its data."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        return bool(_RESULT.match(file.read(2000)))
    return False
