"""Save a release's fixtures. Run it in a new folder here, with that release's checkout installed.

As it stands it made `61f4b1f/`. Its version at that commit made `37883ce/`.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import spacy
import srsly
from spacy.tokens import DocBin
from thinc.api import fix_random_seed

import spacy_biaffine
from spacy_biaffine.cli.main import run
from spacy_biaffine.training.corpus import treebank_corpus
from spacy_biaffine.training.optimizer import adam

RELEASE = Path(spacy_biaffine.__file__).parent.parent
TRAIN, TEXT = RELEASE / "assets/sample/train.conllu", RELEASE / "assets/sample/text.txt"
VIETNAMESE = ["Học sinh đọc sách. Tôi uống trà sữa trân châu.", "toi muon hoc nau an"]
TEXTS = {
    "trees": VIETNAMESE,
    "transformer": VIETNAMESE,
    "graphs": ["Lan , quietly wants to sing", "Birds fly and eat seeds"],
    "brackets": ["Lan wants to sing .", "Oh"],
}


def block(name, **settings):
    return {"@architectures": f"spacy_biaffine.{name}.v1", **settings}


def command(*arguments):
    assert run(list(map(str, arguments))) == 0


def train_preset(kind, preset, overrides, *options):
    overrides |= {"training.optimizer.warmup_steps": 0, "training.optimizer.learn_rate": 0.01}
    flags = [f"--{key}={value}" for key, value in overrides.items()]
    command("train", TRAIN, "--dev", TRAIN, "-o", kind, "--preset", preset, *options, *flags)
    nlp = spacy.load(kind)
    nlp.tokenizer.add_words(["trà sữa trân châu"])
    nlp.to_disk(kind)


def save_vietnamese(scratch):
    """A residual stack with vectors, and an ensemble over a transformer, with a tiny tokenizer."""
    sys.path.append(str(RELEASE / "scripts"))
    from tiny_encoder import write_tiny_encoder

    words, boundaries, restorer = (scratch / name for name in ("words", "boundaries", "restorer"))
    command("segment", TEXT, "--plain", "-o", words)
    command("train-boundaries", TRAIN, "--text", words, "-o", boundaries)
    command("train-restorer", words, words, "--epochs", 30, "-o", restorer)
    command("train-vectors", words, scratch / "vectors.bin", "--width=8", "--min-count=1")
    command("convert-vectors", scratch / "vectors.bin", scratch / "vectors")
    model, paths = "components.biaffine_parser.model", {"paths.vectors": scratch / "vectors"}
    features = f"{model}.features.feature"
    small = {f"{features}.width": 24, f"{model}.encoder.layers": '["convolution 1", "lstm 8"]'}
    small |= {f"{features}.feature.without": '["first", "last", "bare"]'}
    small |= {f"{features}.feature.features.{name}.rows": 100 for name in ("word", "shape")}
    narrow = {f"{model}.{part}.width": 8 for part in ("arc_scorer", "label_scorer")}
    parts = {"paths.boundaries": boundaries, "paths.restorer": restorer}
    small |= {"training.batcher.buffer": 40}
    train_preset("trees", "fast", paths | parts | small | narrow, "--steps", 60)
    write_tiny_encoder(TEXT.read_text(encoding="utf-8"), scratch / "encoder")
    shared = {f"{model}.members": 2, f"{model}.projection": 16, f"{model}.encoder.width": 8}
    shared |= {f"{model}.features.without": '["word", "characters"]', "training.batcher.buffer": 40}
    shared |= {"nlp.tokenizer.@tokenizers": "spacy_biaffine.VietnameseTokenizer.v1"}
    options = "--steps", 40, "--encoder", scratch / "encoder"
    train_preset("transformer", "transformer", paths | shared | narrow, *options)


def save_structures(kind, factory, treebank, scorer, tags):
    fix_random_seed(0)
    nlp = spacy.blank("xx")
    model = {
        "dropout": 0.0,
        "features": block("Embed", attribute="WORD", width=16, rows=300),
        "encoder": block("BiLSTM", width=16, depth=1, dropout=0.0, recurrent_dropout=0.0),
        "arc_scorer": block(scorer, width=16, dropout=0.0),
        "label_scorer": block(scorer, width=8, dropout=0.0),
    }
    nlp.add_pipe(factory, config={"model": model, "tags": tags})
    data = list(treebank_corpus(RELEASE / "tests/inputs/structures" / treebank)(nlp))
    nlp.initialize(lambda: data)
    optimizer = adam(0.02, steps=150)
    for _ in range(150):
        nlp.update(data, sgd=optimizer)
        optimizer.step_schedules()
    nlp.to_disk(kind)


def describe(doc):
    return {
        "tokens": [[t.text, t.lemma_, t.pos_, t.tag_, t.head.i, t.dep_] for t in doc],
        "arc_prob": [t._.arc_prob for t in doc],
        "graph": doc._.graph,
        "trees": doc._.trees and list(map(str, doc._.trees)),
    }


def main():
    with tempfile.TemporaryDirectory() as scratch:
        save_vietnamese(Path(scratch))
    save_structures("graphs", "biaffine_graph_parser", "graphs.sdp", "AOI", [])
    save_structures("brackets", "biaffine_constituency_parser", "brackets.mrg", "BiAF", ["TAG"])
    stored, parses = DocBin(store_user_data=True), {}
    for kind, texts in TEXTS.items():
        docs = list(spacy.load(kind).pipe(texts))
        parses[kind] = dict(zip(texts, map(describe, docs), strict=True))
        docs[0][0]._.fixed_head, docs[0][0]._.fixed_dep = 1, "nsubj"
        stored.add(docs[0])
    stored.to_disk("docs.spacy")
    srsly.write_json("parses.json", parses)
    shutil.copytree(RELEASE / "configs", "configs", ignore=shutil.ignore_patterns("__*"))


if __name__ == "__main__":
    main()
