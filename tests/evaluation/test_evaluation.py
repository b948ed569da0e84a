import io
import json
import random

import pytest
from helpers import INPUTS, SAMPLE, TRAIN, examples
from udtools import udeval

from spacy_biaffine.annotations.sentence import Sentence
from spacy_biaffine.evaluation.protocols import paragraphs, parse_text
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.tasks.trees.conll18 import METRICS, score_sentences

CASES = INPUTS / "conllu"


def assert_equals_udeval(gold, system):
    loaded = (
        udeval.load_conllu(io.StringIO("".join(map(str, s))), "x", {}) for s in (gold, system)
    )
    theirs, ours = udeval.evaluate(*loaded), score_sentences(gold, system)
    assert {m: ours[m].f1 for m in METRICS} == pytest.approx(
        {m: 100 * theirs[m].f1 for m in METRICS}
    )


def random_parse(text, generator):
    """Random tokens, multiword tokens, sentences, tags and trees over the text."""
    sentences = []
    while text:
        rows, count = [], 0
        for _ in range(generator.randint(1, 6)):
            size = generator.choice([1, 1, 2])
            form, text = text[:size], text[size:]
            forms = (
                generator.choices("aAb", k=generator.choice([2, 3]))
                if generator.random() < 0.2
                else [form]
            )
            if form and len(forms) > 1:
                rows.append([f"{count + 1}-{count + len(forms)}", form, *"________"])
            for word in forms if form else ():
                head = generator.randint(max(1, count - 1), count) if count else 0
                label = generator.choice(["obj", "obj:x", "case", "punct"]) if count else "root"
                count += 1
                rows.append(
                    [
                        str(count),
                        word,
                        "_",
                        *generator.choices("NV", k=2),
                        "_",
                        str(head),
                        label,
                        *"__",
                    ]
                )
        sentences.append(Sentence(rows))
    return sentences


def test_scores_equal_udeval_where_everything_differs():
    generator = random.Random(0)
    for _ in range(300):
        text = "".join(generator.choices("ab", k=25))
        assert_equals_udeval(random_parse(text, generator), random_parse(text, generator))


def test_scores_equal_udeval_on_real_raw_text(nlp, data):
    for path in (data / "vtb/vi_vtb-ud-dev.conllu", data / "conllu-cases/cs_pud-ud-test.conllu"):
        gold = read_treebank(path)[:200]
        assert_equals_udeval(gold, parse_text(nlp, gold, typed=False))


def test_totals_pool_the_words_of_all_files(cli, tmp_path):
    clean, wrong = CASES / "clean.conllu", tmp_path / "wrong.conllu"
    wrong.write_bytes(clean.read_bytes().replace(b"obj", b"obl"))
    report = json.loads(cli("evaluate", clean, TRAIN, "--system", wrong, TRAIN, "--json"))
    count = 7 + sum(len(sentence.words) for sentence in read_treebank(TRAIN))
    assert [scores["LAS"] for scores in report["files"].values()] == [85.71, 100]
    assert report["total"]["LAS"] == round(100 - 100 / count, 2)
    assert "85.71" in cli("evaluate", clean, "--system", wrong)


@pytest.mark.parametrize("name", ["partial-heads", "underscores"])
def test_unknown_heads_and_underscores_cost_nothing(cli, name):
    output = cli("evaluate", CASES / f"{name}.conllu", "--system", CASES / "clean.conllu", "--json")
    assert set(json.loads(output)["total"].values()) == {100}


def test_the_model_never_sees_gold_tags_unless_asked(cli, tmp_path):
    gold = tmp_path / "gold.conllu"
    gold.write_bytes((CASES / "clean.conllu").read_bytes().replace(b"NOUN", b"X"))
    scores = [
        json.loads(cli("evaluate", gold, "--json", *flag))["total"]
        for flag in ([], ["--keep-tags"])
    ]
    assert scores[0]["UPOS"] < 60 and scores[1]["UPOS"] == 100


def test_both_averages_the_two_protocols(cli):
    gold = SAMPLE / "dev.conllu"
    words, raw, both = (
        json.loads(cli("evaluate", gold, "--json", f)) for f in ("--by-length", "--raw", "--both")
    )
    assert (
        both["raw"] == raw and both["conllu"]["total"] == words["total"] == words["lengths"]["1-10"]
    )
    mean = sum(report["total"][m] for report in (words, raw) for m in ("UAS", "LAS")) / 4
    assert both["average"]["Average"] == pytest.approx(mean, abs=0.006)


def test_training_scores_follow_the_same_rules(cli, nlp, model):
    expected = json.loads(cli("evaluate", SAMPLE / "dev.conllu", "--model", model, "--json"))[
        "total"
    ]
    scores = nlp.evaluate(examples(nlp, SAMPLE / "dev.conllu"))
    assert 10 < expected["LAS"] < 100
    for metric in ("UAS", "LAS", "UPOS"):
        assert 100 * scores[f"conll_{metric.lower()}"] == pytest.approx(expected[metric], abs=0.006)


def test_typed_text():
    forms = 'Mẹ_tôi nói : " đi ( nhanh ) ... " .'.split()
    sentence = Sentence([[str(i), form, *"________"] for i, form in enumerate(forms, start=1)])
    assert paragraphs([sentence], typed=True) == ['Mẹ tôi nói: "đi (nhanh)...".']


def test_mismatches_are_refused(cli):
    clean = CASES / "clean.conllu"
    assert "texts differ" in cli("evaluate", clean, "--system", TRAIN, fails=True)
    assert "2 gold files but 1" in cli("evaluate", clean, TRAIN, "--system", TRAIN, fails=True)
    assert "--raw" in cli("evaluate", clean, "--system", clean, "--raw", fails=True)
    assert "error-cycle.conllu:2" in cli("evaluate", CASES / "error-cycle.conllu", fails=True)
