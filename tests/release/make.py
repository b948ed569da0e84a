"""How these fixtures were saved. It runs in this folder, with commit 37883ce installed."""

import argparse
import configparser
import inspect
import json
import shutil
import sys
from pathlib import Path

import spacy
import srsly
from spacy.tokens import DocBin
from thinc.api import fix_random_seed

import spacy_biaffine
from spacy_biaffine.cli.main import build_parser, run
from spacy_biaffine.training.corpus import treebank_corpus
from spacy_biaffine.training.optimizer import adam

RELEASE = Path(spacy_biaffine.__file__).parent.parent
TEXTS = {
    "trees": ["Học sinh đọc sách. Tôi uống trà sữa trân châu.", "toi muon hoc nau an"],
    "graphs": ["Lan , quietly wants to sing", "Birds fly and eat seeds"],
    "brackets": ["Lan wants to sing .", "Oh"],
}


def block(name, **settings):
    return {"@architectures": f"spacy_biaffine.{name}.v1", **settings}


def save_pipeline(kind, factory, treebank, scorer, **config):
    fix_random_seed(0)
    tokenizer = {"@tokenizers": "spacy_biaffine.VietnameseTokenizer.v1"}
    if kind == "trees":
        nlp = spacy.blank("vi", config={"nlp": {"tokenizer": tokenizer}})
        nlp.tokenizer.add_words(["trà sữa trân châu"])
        nlp.add_pipe("vi_sentencizer")
    else:
        nlp = spacy.blank("xx")
    model = {
        "dropout": 0.0,
        "precision": "int8" if kind == "trees" else "float32",
        "features": block("Embed", attribute="WORD", width=16, rows=300),
        "encoder": block("BiLSTM", width=16, depth=1, dropout=0.0, recurrent_dropout=0.0),
        "arc_scorer": block(scorer, width=16, dropout=0.0),
        "label_scorer": block(scorer, width=8, dropout=0.0),
    }
    nlp.add_pipe(factory, config={"model": model, **config})
    if kind == "trees":
        nlp.add_pipe("vi_lemmatizer")
    data = list(treebank_corpus(RELEASE / treebank)(nlp))
    nlp.initialize(lambda: data)
    optimizer = adam(0.02, steps=150)
    for _ in range(150):
        nlp.update(data, sgd=optimizer)
        optimizer.step_schedules()
    nlp.to_disk(kind)
    return spacy.load(kind)


def describe(doc):
    return {
        "tokens": [[t.text, t.lemma_, t.pos_, t.tag_, t.head.i, t.dep_] for t in doc],
        "arc_prob": [t._.arc_prob for t in doc],
        "graph": doc._.graph,
        "trees": doc._.trees and list(map(str, doc._.trees)),
    }


def flags(parser, name=""):
    found = {name: []}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command, child in action.choices.items():
                found |= flags(child, f"{name} {command}".strip())
        else:
            found[name] += action.option_strings
    return found


def registered():
    setup = configparser.ConfigParser()
    setup.read(RELEASE / "setup.cfg")
    found = {}
    for group, lines in setup["options.entry_points"].items():
        for name, _, target in (line.partition(" = ") for line in lines.strip().splitlines()):
            module, _, attribute = target.partition(":")
            function = getattr(__import__(module, fromlist=["_"]), attribute)
            parameters = inspect.signature(function).parameters.values()
            found.setdefault(group, {})[name] = [
                [p.name] + [p.default] * (p.default is not p.empty) for p in parameters
            ]
    return found


def main():
    structures = "tests/inputs/structures"
    pipelines = {
        "trees": ("biaffine_parser", "assets/sample/train.conllu", "BiAF"),
        "graphs": ("biaffine_graph_parser", f"{structures}/graphs.sdp", "AOI"),
        "brackets": ("biaffine_constituency_parser", f"{structures}/brackets.mrg", "BiAF"),
    }
    tags = {"trees": ["POS", "TAG"], "graphs": [], "brackets": ["TAG"]}
    stored, parses = DocBin(store_user_data=True), {}
    for kind, arguments in pipelines.items():
        nlp = save_pipeline(kind, *arguments, tags=tags[kind])
        docs = list(nlp.pipe(TEXTS[kind]))
        parses[kind] = dict(zip(TEXTS[kind], map(describe, docs), strict=True))
        docs[0][0]._.fixed_head, docs[0][0]._.fixed_dep = 1, "nsubj"
        stored.add(docs[0])
    stored.to_disk("docs.spacy")
    srsly.write_json("parses.json", parses)

    shutil.copy(RELEASE / "assets/sample/text.txt", "text.txt")
    command = "parse text.txt --model trees --input-format lines --shard-size 600 -o".split()
    assert run([*command, "shards/"]) == run([*command, "whole.conllu"]) == 0
    for path in [Path("shards/_SUCCESS"), *Path("shards").rglob("part-00000[2-9]*")]:
        path.unlink()

    shutil.copytree(RELEASE / "configs", "configs")
    project = srsly.read_yaml(RELEASE / "project.yml")
    interface = {
        "names": spacy_biaffine.__all__,
        "flags": flags(build_parser()),
        "registered": registered(),
        "workflows": [*project["workflows"], *(step["name"] for step in project["commands"])],
        "variables": list(project["vars"]),
    }
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in interface.items())
    Path("interface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    sys.exit(main())
