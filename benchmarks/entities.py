"""The entity head's accuracy and cost, and how far two labellings of its sentences agree.

PhoNER_COVID19 may be measured on, but not trained on or passed on. Get its dev file yourself:
`data/syllable/dev_syllable.conll` of VinAIResearch/PhoNER_COVID19, on GitHub.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from public_data import asset
from spacy.language import Language

import spacy_biaffine
from spacy_biaffine.annotations.entities import Entity, entities_of
from spacy_biaffine.evaluation.entities import count_spans, entity_scores
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.render.tables import Table
from spacy_biaffine.tasks.scoring import Counts, bare_characters

sys.path.append(str(Path(__file__).parent.parent / "bundle"))
from entity_labels import FOLDER, LABELS, SECOND, Labelled, Span, as_labelled, read_labelled
from entity_slots import read_slots
from entity_variants import bare

ASSETS = Path("assets")
NAMES = ("PER", "LOC", "ORG")
PHONER_LABELS = {"NAME": "PER", "LOCATION": "LOC", "ORGANIZATION": "ORG"}
SLOT_LABELS = {"date": "DATE", "time": "TIME", "place_name": "LOC"}
PEER = """
import json, sys
from underthesea import ner
json.dump([[(row[0], row[-1]) for row in ner(text)] for text in json.load(sys.stdin)], sys.stdout)
"""
Found = list[list[Span]]
System = Callable[[Sequence[Labelled]], Found]


def ours(nlp: Language) -> System:
    def find(texts: Sequence[Labelled]) -> Found:
        docs = nlp.pipe(text.text for text in texts)
        return [[(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in docs]

    return find


def underthesea(python: Path) -> System:
    """It gives words and tags, which are laid on the text by counting characters."""

    def spans(text: str, tagged: list[list[str]]) -> list[Span]:
        places = [place for place, char in enumerate(text) for _ in bare_characters(char)]
        edges = [0]
        for word, _ in tagged:
            edges.append(min(edges[-1] + len(bare_characters(word)), len(places)))
        entities = (e for e in entities_of(t for _, t in tagged) if edges[e.start] < edges[e.end])
        return [(places[edges[s]], places[edges[e] - 1] + 1, label) for s, e, label in entities]

    def find(texts: Sequence[Labelled]) -> Found:
        given = [text.text for text in texts]
        options = dict(input=json.dumps(given), stdout=subprocess.PIPE, text=True, check=True)
        output = subprocess.run([python, "-c", PEER], **options).stdout
        return list(map(spans, given, json.loads(output.splitlines()[-1])))

    return find


def score(texts: Sequence[Labelled], found: Found, labels: Collection[str]) -> list[float | None]:
    """P, R and F1, then the F1 of each label."""
    counts = dict.fromkeys(labels, Counts())
    for text, spans in zip(texts, found, strict=True):
        gold, system = ([Entity(*span) for span in side] for side in (text.spans, spans))
        counts = {k: counts[k] + new for k, new in count_spans(gold, system, labels).items()}
    by_label = (counts[label].f1 if label in counts else None for label in LABELS)
    return [*entity_scores(sum(counts.values(), Counts())).values(), *by_label]


def read_phoner(path: Path) -> list[Labelled]:
    return [
        text._replace(spans=[(s, e, PHONER_LABELS.get(name, "")) for s, e, name in text.spans])
        for text in map(as_labelled, read_treebank(path))
    ]


def accuracy(systems: dict[str, System], phoner: Path | None) -> Table:
    labelled = list(read_labelled(ASSETS))
    held_out = [text for text in labelled if text.split == "held-out"]
    sets = {"Held out": held_out, "Held out, bare": list(map(bare, held_out))}
    sets |= {"PhoNER": read_phoner(phoner)} if phoner else {}
    rows = []
    for name, texts in sets.items():
        for system, find in systems.items():
            found = find(texts)
            for labels in (LABELS, NAMES) if system == "ours" and name != "PhoNER" else (NAMES,):
                rows.append([f"{name} ({len(texts)})", system, *score(texts, found, labels)])
    found = systems["ours"](held_out)
    for source in sorted({text.source for text in held_out}):
        pairs = [pair for pair in zip(held_out, found, strict=True) if pair[0].source == source]
        rows.append([f"{source} ({len(pairs)})", "ours", *score(*zip(*pairs, strict=True), LABELS)])
    first = {text.text: text.spans for text in labelled}
    second = list(read_labelled(ASSETS, FOLDER / SECOND))
    agreement = score(second, [first[text.text] for text in second], LABELS)
    rows.append([f"Labelled twice ({len(second)})", "first labelling", *agreement])
    return Table("Exact spans", ["Set", "System", "P", "R", "F1", *LABELS], rows, digits=1)


def slot_shares(find: System, split: str = "held-out") -> Table:
    commands = [command for command in read_slots(ASSETS) if command.split == split]
    hits, totals = Counter[str](), Counter[str]()
    for command, entities in zip(commands, find(commands), strict=True):
        for start, end, kind in command.spans:
            if label := SLOT_LABELS.get(kind):
                totals[name := f"{kind} slots that a {label} overlaps"] += 1
                hits[name] += any(s < end and start < e and own == label for s, e, own in entities)
        for start, end, _ in entities:
            totals[name := "entities that overlap some slot"] += 1
            hits[name] += any(s < end and start < e for s, e, _ in command.spans)
    rows = [[name, total, 100 * hits[name] / total] for name, total in sorted(totals.items())]
    return Table(f"MASSIVE ({len(commands)})", ["Of the", "Count", "%"], rows, digits=1)


def cost(nlp: Language, repeats: int) -> Table:
    """CPU time with the head over that without it. The two take turns on each part of the text."""
    parser = nlp.get_pipe("biaffine_parser")
    lines = asset("newstest2019").read_text(encoding="utf-8").splitlines()
    ways = {
        "nlp.pipe": (200, len(lines), lambda part: list(nlp.pipe(part))),
        "One sentence a call": (20, 400, lambda part: list(map(nlp, part))),
    }
    rows = []
    for name, (size, count, parse) in ways.items():
        ratios = []
        for repeat in range(repeats + 1):
            seconds = {True: 0.0, False: 0.0}
            for number, start in enumerate(range(0, count, size), start=repeat):
                for parser.entities in (True, False) if number % 2 else (False, True):
                    began = time.process_time()
                    parse(lines[start : start + size])
                    seconds[parser.entities] += time.process_time() - began
            ratios.append(seconds[True] / seconds[False])
        # The first round fills the caches, at the expense of whichever goes first.
        rows.append([name, *(f(ratios[1:]) for f in (statistics.median, min, max))])
    parser.entities = True
    return Table("Cost", ["Calls", "Median", "Least", "Most"], rows, digits=3)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--model", help="Default: the bundled pipeline")
    arguments.add_argument("--phoner", type=Path)
    arguments.add_argument("--peer", type=Path, help="A Python that has underthesea")
    arguments.add_argument("--repeats", type=int, default=5, help="Of the timing; 0 leaves it out")
    options = arguments.parse_args()
    nlp = spacy_biaffine.load(options.model)
    systems = {"ours": ours(nlp)} | (
        {"underthesea": underthesea(options.peer)} if options.peer else {}
    )
    print(accuracy(systems, options.phoner), slot_shares(systems["ours"]), sep="\n\n", flush=True)
    if options.repeats:
        print(f"\n{cost(nlp, options.repeats)}")


if __name__ == "__main__":
    main()
