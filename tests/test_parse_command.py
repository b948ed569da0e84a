import json
import os
import shutil
import signal
import subprocess
import sys

import conllu
import pytest
import srsly
from helpers import INPUTS, SAMPLE, python

from spacy_biaffine.pipeline.loading import BUNDLED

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
def parse(cli, tmp_path):
    def call(text, *options, **expectations):
        (tmp_path / "in.txt").write_text(text, encoding="utf-8")
        return cli("parse", tmp_path / "in.txt", *options, **expectations)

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

    assert kept(cli("parse", path)) == kept(path.read_text(encoding="utf-8"))


def test_output_may_be_the_input_and_survives_an_error(parse, cli, tmp_path):
    path = tmp_path / "in.txt"
    parse("Chim bay.", "--output", path)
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
        ("tokenizer", newer, "newer format (99)"),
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
            assert (process.stderr.read(), process.wait()) == (b"", status)
        source.kill()
