"""Features of single words: hashed embeddings, a character CNN and static vectors."""

import hashlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotations.sentence import STYLE
from ..errors import InputError
from ..runtime.weights import Weights
from ..tasks.layout import split_by_doc
from ..text.normalize import normalize_word, strip_diacritics
from .blocks import Block
from .combining import concatenate
from .module_feature import Call, Feature, module_feature, shim_of
from .shim import WeightsShim
from .spelling import FIRST, LAST, LOWER, MARKED_BARE, SHAPE, spelling_hashes
from .words import attribute_array, word_forms, word_shape, words_read

_FORM_ATTRIBUTES: dict[str, Callable[[str], str]] = {
    "WORD": str,
    "FIRST_SYLLABLE": lambda word: word.partition(" ")[0],
    "LAST_SYLLABLE": lambda word: word.rpartition(" ")[2],
    "BARE": strip_diacritics,
    "SHAPE": word_shape,
}
_DOC_ATTRIBUTES = ("POS", "TAG", "LEMMA", "MORPH", "STYLE")
# For each slot of `spelling`: its hash, and its share of the rows. The word itself has two.
_SLOTS, _SHARES = [LOWER, LOWER, FIRST, LAST, MARKED_BARE, SHAPE], np.array([24, 24, 8, 8, 15, 1])
# [row, slot]: odd numbers, which turn one hash into unrelated ones.
_MULTIPLIERS = np.array([pow(0x9E3779B1, n, 2**32) for n in range(1, 13)]).reshape(2, -1)
_CHARACTERS = 1021
_CHARACTERS_PER_END = 12
_WORDS_PER_CALL = 4096


def _build(model: Model, X: Any = None, Y: Any = None) -> None:
    shim_of(model).build()


def _from_arrays(block: Block, weights: Weights, int8: bool) -> Any:
    return block.from_arrays(weights)


def _shim(block: Block) -> WeightsShim:
    return WeightsShim(block, partial(_from_arrays, block))


def embed(
    attribute: str,
    width: int,
    rows: int = 5000,
    lowercase: bool = False,
    mark_restored: bool = False,
) -> Feature:
    """A hashed embedding of a word's form, of a part of it, or of a tag or lemma set earlier.

    With `mark_restored`, a word whose spelling the tokenizer guessed has rows of its own.
    """
    if attribute not in (*_FORM_ATTRIBUTES, *_DOC_ATTRIBUTES):
        choices = ", ".join([*_FORM_ATTRIBUTES, *_DOC_ATTRIBUTES])
        raise InputError(f"Cannot embed {attribute!r}. Choose from {choices}.")
    settings = {"rows": rows, "width": width}
    block = Block("embeddings:HashEmbedding", "word_tables:ArrayHashEmbedding", settings)
    prepare = partial(_hash_rows, attribute, rows, lowercase, mark_restored)
    return module_feature("embed", _shim(block), prepare, _build, width)


def _hash(value: str) -> bytes:
    return hashlib.blake2s(value.encode(), digest_size=8).digest()


def _hash_rows(
    attribute: str, rows: int, lowercase: bool, marks: bool, model: Model, docs: list[Doc]
) -> Iterator[Call]:
    """Two rows for each token."""
    if attribute in _FORM_ATTRIBUTES:
        values = list(map(_FORM_ATTRIBUTES[attribute], word_forms(docs, lowercase)))
    elif attribute == "STYLE":
        values = [style for doc in docs for style in [doc.user_data.get(STYLE, "")] * len(doc)]
    else:
        values = [docs[0].vocab.strings[key] for key in attribute_array(docs, attribute).tolist()]
        if attribute == "LEMMA":
            values = [normalize_word(value.lower() if lowercase else value) for value in values]
    if marks:
        values = [v + "\n" * word[2] for v, word in zip(values, words_read(docs), strict=True)]
    hashes = np.frombuffer(b"".join(map(_hash, values)), "<u4").reshape(-1, 2)
    yield np.arange(len(hashes)), (hashes.astype(np.int64) % rows,)


def spelling(
    width: int = 32, rows: int = 80_000, dropout: float = 0.08, lowercase: bool = False
) -> Feature:
    """Hashed embeddings of a word, its first and last syllable, its bare form and its shape.

    Each has `width` channels, and the word twice as many. `dropout` drops them one by one.
    """
    sizes = rows * _SHARES // _SHARES.sum()
    if not sizes.all():
        raise InputError(f"Spelling needs at least {_SHARES.sum()} rows, not {rows}.")
    settings = {"rows": rows, "width": width, "dropout": dropout}
    block = Block("embeddings:HashEmbedding", "word_tables:ArrayHashEmbedding", settings)
    prepare = partial(_spelling_rows, sizes, sizes.cumsum() - sizes, lowercase)
    return module_feature("spelling", _shim(block), prepare, _build, width * len(_SLOTS))


def _spelling_rows(
    sizes: np.ndarray, firsts: np.ndarray, lowercase: bool, model: Model, docs: list[Doc]
) -> Iterator[Call]:
    """[token, 2, slot]"""
    words = words_read(docs)
    if lowercase:
        words = [(meant, form.lower(), is_restored) for meant, form, is_restored in words]
    hashes = spelling_hashes(words).take([_SLOTS], axis=1)
    yield np.arange(len(hashes)), ((hashes * _MULTIPLIERS >> 24) % sizes + firsts,)


def character_cnn(
    width: int = 50, character_width: int = 50, window: int = 3, lowercase: bool = False
) -> Feature:
    """A CNN over the characters at both ends of a word."""
    settings = dict(
        characters=_CHARACTERS + 1, character_width=character_width, width=width, window=window
    )
    block = Block("embeddings:CharacterCNN", "word_tables:ArrayCharacterCNN", settings)
    prepare = partial(_character_ids, lowercase)
    return module_feature("character_cnn", _shim(block), prepare, _build, width)


def _character_ids(lowercase: bool, model: Model, docs: list[Doc]) -> Iterator[Call]:
    end = _CHARACTERS_PER_END
    words = [
        f"\x02{word if len(word) <= 2 * end else word[:end] + word[-end:]}\x03"
        for word in word_forms(docs, lowercase)
    ]
    for start in range(0, len(words), _WORDS_PER_CALL):
        part = np.array(words[start : start + _WORDS_PER_CALL])
        codes = part.view(np.int32).reshape(len(part), -1).astype(np.int64)
        # Modulo this prime, no two Vietnamese letters or ASCII characters collide.
        yield start + np.arange(len(part)), (np.where(codes > 0, codes % _CHARACTERS + 1, 0),)


def word_and_characters(width: int = 100, rows: int = 20_000, dropout: float = 0.2) -> Feature:
    """The default features, which need no other component and no download."""
    features = {"word": embed("WORD", width, rows, True), "characters": character_cnn(width)}
    return concatenate(features, dropout=dropout)


def find_vector_row(vocab: Vocab, word: str) -> int | None:
    """The row of a normalised word's vector, whether the keys use spaces or `_`."""
    rows, strings = vocab.vectors.key2row, vocab.strings
    if (row := rows.get(strings[word])) is not None or (word.islower() and " " not in word):
        return row
    lower = word.lower()
    for key in (
        (word.replace(" ", "_"), lower, lower.replace(" ", "_")) if " " in word else (lower,)
    ):
        if (row := rows.get(strings[key])) is not None:
            return row
    return None


def _vector_rows(vocab: Vocab, word: str) -> list[int]:
    """An unknown word gets the sum of its syllables' vectors."""
    if (row := find_vector_row(vocab, word)) is not None:
        return [row]
    rows = [find_vector_row(vocab, part) for part in word.split()] if " " in word else []
    return [row for row in rows if row is not None]


def static_vectors(lowercase: bool = False) -> Feature:
    """The pipeline's word vectors, scaled to a root mean square of 0.5. They are not trained."""
    return Model("static_vectors", partial(_look_up_vectors, lowercase))


def _look_up_vectors(
    lowercase: bool, model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Any], Callable]:
    vocab = docs[0].vocab
    vectors = vocab.vectors
    if not vectors.size:
        raise InputError(
            "The static vectors feature needs vectors. Set paths.vectors, or leave the feature out."
        )
    words = word_forms(docs, lowercase)
    if vectors.mode == "floret":
        output = model.ops.asarray2f(vectors.get_batch(words))
    else:
        found = [_vector_rows(vocab, word) for word in words]
        table: Any = vectors.data
        output = table.take([rows[0] if rows else 0 for rows in found], axis=0)
        for index, rows in enumerate(found):
            if len(rows) != 1:
                output[index] = sum(table[row] for row in rows)
        output = model.ops.asarray2f(output)
    squares = model.ops.xp.einsum("ij,ij->i", output, output)
    output /= (4 / output.shape[1] * squares[:, None]) ** 0.5 + 2e-8
    return split_by_doc(output, docs), lambda d_outputs: []
