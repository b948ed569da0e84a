import configparser
import csv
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
            r"`((?!scripts|bundle/|benchmarks|experiments|tests)[a-z]+(?:/\w+)+\.py)`", read(page)
        ):
            assert (ROOT / "spacy_biaffine" / module).exists(), (page, module)


def test_links_to_sections_exist():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", read(page)):
            headings = re.findall(r"^#+ (.*)", read(page.parent / (target or page.name)), re.M)
            anchors = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in anchors, (page, target, anchor)


def test_the_readmes_reviews_give_its_clauses(cli, tmp_path):
    readme = read(PAGES[0])
    reviews, output = tmp_path / "reviews.csv", tmp_path / "clauses.csv"
    reviews.write_text(re.search(r"```csv\n(.*?)```", readme, re.DOTALL)[1], encoding="utf-8")
    cli("parse", reviews, "--text-field", "review", "--rows", "clauses", "--output", output)
    table = re.search(r"^\| id \|.*?\n\n", readme, re.M | re.DOTALL)[0].strip().splitlines()
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table)
    found = csv.DictReader(output.read_text(encoding="utf-8-sig").splitlines())
    assert [[row[name] for name in header] for row in found] == rows


def test_every_registered_name_is_documented():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    names = re.findall(
        r"^(?:spacy_biaffine\.)?(\S+) =", "".join(setup["options.entry_points"].values()), re.M
    )
    manual = "".join(map(read, PAGES))
    assert len(names) > 30 and [name for name in names if name not in manual] == []
