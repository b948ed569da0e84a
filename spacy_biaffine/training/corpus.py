"""Train straight from CoNLL-U and CoNLL-X files, on their gold words and sentences."""

import random
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..errors import InputError
from ..formats.conllu import check_tree, list_files, read_conllu
from ..formats.docs import Tree

Augmenter = Callable[[Language, Example], Iterator[Example]]
Corpus = Callable[[Language], Iterable[Example]]


def make_example(vocab: Vocab, tree: Tree) -> Example:
    return Example(tree.to_doc(vocab), tree.to_doc(vocab, tags=True, heads=True))


def read_trees(path: Path | str | None, encoding: str | None = None) -> list[Tree]:
    if path is None:
        raise InputError("No treebank is set. Give --paths.train and --paths.dev.")
    files = tuple(list_files(path))
    stamps = tuple(file.stat().st_mtime_ns if file.exists() else 0 for file in files)
    trees = _read_files(files, stamps, encoding)
    if not trees:
        raise InputError(f"{path}: no sentences found.")
    return trees


# spaCy builds each reader several times in one run.
@lru_cache(maxsize=4)
def _read_files(files: tuple[Path, ...], stamps: object, encoding: str | None) -> list[Tree]:
    sentences = (sentence for file in files for sentence in read_conllu(file, encoding))
    return [Tree.from_sentence(check_tree(sentence)) for sentence in sentences]


def conllu_corpus(
    path: Path | str | None,
    augmenter: Callable | None = None,
    shuffle: bool = False,
    limit: int = 0,
    encoding: str | None = None,
) -> Corpus:
    """One Example for each sentence. `limit` keeps that many, evenly spread over the file."""

    def read(nlp: Language) -> Iterator[Example]:
        trees = read_trees(path, encoding)
        count = min(limit or len(trees), len(trees))
        order = [index * len(trees) // count for index in range(count)]
        if shuffle:
            random.shuffle(order)
        for index in order:
            example = make_example(nlp.vocab, trees[index])
            yield from augmenter(nlp, example) if augmenter else [example]

    return read


def mixed_corpus(gold: Callable, silver: Callable, gold_share: float) -> Corpus:
    """One pass over `silver`, with `gold` repeated to make up `gold_share` of the sentences."""
    if not 0 <= gold_share < 1:
        raise InputError(f"gold_share must be at least 0 and below 1, not {gold_share}.")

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


def treebank_labels(path: Path | str | None, component: str, encoding: str | None = None) -> Any:
    """All the labels in a treebank, in the form that `component` initialises from.

    Of a streamed corpus, spaCy itself looks at the first hundred sentences only.
    """
    trees = read_trees(path, encoding)
    labels, upos, xpos = (
        sorted({value for tree in trees for value in getattr(tree, column)} - {""})
        for column in ("labels", "upos", "xpos")
    )
    # spaCy's taggers need one label even if the treebank lacks their column.
    if component == "tagger":
        return xpos or ["_"]
    if component == "morphologizer":
        tags = {f"POS={tag}": tag for tag in upos or ["X"]}
        ids = {name: UNIVERSAL_TAGS[tag] for name, tag in tags.items()}
        return {"morph": dict.fromkeys(tags, ""), "pos": ids}
    if component == "biaffine_parser":
        return {"DEP": labels, "POS": upos, "TAG": xpos}
    raise InputError(f"Labels are for tagger, morphologizer or biaffine_parser, not {component!r}.")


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
