"""Writing a file without losing what was there."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from socialpref.base.errors import InputError
from socialpref.base.hints import argument
from socialpref.files.paths import PathLike, possible


def check_can_write(path: PathLike, *, overwrite: bool) -> None:
    """Refuse an output path before any long work is done for it."""
    target = Path(possible(path))
    if target.is_dir():
        raise InputError(f"{target} is a folder")
    if not target.parent.is_dir():
        raise InputError(f"{target}: there is no folder {target.parent}")
    if target.is_file() and not overwrite:
        raise InputError(f"{target} exists; pass {argument('overwrite', True)} to replace it")


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file whole or not at all: a kill or a full disk leaves the earlier one as it was."""
    target = Path(path)
    is_device = target.exists() and not target.is_file()
    try:
        with target.open("wb") if is_device else _draft_of(target.resolve()) as stream:
            yield stream
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from None


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode(errors="replace"))


@contextmanager
def _draft_of(target: Path) -> Iterator[IO[bytes]]:
    draft = target.with_name(f".socialpref-{secrets.token_hex(8)}.part")
    try:
        with draft.open("wb") as stream:
            with suppress(OSError):  # A private file stays private, where there is one.
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
