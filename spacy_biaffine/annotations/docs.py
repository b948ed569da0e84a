"""Convert between CoNLL-U sentences and Docs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..caching import Cache
from ..text.normalize import compose, normalize_word
from .entities import ENTITY, OUTSIDE, entities_of, read_tags, write_tags
from .sentence import (
    DEPREL,
    FEATS,
    FORM,
    HEAD,
    ID,
    LEMMA,
    UNKNOWN,
    UPOS,
    XPOS,
    Row,
    Sentence,
    has_space_after,
)

_CELLS = ["LEMMA", "POS", "TAG", "MORPH"]
ENTITY_COLUMNS = ["ENT_IOB", "ENT_TYPE"]
# spaCy's values of ENT_IOB. One that begins without a type is blocked: no component may mark it.
IOB_INSIDE, IOB_OUTSIDE, IOB_BEGINS = 1, 2, 3
# By whether a word's entity tag is known, and whether a space follows it.
_MISC = np.array([["SpaceAfter=No", UNKNOWN], [f"{ENTITY}=O|SpaceAfter=No", f"{ENTITY}=O"]], object)
# By the ID of a string, which is the same in every vocabulary.
_cells: Cache[int, str] = Cache(100_000)
_forms: Cache[int, str] = Cache(100_000)


@dataclass
class Tree:
    """One sentence as columns. An unknown tag is "", and an unknown head None."""

    words: list[str]
    spaces: list[bool]
    lemmas: list[str] = field(default_factory=list)
    upos: list[str] = field(default_factory=list)
    xpos: list[str] = field(default_factory=list)
    # Indices into `words`. The root is its own head.
    heads: list[int | None] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    entities: list[str] = field(default_factory=list)

    @property
    def columns(self) -> tuple[list[Any], ...]:
        return tuple(vars(self).values())

    @classmethod
    def from_sentence(
        cls, sentence: Sentence, *, with_heads: bool = True, empty_nodes: bool = False
    ) -> "Tree":
        rows = sentence.nodes if empty_nodes else sentence.words
        words = [index for index, row in enumerate(rows) if row[ID].isdigit()]
        tree = cls([row[FORM] for row in rows], [has_space_after(row) for row in rows])
        given = iter(read_tags(sentence))
        tree.entities = [next(given) if row[ID].isdigit() else "" for row in rows]
        for index, row in enumerate(rows):
            lemma, upos, xpos = ("" if row[c] == UNKNOWN else row[c] for c in (LEMMA, UPOS, XPOS))
            # CoNLL-X has a coarse tag of the treebank's own in this column.
            tree.upos.append(upos if upos in UNIVERSAL_TAGS else "")
            tree.xpos.append(xpos or ("" if upos in UNIVERSAL_TAGS else upos))
            tree.lemmas.append(lemma)
            is_known = row[HEAD] != UNKNOWN and row[ID].isdigit()
            head = int(row[HEAD]) if with_heads and is_known else None
            tree.heads.append(None if head is None else words[head - 1] if head else index)
            tree.labels.append("" if head is None else row[DEPREL] if head else "ROOT")
        return tree

    @classmethod
    def from_doc(cls, doc: Doc) -> "Tree":
        return cls(
            [token.text for token in doc],
            [bool(token.whitespace_) for token in doc],
            [token.lemma_ for token in doc],
            [token.pos_ for token in doc],
            [token.tag_ for token in doc],
            [token.head.i if token.has_head() else None for token in doc],
            [token.dep_ for token in doc],
            entity_tags(doc),
        )

    def to_doc(self, vocab: Vocab, *, tags: bool = False, heads: bool = False) -> Doc:
        """Without `heads`, a Doc that is marked as one sentence."""
        doc = Doc(vocab, words=self.words, spaces=self.spaces)
        add = vocab.strings.add
        columns: dict[str, list[int]] = {}
        if tags:
            columns["LEMMA"] = [add(lemma) for lemma in self.lemmas]
            columns["POS"] = [UNIVERSAL_TAGS[tag] for tag in self.upos]
            columns["TAG"] = [add(tag) for tag in self.xpos]
        if heads:
            offsets = (0 if head is None else head - i for i, head in enumerate(self.heads))
            columns["HEAD"] = [offset % 2**64 for offset in offsets]
            columns["DEP"] = [add(label) for label in self.labels]
        else:
            columns["SENT_START"] = [1] + [2**64 - 1] * (len(doc) - 1)
        values = np.array(list(columns.values()), np.uint64).T
        return doc.from_array(list(columns), np.ascontiguousarray(values)) if len(doc) else doc


def _entity_tag(continues: bool, label: str) -> str:
    """MISC has no room for a space or a bar."""
    return f"{'I' if continues else 'B'}-{'_'.join(label.replace('|', ' ').split()) or UNKNOWN}"


def entity_tags(doc: Doc) -> list[str]:
    strings = doc.vocab.strings
    return [
        _entity_tag(iob == IOB_INSIDE, strings[label]) if iob and label else OUTSIDE * bool(iob)
        for iob, label in doc.to_array(ENTITY_COLUMNS).tolist()
    ]


def set_entity_tags(doc: Doc, tags: list[str], *, block_outside: bool = False) -> Doc:
    """With `block_outside`, no component will put a word that is tagged `O` in an entity."""
    if any(tags):
        values = np.zeros((len(doc), 2), np.uint64)
        values[[tag == OUTSIDE for tag in tags], 0] = IOB_BEGINS if block_outside else IOB_OUTSIDE
        for start, end, label in entities_of(tags):
            values[start:end, 0], values[start, 0] = IOB_INSIDE, IOB_BEGINS
            values[start:end, 1] = doc.vocab.strings.add(label)
        doc.from_array(ENTITY_COLUMNS, values)
    return doc


def _clean(value: str) -> str:
    """A value as CoNLL-U allows it: composed, on one line, and not empty."""
    return compose(" ".join(value.replace("\ufeff", "").split())) or UNKNOWN


def _form(text: str) -> str:
    """Empty if nothing of the token is visible."""
    return _clean(text) if normalize_word(text) else ""


def fill_sentence(sentence: Sentence, doc: Doc, *, keep_tags: bool) -> None:
    """Write a parsed Doc's annotation into the sentence that it was made of."""
    has_features = any(row[FEATS] != UNKNOWN for row in sentence.words)
    for row, token in zip(sentence.words, doc, strict=True):
        if not has_features:
            row[FEATS] = str(token.morph) or UNKNOWN
        for column, value in ((LEMMA, token.lemma_), (UPOS, token.pos_), (XPOS, token.tag_)):
            if value and not (keep_tags and row[column] != UNKNOWN):
                row[column] = "X" if token.is_space and column != LEMMA else _clean(value)
        if token.has_head():
            is_root = token.head.i == token.i
            row[HEAD], row[DEPREL] = (
                ("0", "root") if is_root else (str(token.head.i + 1), token.dep_)
            )
    if any(found := entity_tags(doc)) and found != read_tags(sentence):
        write_tags(sentence, found)


def _misc_cells(doc: Doc, entities: np.ndarray, is_spaced: np.ndarray, ids: list[str]) -> list[str]:
    """entities: [word, ENTITY_COLUMNS]"""
    iob, labels = entities.T
    cells = _MISC[(iob != 0).astype(np.intp), is_spaced.astype(np.intp)].tolist()
    for word in (labels * (iob != 0)).nonzero()[0].tolist():
        # A user's entity may start on whitespace, or run into the next sentence.
        continues = iob[word] == IOB_INSIDE and ids[word] != "1"
        continues = continues and labels[word - 1] == labels[word]
        tag = _entity_tag(continues, doc.vocab.strings[int(labels[word])])
        cells[word] = f"{ENTITY}={tag}" + ("" if is_spaced[word] else "|SpaceAfter=No")
    return cells


def _heads_among_words(is_word: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each token's nearest ancestor that is a word, or else itself."""
    tokens = np.arange(len(is_word))
    heads = parents = tokens + offsets.astype(np.int64)
    # Another parser may hang a word from whitespace.
    while (is_behind := ~is_word[heads] & (parents[heads] != heads)).any():
        heads = np.where(is_behind, parents[heads], heads)
    return np.where(is_word[heads], heads, tokens)


def split_sentences(doc: Doc) -> Iterator[tuple[Sentence, list[int]]]:
    """A parsed Doc's sentences with tags, heads and entities, and the tokens of their words."""
    if not len(doc):
        return
    strings = doc.vocab.strings
    table = doc.to_array(["ORTH", "HEAD", "SPACY", "SENT_START", "DEP", *_CELLS, *ENTITY_COLUMNS])
    forms = _forms.look_up(table[:, 0].tolist(), lambda new: [_form(strings[key]) for key in new])
    is_word = np.fromiter(map(bool, forms), bool, len(forms))
    heads = _heads_among_words(is_word, table[:, 1])
    is_spaced = table[:, 2] == 1
    is_spaced[:-1] |= ~is_word[1:]
    is_spaced[-1] = True
    tokens = is_word.nonzero()[0]
    sentence, counts = (table[:, 3] == 1).cumsum(), is_word.cumsum()
    numbers = counts - (counts - is_word)[sentence.searchsorted(sentence)]
    is_root = (heads == np.arange(len(doc))) | (sentence[heads] != sentence)
    label, lemma, upos, xpos, features = (
        _cells.look_up(keys, lambda new: [_clean(strings[key]) for key in new])
        for keys in table[tokens, 4:-2].T.tolist()
    )
    numerals = np.array(list(map(str, range(numbers.max() + 1))), object)
    ids, head = numerals[numbers[tokens]].tolist(), numerals[numbers[heads[tokens]]].tolist()
    for word in (is_root | (table[:, 4] == 0))[tokens].nonzero()[0].tolist():
        head[word], label[word] = (UNKNOWN, UNKNOWN) if label[word] == UNKNOWN else ("0", "root")
    misc = _misc_cells(doc, table[tokens, -2:], is_spaced[tokens], ids)
    columns = ids, filter(None, forms), lemma, upos, xpos, features, head, label
    rows: list[Row] = list(map(list, zip(*columns, repeat(UNKNOWN), misc, strict=False)))
    places = tokens.tolist()
    for start, end in pairwise([*(numbers[tokens] == 1).nonzero()[0].tolist(), len(rows)]):
        yield Sentence(rows[start:end]), places[start:end]
