"""Dependency trees on Docs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ...annotations.extensions import get_probabilities, set_probabilities
from ...annotations.items import PROBABILITY
from ...annotations.sentence import DEPREL, HEAD, UNKNOWN, Sentence, set_misc_value
from ...errors import InputError
from ...runtime.backend import NO_GOLD
from ...runtime.onnx_graph import softmax_rows
from ..alignment import Gold, aligned_heads, aligned_values, given_sentence_starts
from ..layout import Batch, Choice, Parse, Sentences, split_by_doc, string_ids
from ..protocol import SentenceWriter, Task
from .calibration import UNCALIBRATED, calibrate
from .constraints import ROOT_LABEL, constraint_pairs, read_constraints
from .decoding import choose_trees
from .gold import starts_of_gold_trees
from .scorer import TreeScoring
from .validity import TAGS, relations_of

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.training import Example

# For arcs that the network does not label: whitespace, and the parts of an overlong sentence.
FALLBACK_LABEL = "dep"


@dataclass
class Arcs:
    # [token, 2]: the head's offset and the label's ID.
    columns: np.ndarray
    # [token, 2]: the chance of the head, and of the label given that head.
    probabilities: np.ndarray


class TreeTask(Task):
    name = "trees"
    factory = "biaffine_parser"
    key = "DEP"
    keeps_fixed_arcs = True
    scoring = TreeScoring()
    unscored_labels = (ROOT_LABEL, "root")
    fallback_label = FALLBACK_LABEL

    def __init__(self, joint_heads: int = 0, valid_ud: bool = False) -> None:
        if joint_heads < 0:
            raise InputError(f"joint_heads must be at least 0, not {joint_heads}.")
        self.joint_heads, self.valid_ud = joint_heads, valid_ud

    def is_predicted_by(self, meta: Any) -> bool:
        return "token.head" in meta.assigns

    def read_gold(self, sentence: Sentence, *, function_tags: bool) -> list[str]:
        return [row[DEPREL] for row in sentence.words if row[HEAD].strip("0") not in ("", UNKNOWN)]

    def set_gold(self, doc: "Doc", gold: list[str]) -> None:
        """Heads and labels come with the words."""

    def gold_labels(self, gold: list[str]) -> Iterable[str]:
        return ["ROOT", *gold]

    def labels_of(self, doc: "Doc") -> Iterable[str]:
        return (doc.vocab.strings[key] for key in set(doc.to_array("DEP").tolist()))

    def sentence_starts(self, example: "Example", matches: np.ndarray) -> np.ndarray:
        if example.predicted.has_annotation("SENT_START"):
            return given_sentence_starts(example)
        return starts_of_gold_trees(example, aligned_heads(example, matches))

    def gold_pairs(self, gold: Gold) -> Iterator[tuple[int, int, str]]:
        heads = aligned_heads(gold.example, gold.matches)
        labels = aligned_values(gold.example, gold.matches, ["DEP"])[:, 0].tolist()
        positions, strings = gold.position[heads], gold.example.reference.vocab.strings
        is_usable = (heads != NO_GOLD) & (positions > 0) & (gold.sentence[heads] == gold.sentence)
        for token in np.flatnonzero(is_usable).tolist():
            if heads[token] == token:
                yield token, 0, ""
            else:
                yield token, positions[token], strings[labels[token]]

    def loss(self, scores: Any, gold: Any) -> Any:
        from .loss import tree_loss

        return tree_loss(scores, gold)

    def decode(self, batch: Batch, sentences: Sentences) -> Choice:
        known = sentences.settings["labels"]
        labels = known[self.key] or [FALLBACK_LABEL]
        if not self.valid_ud or relations_of(tuple(labels)) is None:
            return choose_trees(batch.scores, batch.pairs, self.joint_heads, labels)
        # A tag that a word already has is certain. Without either source, any tag will do.
        if (places := _tag_places(tuple(known.get("POS", ())))) is None:
            chances = np.full((len(batch.words), len(TAGS)), 1 / len(TAGS), np.float32)
        else:
            chances = softmax_rows(batch.tag_scores[sentences.tag_kinds.index("POS")]).dot(places)
        if np.count_nonzero(sentences.given_tags):
            is_given = sentences.given_tags[batch.words, None] == _tag_ids()
            chances = np.where(is_given.any(axis=1, keepdims=True), is_given, chances)
        choice = choose_trees(batch.scores, batch.pairs, self.joint_heads, labels, chances)
        # Back to the numbers of the network's own tags.
        choice.tags = None if places is None else places.argmax(axis=0)[choice.tags]
        return choice

    def fixed_pairs(self, sentences: Sentences, labels: list[str]) -> np.ndarray:
        pairs: list[tuple[int, int, int]] = []
        first = 0
        for doc in sentences.docs:
            if doc.user_data:
                pairs += constraint_pairs(doc, first, sentences, labels)
            first += len(doc)
        return np.array(pairs, np.int64).reshape(-1, 3)

    def annotations(self, sentences: Sentences, parse: Parse, labels: list[str]) -> list[Arcs]:
        docs, tokens, vocab = sentences.docs, sentences.tokens, sentences.docs[0].vocab
        add, heads = vocab.strings.add, parse.pairs[:, 1]
        is_root = heads == 0
        columns = np.empty((len(tokens), 2), np.uint64)
        columns[:, 0] = (sentences.first_words + heads - parse.pairs[:, 0] - 1) * ~is_root
        columns[:, 1] = string_ids(vocab, labels, parse.pairs[:, 2])
        calibration = sentences.settings.get("calibration", UNCALIBRATED)
        chances = calibrate(parse.probabilities, calibration)
        columns[:, 1][is_root], chances[:, 1][is_root] = add(ROOT_LABEL), 1
        starts = sentences.starts
        if len(tokens) < len(starts) or len(sentences.lengths) > np.count_nonzero(starts):
            columns, chances = _attach_the_rest(sentences, heads, columns, chances)
        results = list(map(Arcs, split_by_doc(columns, docs), split_by_doc(chances, docs)))
        for doc, arcs in zip(docs, results, strict=True) if len(sentences.pairs) else ():
            for token, constraint in read_constraints(doc).items():
                if constraint.head is not None:
                    arcs.probabilities[token, 0] = 1
                if constraint.label is not None:
                    arcs.columns[token, 1], arcs.probabilities[token, 1] = add(constraint.label), 1
        return results

    def write(self, doc: "Doc", annotation: Arcs) -> None:
        doc.from_array(["HEAD", "DEP"], annotation.columns)
        head, label = annotation.probabilities.T
        set_probabilities(doc, (head * label).tolist())

    def sentence_writer(self, doc: "Doc", *, probabilities: bool) -> SentenceWriter | None:
        return partial(_write_probabilities, get_probabilities(doc)) if probabilities else None

    def add_to_json(self, doc: "Doc", document: dict[str, Any]) -> None:
        for token, chance in zip(document["tokens"], get_probabilities(doc), strict=True):
            if chance is not None:
                token["arc_prob"] = round(chance, 3)


def _attach_the_rest(
    sentences: Sentences, local_heads: np.ndarray, columns: np.ndarray, chances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """From the Arcs of the words to those of all tokens, with one root for a sentence's parts."""
    tokens, add = sentences.tokens, sentences.docs[0].vocab.strings.add
    heads, is_chosen = assemble_trees(sentences.starts, tokens, sentences.lengths, local_heads)
    offsets = heads - np.arange(len(heads))
    all_columns = np.zeros((len(heads), 2), np.uint64)
    all_columns[:, 0], all_columns[tokens, 1] = offsets, columns[:, 1]
    all_columns[~is_chosen, 1] = add(FALLBACK_LABEL)
    all_columns[offsets == 0, 1] = add(ROOT_LABEL)
    # Whitespace is always attached by the rule, and a sentence's later parts are a mere guess.
    all_chances = np.ones((len(heads), 2))
    all_chances[tokens] = chances * (is_chosen | (offsets == 0))[tokens, None]
    return all_columns, all_chances


@lru_cache(maxsize=16)
def _tag_places(tags: tuple[str, ...]) -> np.ndarray | None:
    """[own tag, universal tag], with a 1 where they are the same. None unless all are universal."""
    if not tags or not set(tags) <= set(TAGS):
        return None
    return (np.array(tags)[:, None] == np.array(TAGS)).astype(np.float32)


@cache
def _tag_ids() -> np.ndarray:
    from spacy.parts_of_speech import IDS

    return np.array([IDS[tag] for tag in TAGS], np.uint64)


def _write_probabilities(
    chances: list[float | None], sentence: Sentence, tokens: Sequence[int]
) -> None:
    for row, token in zip(sentence.words, tokens, strict=True):
        chance = chances[token]
        set_misc_value(row, PROBABILITY, None if chance is None else f"{chance:.3f}")


def assemble_trees(
    starts: np.ndarray, tokens: np.ndarray, lengths: np.ndarray, local_heads: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One tree for each sentence, over all its tokens.

    The later parts of a cut sentence hang from the first part's root, and whitespace from the
    word before it, or from the root at the start of a sentence.
    Returns each token's head, and whether the network chose that arc.
    """
    sentence = np.cumsum(starts) - 1
    is_root = local_heads == 0
    # A sentence of whitespace alone is rooted at its first token.
    roots = np.flatnonzero(starts)
    with_words, first = np.unique(sentence[tokens[is_root]], return_index=True)
    roots[with_words] = tokens[is_root][first]
    heads = roots[sentence]

    last_word = np.full(len(starts), -1)
    last_word[tokens] = tokens
    last_word = np.maximum.accumulate(last_word)
    follows_word = (last_word >= 0) & (sentence[last_word] == sentence)
    follows_word[tokens] = False
    heads[follows_word] = last_word[follows_word]

    offsets = (np.cumsum(lengths) - lengths).repeat(lengths)
    heads[tokens[~is_root]] = tokens[(offsets + local_heads - 1)[~is_root]]
    is_labelled = np.zeros(len(starts), bool)
    is_labelled[tokens[~is_root]] = True
    return heads, is_labelled
