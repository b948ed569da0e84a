import configparser
import re

import pytest
from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def read(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [p for p in PAGES if "```python" in read(p)], ids=lambda p: p.name)
def test_python_examples_print_what_they_say(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", read(page), re.DOTALL):
        exec(code, names)
        assert capsys.readouterr().out.splitlines() == re.findall(r"^# > (.*)", code, re.MULTILINE)


def test_links_and_paths_exist():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", read(page)):
            assert (page.parent / target).exists(), (page, target)
        for module in re.findall(
            r"`((?!scripts|benchmarks|experiments|tests)[a-z]+(?:/\w+)+\.py)`", read(page)
        ):
            assert (ROOT / "spacy_biaffine" / module).exists(), (page, module)


def test_every_registered_name_is_documented():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    names = re.findall(
        r"^(?:spacy_biaffine\.)?(\S+) =", "".join(setup["options.entry_points"].values()), re.M
    )
    manual = "".join(map(read, PAGES))
    assert len(names) > 30 and [name for name in names if name not in manual] == []
