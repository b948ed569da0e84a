import itertools
import json
import math

import numpy as np
import pytest
from helpers import INPUTS, SAMPLE, TRAIN, blank_parser, small_model
from scipy.stats import entropy

from spacy_biaffine.evaluation.comparisons import f1, paired_test
from spacy_biaffine.evaluation.reliability import calibration_error

DEV = SAMPLE / "dev.conllu"
SDP = INPUTS / "structures/graphs.sdp"


@pytest.fixture
def analyze(cli, tmp_path):
    def call(*arguments):
        (plot := tmp_path / "plot.png").unlink(missing_ok=True)
        report = json.loads(cli("analyze", *arguments, "--json", "--plot", plot))
        assert plot.read_bytes().startswith(b"\x89PNG")
        assert all(title in cli("analyze", *arguments) for title in list(report)[:1])
        return report

    return call


@pytest.fixture
def system(tmp_path):
    (path := tmp_path / "system.sdp").write_text(SDP.read_text().replace("_and_c", "ARG1"))
    return path


def test_imbalance(analyze):
    first, *_, uniform = analyze("imbalance", SDP)["Head"]
    # The two VBP head ARG1 twice, ARG2 and _and_c, of 8 edges. 5 of 12 words are heads.
    assert list(first.values()) == ["VBP", 1.0, 1.5, "ARG1", 50.0, 50.0]
    assert list(uniform.values()) == ["Uniform", 5 / 12, math.log2(3), None, 100 / 3, None]
    assert {row["Edge probability"] for row in analyze("imbalance", TRAIN)["Dependent"]} == {1}
    assert analyze("imbalance", INPUTS / "structures/brackets.mrg")["Head"]


def test_distance_is_scipys(analyze, system):
    first = analyze("distance", SDP, SDP, system)["Head"][0]
    assert first["graphs KL labels"] == first["system KL edges"] == 0
    expected = entropy([2.5, 1.5, 1.5], [3.5, 1.5, 0.5], base=2)
    assert first["system KL labels"] == pytest.approx(expected)


def test_scores_by_group(analyze, system):
    report = analyze("scores", SDP, system)
    assert report["LF by length"] == [
        {"Words": "≤10", "Gold": 11, "system": pytest.approx(1000 / 11)}
    ]
    assert report["LF by heads"][0]["Gold"] == 11
    by_label = {row["Label"]: row["system"] for row in report["F1 by label"]}
    assert by_label == {"ARG1": pytest.approx(1000 / 11), "root": 100, "ARG2": 100, "_and_c": 0}


def test_significance_approaches_the_exact_test(analyze, system):
    correct = [12, 8, 14, 6, 10, 16, 4, 12, 10], [14, 8, 10, 12, 16, 14, 10, 12, 14]
    first, second = (np.column_stack([counts, [20] * 9]) for counts in correct)
    swaps = np.array(list(itertools.product([False, True], repeat=9)))[:, :, None]
    gaps = abs(
        f1(np.where(swaps, first, second).sum(1)) - f1(np.where(swaps, second, first).sum(1))
    )
    exact = (gaps >= gaps[0] - 1e-9).mean()
    assert 0.02 < exact < 0.9
    assert paired_test(first, second, trials=20_000, seed=0) == pytest.approx(exact, abs=0.01)
    (test,) = analyze("significance", SDP, SDP, system)["Paired permutation test"]
    assert analyze("significance", SDP, SDP, system, "--seed", 0)["Paired permutation test"] == [
        test
    ]
    assert test["p"] == 1 and test["Difference"] == pytest.approx(-100 / 11)


def test_calibration(analyze, cli, model, tmp_path):
    chances, right = np.array([0.95, 0.95, 0.25, 0.25]), np.array([1, 0, 0, 0])
    assert calibration_error(chances, right) == pytest.approx((0.45 + 0.25) / 2)
    cli(
        "parse",
        DEV,
        "--model",
        model,
        "--probabilities",
        "-o",
        parsed := tmp_path / "parsed.conllu",
    )
    everything, *_, surest = analyze("calibration", DEV, parsed)["Arcs kept"]
    las = json.loads(cli("evaluate", DEV, "--system", parsed, "--json"))["total"]["LAS"]
    assert everything["Coverage"] == 100 and round(everything["LAS"], 2) == las < surest["LAS"]
    assert "--probabilities" in cli("analyze", "calibration", TRAIN, TRAIN, fails=True)


def test_attention(analyze, cli, tmp_path):
    model = small_model("AOI")
    model["arc_scorer"]["attention_heads"] = 1
    nlp, _ = blank_parser(model)
    nlp.to_disk(tmp_path / "model")
    values = nlp.get_pipe("biaffine_parser").attention(nlp("a  $b$ c"))
    # One softmax over ROOT and three words.
    assert values["head"][1] == 0 and 0.5 < sum(values["head"]) < 1
    rows = analyze("attention", "a $b$ c", "--model", tmp_path / "model")["Attention"]
    assert [row["Dependent"] for row in rows] == pytest.approx(
        list(filter(None, values["dependent"]))
    )
    assert "Only an AOI" in cli("analyze", "attention", "Chim bay", fails=True)
