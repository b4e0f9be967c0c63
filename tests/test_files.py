import gzip
import subprocess
import sys
from functools import partial

import pytest

import socialpref as sp
from socialpref import InputError, files
from socialpref.base.limits import MIB
from socialpref.base.text import inert_cell, printable

TEXT = "Zoë – first\nsecond\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_reads_alike_however_it_was_saved(tmp_path, encoding, line_end, pack):
    path = tmp_path / "saved"
    path.write_bytes(pack(TEXT.replace("\n", line_end).encode(encoding)))
    assert "".join(files.read_lines(str(path))) == TEXT


def test_a_gzip_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files.streams, "MAX_DECOMPRESSED_BYTES", MIB)
    path = tmp_path / "bomb.gz"
    path.write_bytes(gzip.compress(b"a\n" * MIB))
    with pytest.raises(InputError, match="unpacks to more than 1 MiB"):
        list(files.read_lines(str(path)))


def test_an_endless_line_is_refused():
    with pytest.raises(InputError, match="line 1: longer than"):
        next(files.read_lines("/dev/zero"))


def test_deep_json_is_refused_but_brackets_in_text_are_not():
    with pytest.raises(InputError, match="nested more than"):
        files.parse_json("[" * 10**5)
    assert files.parse_json('"' + "[" * 1000 + '"') == "[" * 1000


def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "fit.json"
    path.write_text("earlier")

    def write_to_a_full_disk():
        with files.replacing(path) as stream:
            stream.write(b"half")
            raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="No space left"):
        write_to_a_full_disk()
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_a_kill_while_writing_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "fit.json"
    path.write_text("earlier")
    dying = f"""
import os
from socialpref.files import replacing
with replacing({str(path)!r}) as stream:
    stream.write(b"half" * 10**5)
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", dying], check=False).returncode == -9
    assert path.read_text() == "earlier"


@pytest.mark.parametrize("name", ["fit.json", "n" * 250 + ".json"], ids=["short", "longest"])
def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path, name):
    path, link = tmp_path / name, tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    files.write_text(link, "later")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("later", 0o600)
    assert link.is_symlink()


def test_text_cannot_act_on_a_terminal_or_a_spreadsheet():
    assert printable("Zoë\x1b[2J\n\u202e") == r"Zoë\x1b[2J\n\u202e"
    assert [inert_cell(text) for text in ("=1+1", " @x", "Ann")] == ["'=1+1", "' @x", "Ann"]


@pytest.mark.parametrize(
    "name", ["a\0.json", "\ud800.json", "a" * 5000], ids=["nul", "half", "long"]
)
@pytest.mark.parametrize("use", [sp.read_logs, files.read_json, partial(sp.write_logs, [])])
def test_a_name_that_no_file_can_have_is_refused(use, name):
    with pytest.raises(sp.InputError, match="cannot be a file's name"):
        use(name)


@pytest.mark.parametrize("use", [lambda name: list(sp.read_logs(name)), files.read_json])
def test_a_file_name_in_an_error_stays_text(use):
    with pytest.raises(sp.InputError) as caught:
        use("a\nb\x1b[2J")
    assert str(caught.value).startswith(r"a\nb\x1b[2J: ")


def test_whole_numbers_may_have_a_point_in_any_document(tmp_path):
    (tmp_path / "tree.json").write_text('{"player": 1.0, "children": [[1.0, 0.5], [0, 1e30]]}')
    assert sp.make_game("tree", file=tmp_path / "tree.json").start().mover == 1
