import codecs
import json
import os
import sys
import unicodedata
from html.parser import HTMLParser

import conllu
import pytest
from helpers import python
from spacy.tokens import Doc

from spacy_biaffine.annotations.sentence import Sentence
from spacy_biaffine.render.html_page import draw_figure
from spacy_biaffine.render.terminal_tree import draw_tree

MARKUP = '<script>alert("x")</script> &amp; {0} \x1b[2J \u2028\x85 đi học.'


def sentence(*words):
    return Sentence(
        [
            [str(number), form, "_", tag, "_", "_", str(head), label, "_", f"ArcProb={chance}"]
            for number, (form, tag, head, label, chance) in enumerate(words, start=1)
        ]
    )


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text


def test_the_tree_is_aligned_on_the_screen():
    decomposed = unicodedata.normalize("NFD", "Việt")
    words = [("Người", "N", 3, "nsubj", 0.9), (decomposed, "P", 1, "nmod", 0.8)]
    words += [("ăn", "V", 0, "root", 1), ("寿司", "N", 3, "obj", 0.25), ("\x1b", "X", 3, "dep", 0)]
    assert draw_tree(sentence(*words)).splitlines()[1:-1] == [
        "1  ┌─ Người    N  nsubj  0.90",
        "2  │  └─ Việt  P  nmod   0.80",
        "3  ăn          V  root   1.00",
        "4  ├─ 寿司     N  obj    0.25",
        "5  └─ \\x1b     X  dep    0.00",
    ]


def test_doubtful_arcs_are_marked_and_labels_stay_text():
    words = [("a", "<i>", 0, "root", 0.9), ("b", "N", 1, "<b>", 0.2), ("c", "N", 1, "obj", 0.7)]
    figure = draw_figure(sentence(*words))
    page = Page(figure)
    assert "<i>" in page.text and "<b>" in page.text and not {"i", "b"} & {t for t, _ in page.tags}
    assert figure.count('class="doubtful"') == 1 and 'class="doubtful"><title>0.20' in figure


def test_users_text_stays_text(cli, tmp_path):
    (path := tmp_path / "a.txt").write_text(f"{MARKUP}\n\nChim bay. Cá bơi.", encoding="utf-8")
    page = Page(html := cli("parse", path, "--format", "html"))
    assert '<script>alert("x")</script> &amp; {0}' in page.text and html.endswith("</html>\n")
    assert not any(tag in ("script", "link", "img") for tag, _ in page.tags)
    names = [attributes["id"] for _, attributes in page.tags if "id" in attributes]
    assert len(names) == len(set(names)) > 10
    assert "\x1b" not in html + cli("parse", path, "--format", "tree")
    first, _ = map(json.loads, cli("parse", path, "--format", "json").splitlines())
    assert first["text"] == f"{MARKUP}\n\n" and first["source"] == f"{path}:1"


def test_records_keep_their_fields_and_load_as_docs(cli, nlp, model, tmp_path):
    text = unicodedata.normalize("NFD", "Học sinh  đọc sách. 😀 Trời mưa.")
    records = [{"id": 2**70, "body": text, "tokens": 9, "text": "title"}, {"body": "", "a": [None]}]
    (path := tmp_path / "a.txt").write_text("".join(json.dumps(r) + "\n" for r in records))
    options = path, "--model", model, "--input-format", "jsonl", "--text-field", "body"
    first, second = map(json.loads, cli("parse", *options, "--format", "json").splitlines())
    assert (first["id"], first["input_tokens"], first["input_text"]) == (2**70, 9, "title")
    assert first["body"] == first["text"] == text
    assert (second["a"], second["tokens"]) == ([None], [])
    for token, loaded, found in zip(
        nlp(text), Doc(nlp.vocab).from_json(first), first["tokens"], strict=True
    ):
        assert text[found["start"] : found["end"]] == token.text == found["text"]
        assert (loaded.head.i, loaded.dep_) == (token.head.i, token.dep_)
        assert found["arc_prob"] == pytest.approx(token._.arc_prob, abs=1e-3)
    fields = conllu.parse(cli("parse", *options))[0].metadata["fields"]
    assert json.loads(fields) == {"id": 2**70, "tokens": 9, "text": "title"}


@pytest.mark.parametrize(
    "line, message",
    [
        ("{", "not one JSON object"),
        ("[" * 100_000, "not one JSON object"),
        ("[]", "not a JSON object"),
        ('{"body": "a"}', "--text-field"),
        ('{"text": true}', "is not a text"),
        ('{"text": "\\ud800"}', "not Unicode"),
        ('{"text": "\\u0000"}', "NUL"),
    ],
    ids=range(7),
)
def test_a_bad_record_gets_its_line(cli, tmp_path, line, message):
    (tmp_path / "a.jsonl").write_text(f'{{"text": "a"}}\n\n{line}')
    error = cli("parse", tmp_path / "a.jsonl", fails=True)
    assert "a.jsonl:3: " in error and message in error


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_bar_sooner_than_a_log_gets_a_line():
    import termios

    script = "from spacy_biaffine.progress import tracked; import time\n"
    script += "for _ in tracked('Work', range(3), unit='steps'): time.sleep(0.6)"
    assert python("-c", script).stderr == b""
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    python("-c", f"import os; os.dup2({terminal}, 2)\n{script}", pass_fds=[terminal])
    os.set_blocking(screen, False)
    assert b"%|" in os.read(screen, 10_000)


def test_labels_are_explained_on_hover():
    figure = draw_figure(sentence(("a", "VERB", 0, "root", 0.9), ("b", "NOUN", 1, "obl:tmod", 0.7)))
    assert (
        "<title>0.70&#10;obl:tmod: oblique of time</title>" in figure
        and "<title>NOUN: noun" in figure
    )


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_spreadsheets_keep_the_columns_and_hold_no_formula(cli, model, tmp_path, suffix):
    import openpyxl
    import pandas

    risky = ["=1+1", "+84+1", "-a", "@x", " =1"]
    records = [{"word": note, "text": "Học sinh đọc sách."} for note in risky]
    records += [{"word": "\x1b", "text": "", "=late": "ệ"}]
    (source := tmp_path / "a.json").write_text(json.dumps(records))
    read = pandas.read_csv if suffix == "csv" else pandas.read_excel
    cli("parse", source, "--model", model, "-o", output := tmp_path / f"out.{suffix}")
    frame, quote = read(output, dtype=str), "'" * (suffix == "csv")
    assert list(frame["input_word"].unique()) == [quote + note for note in risky] + ["\\x1b"]
    assert frame[["word", "head", "dep"]][:2].values.tolist() == [
        ["Học sinh", "2", "nsubj"],
        ["đọc", "0", "root"],
    ]
    assert len(frame) == 5 * 4 + 1 and frame[f"{quote}=late"].iloc[-1] == "ệ"
    if suffix == "csv":
        assert output.read_bytes().startswith(codecs.BOM_UTF8)
    else:
        assert "f" not in {
            cell.data_type for row in openpyxl.load_workbook(output).active for cell in row
        }
    cli("parse", source, "--model", model, "-o", output, "--rows", "clauses")
    clauses = read(output)[["subject", "predicate", "object"]]
    assert len(clauses) == 6 and clauses.values.tolist()[0] == ["Học sinh", "đọc", "sách"]
    line = json.loads(cli("parse", source, "--model", model, "--format", "clauses").splitlines()[0])
    assert (line["word"], line["predicate"], line["negated"]) == ("=1+1", "đọc", False)
