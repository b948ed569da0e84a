import itertools
import json

import numpy as np
import pytest
import spacy
from helpers import INPUTS, blank_parser, small_model, train
from spacy.tokens import Doc, DocBin

from spacy_biaffine import InputError
from spacy_biaffine.annotations.edges import read_edges, write_edges
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.tasks.graphs.decoding import connect

SDP, DEPS = INPUTS / "structures/graphs.sdp", INPUTS / "structures/enhanced.conllu"
FIRST_GRAPH = {(3, 0, "ARG1"), (5, 0, "ARG1"), (None, 3, "root"), (2, 3, "ARG1"), (3, 5, "ARG2")}


def trained(path, scorer="BiAF", **changes):
    model = small_model(scorer, **changes)
    nlp, data = blank_parser(model, 0, "biaffine_graph_parser", path)
    return train(nlp, data, 80), data


@pytest.fixture(scope="module")
def sdp_model(tmp_path_factory):
    nlp, _ = trained(SDP)
    nlp.to_disk(path := tmp_path_factory.mktemp("graphs"))
    return path


def as_2014(text):
    rows = (line.split("\t") for line in text.splitlines()[1:])
    return "".join("\t".join(row[:6] + row[7:]) + "\n" for row in rows)


@pytest.mark.parametrize("change", [str, as_2014], ids=["2015", "2014"])
def test_sdp_is_recognised_read_and_written_back(change, cli, tmp_path):
    text = change(SDP.read_text())
    (tmp_path / "graphs.txt").write_bytes(text.rstrip().replace("\n", "\r\n").encode("utf-16"))
    assert set(read_edges(read_treebank(tmp_path / "graphs.txt")[0])) == FIRST_GRAPH
    cli("convert", tmp_path / "graphs.txt", "-o", tmp_path / "out.sdp")
    assert (tmp_path / "out.sdp").read_text() == text


@pytest.mark.parametrize(
    "path, old, new, message",
    [
        (SDP, "VB\t-\t+", "VB\t-\t-", ":3: expected 9 tab-separated columns for 2 predicates"),
        (SDP, "VBZ\t+", "VBZ\tyes", ":6: TOP and PRED must be"),
        (SDP, "5\tto", "7\tto", ":7: expected ID 5"),
        (SDP, "#SDP 2015\n", "", "the file starts with #SDP 2015"),
        (SDP, "\n\n#20002", "\n#20002", ":9: a blank line is missing"),
        (SDP, "a:e-e\t_", "a:e-e\tARG1", ":5: 'ARG1' is a word's edge to itself"),
        (DEPS, "5.1:cc", "5.2:cc", ":6: the head in '5.2:cc' is not another node"),
        (DEPS, "2:obj", "obj", ":5: DEPS has 'obj', not HEAD:LABEL"),
    ],
)
def test_a_malformed_graph_is_refused(path, old, new, message, cli, tmp_path):
    (bad := tmp_path / path.name).write_text(path.read_text().replace(old, new))
    assert message in cli("evaluate", bad, "--system", bad, "--task", "graphs", fails=True)


def test_scores_count_tops_as_edges(cli, tmp_path):
    # Of 5 + 6 + 0 edges: one has another label, and one top is missed.
    text = SDP.read_text().replace("_\tARG2\t_", "_\tARG3\t_").replace("eat\tVBP\t+", "eat\tVBP\t-")
    (tmp_path / "system.sdp").write_text(text)
    report = json.loads(cli("evaluate", SDP, "--system", tmp_path / "system.sdp", "--json"))
    expected = {"LP": 9 / 10, "LR": 9 / 11, "LF": 18 / 21, "UP": 1, "UR": 10 / 11, "UF": 20 / 21}
    expected |= {"EM": 1 / 3, "UEM": 2 / 3}
    assert report["total"] == {name: round(100 * value, 2) for name, value in expected.items()}
    (tmp_path / "system.sdp").write_text(text.replace("Birds", "Bees"))
    assert "same words" in cli("evaluate", SDP, "--system", tmp_path / "system.sdp", fails=True)


@pytest.mark.parametrize("scorer, steps", [*itertools.product(["BiAF", "AOI"], [0, 2])])
def test_the_parser_learns_reentrancies_singletons_and_tops(scorer, steps):
    nlp, data = trained(SDP, scorer, second_order_steps=steps, second_order_width=8)
    assert set(nlp("Lan , quietly wants to sing")._.graph) == FIRST_GRAPH
    assert nlp.evaluate(data[:2])["graph_lf"] == 1
    second_order = nlp.pipeline[0][1].model.shims[0].module.second_order
    assert not steps or second_order.factors.weight[:24].abs().min() > 0


def test_the_graph_survives_docbin_json_and_processes(sdp_model):
    nlp = spacy.load(sdp_model)
    texts = ["Lan ,  quietly wants to sing", "", " ", "Birds fly"]
    doc, empty, space, _ = docs = list(nlp.pipe(texts))
    assert (4, 6, "ARG2") in doc._.graph and empty._.graph is None and space._.graph == []
    vocab = spacy.blank("xx").vocab
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(vocab)
    loaded = Doc(vocab).from_json(json.loads(json.dumps(doc.to_json(underscore=["graph"]))))
    assert stored._.graph == loaded._.graph == doc._.graph
    assert [d._.graph for d in nlp.pipe(texts, n_process=2)] == [d._.graph for d in docs]
    with pytest.raises(InputError, match="must join two of the tokens"):
        doc._.graph = [(0, 99, "ARG1")]


def test_parse_writes_sdp_for_sdp_and_deps_for_text(sdp_model, cli, tmp_path):
    rows = (line.split("\t")[:4] for line in SDP.read_text().split("\n"))
    (tmp_path / "bare.sdp").write_text("\n".join(map("\t".join, rows)))
    cli("parse", tmp_path / "bare.sdp", "--model", sdp_model, "-o", tmp_path / "out.sdp")
    assert (
        (tmp_path / "out.sdp").read_text().startswith("#SDP 2015\n#20001\n1\tLan\tLan\tNNP\t-\t-")
    )
    assert set(read_edges(read_treebank(tmp_path / "out.sdp")[0])) == FIRST_GRAPH
    assert json.loads(cli("evaluate", SDP, "--model", sdp_model, "--json"))["total"]["LR"] == 100
    (text := tmp_path / "a.txt").write_text("Birds fly and eat seeds")
    assert "\t2:ARG1|4:ARG1\t" in cli("parse", text, "--model", sdp_model)
    for kind in ("tree", "html", "json", "sdp2014"):
        assert "_and_c" in cli("parse", text, "--model", sdp_model, "--format", kind)
    assert "predicts graphs" in cli("parse", text, "--format", "sdp", fails=True)


def test_empty_nodes_are_learned_and_the_rest_of_the_file_is_kept(cli, tmp_path):
    nlp, _ = trained(DEPS)
    nlp.to_disk(tmp_path / "model")
    rows = [line.split("\t") for line in DEPS.read_text().split("\n")]
    bare = ("\t".join([*row[:8], "_", row[9]] if len(row) == 10 else row) for row in rows)
    (tmp_path / "in.conllu").write_text("\n".join(bare))
    assert cli("parse", tmp_path / "in.conllu", "--model", tmp_path / "model") == DEPS.read_text()
    assert (
        json.loads(cli("evaluate", DEPS, "--model", tmp_path / "model", "--json"))["total"]["EM"]
        == 100
    )
    # Every training graph was connected, so every word gets a head.
    assert {edge.dependent for edge in nlp("x y z w")._.graph} == {0, 1, 2, 3}


def test_connecting_adds_the_cheapest_edges():
    generator = np.random.default_rng(0)

    def is_connected(edges):
        return np.linalg.matrix_power(edges + np.eye(4), 4)[:, 0].all()

    allowed = [(d, h) for d in range(1, 4) for h in range(4) if d != h]
    for _ in range(30):
        logits = generator.normal(-1, 1, (4, 4))
        edges = (logits > 0) & ~np.eye(4, dtype=bool) & (np.arange(4) > 0)[:, None]
        best = -np.inf
        for extra in itertools.combinations_with_replacement(allowed, 3):
            graph = edges.copy()
            graph[tuple(zip(*extra, strict=True))] = True
            best = max(best, logits[graph].sum()) if is_connected(graph) else best
        (found,) = connect(edges[None], logits[None], np.array([4]))
        assert is_connected(found) and logits[found].sum() == pytest.approx(best)


def test_real_graphs_are_written_as_they_were_read(data):
    sentences = read_treebank(data / "graphs/en_ewt-ud-dev.conllu")
    assert sum(len(s.nodes) > len(s.words) for s in sentences) > 1
    for sentence in sentences:
        before = str(sentence)
        write_edges(sentence, read_edges(sentence))
        assert str(sentence) == before


def test_misuse_gets_a_message():
    with pytest.raises(InputError, match="no graphs found"):
        blank_parser(factory="biaffine_graph_parser")
    nlp, data = blank_parser(small_model(second_order_steps=1))
    with pytest.raises(InputError, match="biaffine_graph_parser alone"):
        nlp.update(data)
