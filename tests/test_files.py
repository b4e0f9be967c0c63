import bz2
import gzip
import io
import lzma
import subprocess
import sys
import warnings
import zipfile
from functools import partial

import pytest
from xopen import xopen

import socialpref as sp
from socialpref import InputError, files
from socialpref.base.limits import MIB
from socialpref.base.text import inert_cell, printable

TEXT = "Zoë – first\nsecond\n"


def read_lines(path):
    with files.open_bytes(path) as stream:
        yield from files.lines.legible(files.decode_lines(stream, path), path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_reads_alike_however_it_was_saved(tmp_path, encoding, line_end, pack):
    path = tmp_path / "saved"
    path.write_bytes(pack(TEXT.replace("\n", line_end).encode(encoding)))
    assert "".join(read_lines(str(path))) == TEXT


def zipped(data):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("study/data", data)
        archive.writestr("__MACOSX/study/._data", b"\0")
    return stream.getvalue()


def zstd(data):
    stream = io.BytesIO()
    with xopen(stream, "wb", format="zst", threads=0) as packed:
        packed.write(data)
    return stream.getvalue()


PACKERS = [gzip.compress, bz2.compress, lzma.compress, zstd, zipped]


@pytest.mark.parametrize("pack", PACKERS)
def test_any_usual_compression_is_read_within_the_limit(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(files.streams, "MAX_DECOMPRESSED_BYTES", MIB)
    for name, data in {"fine": pack(TEXT.encode()), "bomb": pack(b"a\n" * MIB)}.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "torn").write_bytes((tmp_path / "fine").read_bytes()[:-12])
    assert "".join(read_lines(str(tmp_path / "fine"))) == TEXT
    with pytest.raises(InputError, match="unpacks to more than 1 MiB"):
        next(read_lines(str(tmp_path / "bomb")))
    with pytest.raises(InputError, match="damaged"):
        list(read_lines(str(tmp_path / "torn")))


WESTERN = ["É", "Hélène", "Müller", "Þórður Æsa", "O’Neil – €3", "Šimon", "1\xa0450", "“ça”"]
FOREIGN = {
    "shift_jis": ["吉田", "林", "田中 太郎", "さくら", "タナカ", "渡辺"],
    "cp1251": ["Ольга"],
    "gbk": ["王伟"],
    "euc_kr": ["김민수"],
}


@pytest.mark.parametrize("lead", [0, 2**16 - 2, 3 * MIB], ids=["first", "at a seam", "late"])
def test_a_name_is_read_rightly_or_with_a_word_wherever_it_comes(tmp_path, lead):
    def read(name, encoding):
        text = f"player,round,gave\n{'1,2,3.4' * (lead // 7)}\n{name},1\n"
        (tmp_path / "t").write_bytes(text.encode(encoding))
        return [*read_lines(str(tmp_path / "t"))][-1]

    for name in WESTERN:
        assert read(name, "utf-8") == f"{name},1\n"
        with pytest.warns(sp.SocialprefWarning, match="taken for Windows-1252"):
            assert read(name, "cp1252") == f"{name},1\n"
    for encoding, names in FOREIGN.items():
        for name in names:
            assert read(name, "utf-8") == f"{name},1\n"
            either = pytest.raises((InputError, sp.SocialprefWarning), match="encoding=")
            with warnings.catch_warnings(action="error"), either:
                read(name, encoding)


def test_a_file_has_one_encoding(tmp_path):
    (tmp_path / "t").write_bytes("Zoë,1\n".encode() * MIB + "Zoë,1\n".encode("cp1252"))
    with pytest.raises(InputError, match=f"line {MIB + 1}: .*encoding="):
        list(read_lines(str(tmp_path / "t")))


def test_a_file_is_counted_once_however_it_is_named(tmp_path):
    long = b"x" * MIB
    for name, data in {"a": long, "a.gz": gzip.compress(long), "b": long + b"y"}.items():
        (tmp_path / name).write_bytes(data)
    with pytest.warns(sp.SocialprefWarning, match="counted once") as caught:
        kept = files.distinct(str(tmp_path / name) for name in ("a", "b", "a.gz", "b"))
    assert (kept, len(caught)) == ([str(tmp_path / "a"), str(tmp_path / "b")], 2)


def test_an_endless_line_is_refused():
    with pytest.raises(InputError, match="line 1: longer than"):
        next(read_lines("/dev/zero"))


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


def test_a_document_may_be_longer_than_any_line_or_table(tmp_path, monkeypatch):
    for limit in ("MAX_LINE_LENGTH", "MAX_DOCUMENT_BYTES", "MAX_DECOMPRESSED_BYTES"):
        monkeypatch.setattr(files.lines, limit, 1000)
    names = [f"José {number}" for number in range(400_000)]
    (tmp_path / "fit.json").write_text(files.json_line({"players": names}))
    assert files.read_json(tmp_path / "fit.json") == {"players": names}


def test_an_endless_document_is_refused():
    with pytest.raises(InputError, match="not a text file"):
        files.read_json("/dev/zero")
