"""Train straight from treebank files, on their gold words and sentences."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..annotations.docs import Tree, set_entity_tags
from ..annotations.items import READING
from ..annotations.sentence import STYLE, Sentence, misc_value
from ..errors import InputError
from ..io.reading import list_files
from ..io.treebanks import read_sentences
from ..tasks.entities.docs import ENTITY_KEY
from ..tasks.registry import TASKS, TASKS_BY_FACTORY

Augmenter = Callable[[Language, Example], Iterator[Example]]
Corpus = Callable[[Language], Iterable[Example]]


@dataclass
class _Gold:
    tree: Tree
    # By the name of each task that finds something in the sentence.
    annotations: dict[str, Any]
    style: str | None
    # By token: the spelling that was meant, which the tokenizer would have restored.
    readings: dict[int, str]


def make_example(vocab: Vocab, tree: Tree, *, keep_tags: bool = False) -> Example:
    has_heads = any(head is not None for head in tree.heads)
    reference = set_entity_tags(tree.to_doc(vocab, tags=True, heads=has_heads), tree.entities)
    return Example(tree.to_doc(vocab, tags=keep_tags), reference)


def _read_gold(
    path: Path | str, encoding: str | None, factories: Iterable[str], function_tags: bool
) -> list[_Gold]:
    """What components of these `factories` learn from."""
    files = tuple(list_files(path))
    stamps = tuple(file.stat().st_mtime_ns if file.exists() else 0 for file in files)
    tasks = frozenset(TASKS_BY_FACTORY[name].name for name in factories if name in TASKS_BY_FACTORY)
    sentences = _read_files(files, stamps, encoding, tasks, function_tags)
    if not sentences:
        raise InputError(f"{path}: no sentences found.")
    for name in tasks:
        cause = TASKS[name].missing_gold
        if cause and not any(name in gold.annotations for gold in sentences):
            raise InputError(f"{path}: {cause}")
    return sentences


# spaCy builds each reader several times in one run.
@lru_cache(maxsize=4)
def _read_files(
    files: tuple[Path, ...],
    stamps: object,
    encoding: str | None,
    tasks: frozenset[str],
    function_tags: bool,
) -> list[_Gold]:
    empty_nodes = any(TASKS[name].reads_empty_nodes for name in tasks)

    def convert(sentence: Sentence) -> _Gold:
        tree, annotations = Tree.from_sentence(sentence, empty_nodes=empty_nodes), {}
        for task in (TASKS[name] for name in tasks):
            # A task that counts words alone would miscount among empty nodes.
            if task.reads_empty_nodes or len(tree.words) == len(sentence.words):
                if (gold := task.read_gold(sentence, function_tags=function_tags)) is not None:
                    annotations[task.name] = gold
        rows = enumerate(sentence.nodes if empty_nodes else sentence.words)
        readings = {index: meant for index, row in rows if (meant := misc_value(row, READING))}
        return _Gold(tree, annotations, sentence.metadata(STYLE), readings)

    return [convert(sentence) for file in files for sentence in read_sentences(file, encoding)]


def _missing(nlp: Language, path: Path | str | None) -> str:
    """Name the settings that may be at fault."""
    paths = nlp.config.get("paths", {})
    names = [n for n in ("train", "dev", "silver") if n in paths and str(paths[n]) == str(path)]
    options = " and ".join(f"--paths.{name}" for name in names) or "the corpus's path"
    return f"No treebank is set. Give {options}." if path is None else f"{options}: no {path}."


def treebank_corpus(
    path: Path | str | None,
    augmenter: Callable | None = None,
    shuffle: bool = False,
    limit: int = 0,
    encoding: str | None = None,
    keep_tags: bool = False,
    function_tags: bool = False,
) -> Corpus:
    """One Example for each sentence. `limit` keeps that many, evenly spread over the file."""

    def read(nlp: Language) -> Iterator[Example]:
        if path is None or not Path(path).exists():
            raise InputError(_missing(nlp, path))
        sentences = _read_gold(path, encoding, nlp.pipe_factories.values(), function_tags)
        count = min(limit or len(sentences), len(sentences))
        chosen = [sentences[index * len(sentences) // count] for index in range(count)]
        if shuffle:
            random.shuffle(chosen)
        for gold in chosen:
            example = make_example(nlp.vocab, gold.tree, keep_tags=keep_tags)
            for index, reading in gold.readings.items():
                example.predicted[index].norm_ = reading.lower()
            for name, annotation in gold.annotations.items():
                TASKS[name].set_gold(example.reference, annotation)
            for changed in augmenter(nlp, example) if augmenter else [example]:
                if gold.style:
                    changed.predicted.user_data[STYLE] = gold.style
                yield changed

    return read


def mixed_corpus(gold: Callable, silver: Callable, gold_share: float) -> Corpus:
    """One pass over `silver`, with `gold` repeated to make up `gold_share` of the sentences."""
    if not 0 <= gold_share <= 1:
        raise InputError(f"gold_share must be from 0 to 1, not {gold_share}.")
    if gold_share == 1:
        return gold

    def repeat_gold(nlp: Language) -> Iterator[Example]:
        while True:
            yield from gold(nlp)

    def read(nlp: Language) -> Iterator[Example]:
        gold_examples = repeat_gold(nlp)
        for example in silver(nlp):
            while random.random() < gold_share:
                yield next(gold_examples)
            yield example

    return read


def treebank_labels(
    path: Path | str | None,
    component: str,
    encoding: str | None = None,
    function_tags: bool = False,
) -> Any:
    """All the labels in a treebank, in the form that `component` initialises from.

    Of a streamed corpus, spaCy itself looks at the first hundred sentences only. Without a
    path, as in an exported pipeline, the component takes its labels from the examples.
    """
    if path is None:
        return None
    sentences = _read_gold(path, encoding, [component], function_tags)
    upos, xpos = (
        sorted({value for gold in sentences for value in getattr(gold.tree, column)} - {""})
        for column in ("upos", "xpos")
    )
    # spaCy's taggers need one label even if the treebank lacks their column.
    if component == "tagger":
        return xpos or ["_"]
    if component == "morphologizer":
        tags = {f"POS={tag}": tag for tag in upos or ["X"]}
        ids = {name: UNIVERSAL_TAGS[tag] for name, tag in tags.items()}
        return {"morph": dict.fromkeys(tags, ""), "pos": ids}
    if task := TASKS_BY_FACTORY.get(component):
        found = (gold.annotations[task.name] for gold in sentences if task.name in gold.annotations)
        labels = {label for annotation in found for label in task.gold_labels(annotation)}
        entities = {tag[2:] for gold in sentences for tag in gold.tree.entities} - {""}
        return {task.key: sorted(labels), "POS": upos, "TAG": xpos, ENTITY_KEY: sorted(entities)}
    raise InputError(
        f"Labels are for tagger, morphologizer or a biaffine parser, not {component!r}."
    )


def batch_by_length(
    words: int, buffer: int = 1000
) -> Callable[[Iterable[Example]], Iterator[list]]:
    """Batches of about `words` words and of similar sentence lengths, in random order."""
    return partial(_batch_by_length, words, buffer)


def _batch_by_length(words: int, buffer: int, examples: Iterable[Example]) -> Iterator[list]:
    for chunk in minibatch(examples, buffer):
        # The noise varies which sentences meet in a batch.
        chunk.sort(key=lambda example: len(example) * random.uniform(0.9, 1.1))
        total = sum(map(len, chunk)) or 1
        batches: list[list[Example]] = [[] for _ in range(max(1, round(total / words)))]
        seen = 0
        for example in chunk:
            batches[min(seen, total - 1) * len(batches) // total].append(example)
            seen += len(example)
        random.shuffle(batches)
        yield from filter(None, batches)
