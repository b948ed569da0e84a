import json
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys

import conllu
import pytest
import srsly
from helpers import INPUTS, SAMPLE, messages, python

from spacy_biaffine.io.saved_tokenizer import BUNDLED

CASES = INPUTS / "conllu"
COMMAND = [sys.executable, "-m", "spacy_biaffine", "parse"]
RICH = """# newdoc id = x
# sent_id = a
# text = Học_sinh đọcsách.
1\tHọc_sinh\t_\tX\tmine\tFoo=Bar\t9\tdep\t_\tNote=1
2-3\tđọcsách\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
2\tđọc\t_\t_\t_\t_\t_\t_\t_\t_
3\tsách\t_\t_\t_\t_\t_\t_\t_\t_
3.1\tnữa\t_\t_\t_\t_\t_\t_\t2:dep\t_
4\t.\t_\t_\t_\t_\t_\t_\t_\t_

"""


@pytest.fixture
def parse(cli, model, tmp_path):
    def call(text, *options, **expectations):
        (tmp_path / "in.txt").write_text(text, encoding="utf-8")
        return cli("parse", tmp_path / "in.txt", "--model", model, *options, **expectations)

    return call


def column(output, name):
    return [[word[name] for word in sentence] for sentence in conllu.parse(output)]


def test_output_is_valid_ud_and_loses_nothing(cli, tmp_path):
    text = "\n\n".join(case["text"] for case in srsly.read_jsonl(INPUTS / "texts.jsonl"))
    text += "\n\n# sinh\nviên _ a\u200b \u200b b\x85c\u2028d"
    (tmp_path / "in.txt").write_text(text, encoding="utf-8")
    output = tmp_path / "out.conllu"
    cli("parse", tmp_path / "in.txt", SAMPLE / "text.txt", CASES / "clean.conllu", "-o", output)
    python("-m", "udtools.cli", "--lang", "vi", "--level", "2", output)
    assert "https://example.org/a?b=1" in output.read_text(encoding="utf-8")


def test_input_formats(parse):
    text = "Học sinh đọc. Tôi đi\nSinh_viên học sinh học\n"
    lines = column(parse(text, "--input-format", "lines"), "form")
    assert len(lines) == 2 and lines[0] == ["Học sinh", "đọc", ".", "Tôi", "đi"]
    tokens = column(parse(text, "--input-format", "tokens"), "form")
    assert tokens == [line.split() for line in text.splitlines()]
    assert len(conllu.parse(parse(text))) == 3
    assert parse("") == parse(" \n") == ""


def test_conllu_keeps_everything_but_the_parse(parse):
    output = parse(RICH)
    for before, after in zip(RICH.split("\n"), output.split("\n"), strict=True):
        if before.split("\t")[0].isdigit():
            before, after = (
                [line.split("\t")[i] for i in (0, 1, 5, 8, 9)] for line in (before, after)
            )
        assert before == after
    assert column(output, "head") == [[2, None, 0, 2, None, 2]]
    assert column(output, "upos")[0][0] == "NOUN"
    assert column(parse(RICH, "--keep-tags"), "upos")[0][:3] == ["X", "_", "VERB"]


@pytest.mark.parametrize("name", ["underscores", "error-cycle", "error-two-roots", "partial-heads"])
def test_given_heads_and_underscores_do_not_matter(cli, name):
    output = cli("parse", CASES / f"{name}.conllu")
    assert output.replace("Học_sinh", "Học sinh") == cli("parse", CASES / "clean.conllu")


def test_real_conllu_keeps_its_other_lines(cli, data):
    path = data / "conllu-cases/cs_pud-ud-test.conllu"

    def kept(text):
        rows = [line.split("\t") for line in text.split("\n")]
        return [row[:2] + row[8:] if row[0].isdigit() else row for row in rows]

    assert kept(cli("parse", path, "--no-entities")) == kept(path.read_text(encoding="utf-8"))


def test_conllu_may_be_parsed_in_place_and_survives_an_error(parse, cli, tmp_path):
    path = tmp_path / "in.txt"
    parse(parse("Chim bay."), "--output", path)
    good = path.read_bytes()
    assert column(good.decode(), "form") == [["Chim", "bay", "."]]
    message = cli("parse", path, CASES / "error-spaces-for-tabs.conllu", "-o", path, fails=True)
    assert "error-spaces-for-tabs.conllu:1:" in message and path.read_bytes() == good


def test_missing_things_get_a_message(parse, cli, tmp_path):
    assert "nowhere.txt: No such file" in cli("parse", "nowhere.txt", fails=True)
    assert "has no files" in cli("parse", tmp_path, fails=True)
    assert "No pipeline 'vi_nothing'" in parse("a", "--model", "vi_nothing", fails=True)
    assert "not a pipeline" in parse("a", "--model", tmp_path, fails=True)
    assert "cannot write" in parse("a", "--output", tmp_path / "no/out", fails=True)
    assert "in.txt:2: a sentence of" in parse(
        "a\n" + "a " * 600_000, "--input-format=lines", fails=True
    )


def newer_tokenizer(content):
    return srsly.msgpack_dumps({**srsly.msgpack_loads(content), "format_version": 99})


def newer(content):
    return json.dumps({**json.loads(content), "format_version": 99}).encode()


@pytest.mark.parametrize(
    "file, change, message",
    [
        ("biaffine_parser/model", lambda content: content[:5000], "damaged"),
        (
            "biaffine_parser/model",
            lambda content: content[:-9000] + b"junk" + content[-8996:],
            "checksum",
        ),
        ("biaffine_parser/cfg", newer, "newer format (99)"),
        ("tokenizer", newer_tokenizer, "newer format (99)"),
        ("tokenizer", lambda content: b"", "damaged"),
        ("config.cfg", lambda content: content[:900], "damaged"),
    ],
)
def test_a_damaged_or_newer_pipeline_says_so(parse, tmp_path, file, change, message):
    model = shutil.copytree(BUNDLED, tmp_path / "model")
    (model / file).write_bytes(change((model / file).read_bytes()))
    assert message in parse("a", "--model", model, fails=True).replace(str(tmp_path), "")


def test_standard_streams_in_an_ascii_locale():
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = python(*COMMAND[1:], input="Học sinh đọc.".encode("utf-16"), env=ascii_only)
    assert column(result.stdout.decode(), "form") == [["Học sinh", "đọc", "."]]
    assert result.stderr == b""


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("ending, status", [("closed pipe", 141), ("interrupt", 130)])
def test_it_streams_and_ends_quietly(ending, status):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    writer = "import sys\nfor _ in range(10**7): sys.stdout.buffer.write(b'Chim bay.\\n\\n')"
    with subprocess.Popen([sys.executable, "-c", writer], **pipes) as source:
        restore = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        with subprocess.Popen(COMMAND, **{**pipes, "stdin": source.stdout}, **restore) as process:
            assert process.stdout.readline() == b"# sent_id = 1\n"
            assert source.poll() is None
            if ending == "interrupt":
                process.send_signal(signal.SIGINT)
                process.stdout.read()
            process.stdout.close()
            assert (messages(process.stderr.read()), process.wait()) == ([], status)
        source.kill()


def test_records_without_words_are_counted_and_equal_fields_are_kept(parse, cli):
    output = parse('{"text": "Chim bay", "title": "Chim bay"}\n{"text": " "}\n{"text": ""}')
    assert json.loads(conllu.parse(output)[0].metadata["fields"]) == {"title": "Chim bay"}
    assert "without any word, which this format cannot hold: 2" in cli.errors


def test_control_characters_are_shown_and_a_bom_stays_out(parse, cli, tmp_path):
    controls = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")
    text = "Chim \x1b]0;x\x07bay\x9b2J \ufeffxa."
    outputs = [
        parse(text, "--format", name)
        for name in ("conllu", "json", "tree", "html", "clauses", "csv")
    ]
    outputs += [parse(RICH.replace("Học", "\x1b[2J").replace("id = x", "id = \x1b"))]
    outputs += [parse("(S (NN \x1b[2J b))", "--input-format", "brackets", fails=True)]
    outputs += [cli("parse", tmp_path / "\x1b[2J\n.txt", fails=True)]
    assert not any(map(controls.search, outputs)) and "\\x1b" in outputs[0]
    assert column(parse('{"text": "a \\ufeffxa"}'), "form") == [["a", "xa"]]
    parse(text, "-o", tmp_path / "out")
    assert "\x1b" in (saved := (tmp_path / "out").read_text("utf-8")) and "\ufeff" not in saved


def test_every_command_writes_utf8_on_a_cp1252_console(tmp_path):
    windows = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    command = "-m", "spacy_biaffine", "convert", CASES / "clean.conllu"
    assert "tệp" in python(*command, "-o", tmp_path / "tệp", env=windows).stdout.decode()
    assert "thiếu" in python(*command, "thiếu", "-o", "x", env=windows, check=False).stderr.decode()


def test_a_word_list(parse, cli, model, tmp_path):
    (words := tmp_path / "words.txt").write_text("# Mine\n\nđọc sách\r\nhọc | sinh\n", "utf-8-sig")
    assert column(parse("Học sinh đọc sách", "--words", words), "form") == [
        ["Học", "sinh", "đọc sách"]
    ]
    assert cli("segment", tmp_path / "in.txt", "--words", words) == "Học sinh đọc_sách\n"
    gold = "evaluate", CASES / "clean.conllu", "--model", model, "--raw", "--json"
    plain, listed = (
        json.loads(cli(*gold, *more))["total"]["Words"] for more in ([], ["--words", words])
    )
    assert plain == 100 > listed


def test_segment_writes_phoberts_spelling_and_keeps_lines(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Tôi yêu hòa bình. Thế thôi.\nVâng", "utf-8")
    output = cli("segment", tmp_path / "a.txt", "--plain", "--phobert", "--input-format", "lines")
    assert output == "Tôi yêu hoà_bình . Thế thôi .\nVâng\n"


def test_the_least_certain_sentences(parse):
    text = (SAMPLE / "text.txt").read_text(encoding="utf-8")
    means = {
        s.metadata["text"]: statistics.fmean(float(word["misc"]["ArcProb"]) for word in s)
        for s in conllu.parse(parse(text, "--probabilities"))
        if len(s) > 3
    }
    chosen = conllu.parse(parse(f"{text}\n\n" * 40, "--least-certain", 5))
    assert [s.metadata["text"] for s in chosen] == sorted(means, key=means.get)[:5]
    assert all("in.txt:" in s.metadata["source"] for s in chosen)


def test_features_are_added_only_where_none_were_given(parse):
    bare = "1\tTôi\t_\tPRON\t_\t_\t_\t_\t_\t_\n2\tđi\t_\tVERB\t_\t{}\t_\t_\t_\t_\n"
    assert column(parse(bare.format("_"), "--keep-tags"), "feats") == [[{"PronType": "Prs"}, None]]
    assert column(parse(bare.format("A=B"), "--keep-tags"), "feats") == [[None, {"A": "B"}]]
