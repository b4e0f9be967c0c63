"""The documentation's examples run, and its links lead somewhere."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.filterwarnings("ignore::socialpref.SocialprefWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page, cli, tmp_path, monkeypatch):
    """Runs ``python`` blocks, and the ``$ socialpref`` lines of ``console`` blocks, in order."""
    text = page.read_text(encoding="utf-8")
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / link if link else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), f"{link}#{anchor}"

    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, block in re.findall(r"^```(python|console)\n(.*?)^```", text, re.M | re.S):
        if language == "python":
            exec(compile(block, str(page), "exec"), names)
            continue
        for command in re.findall(r"^\$ socialpref (.*)", block.replace("\\\n", " "), re.M):
            outcome = cli(*shlex.split(command))
            assert outcome.code == 0, outcome.err


def test_the_api_reference_is_current():
    writer = runpy.run_path(str(ROOT / "docs" / "write_api.py"))
    page = writer["page"]()
    assert writer["PAGE"].read_text(encoding="utf-8") == page, "run docs/write_api.py"
    assert "_request(" not in page, "scikit-learn's methods are not ours to describe"


def test_the_demo_recovers_the_rows(capsys):
    runpy.run_path(str(ROOT / "examples" / "demo.py"), run_name="__main__")
    angles = dict(re.findall(r"(\S+): ([\d.]+)°", capsys.readouterr().out))
    assert float(angles["logit"]) < 5 < float(angles["delta:window=all"])
