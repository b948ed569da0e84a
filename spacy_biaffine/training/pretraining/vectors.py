"""Train static word vectors, and turn a vectors file into spaCy's format."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language
from spacy.vectors import Vectors
from spacy.vocab import Vocab

from ...errors import InputError
from ...io.reading import OnRead, read_lines
from ...io.word_vectors import read_word_vectors
from ...io.writing import replacing
from ...layers.word_features import find_vector_row
from ...pipeline.saved_vectors import vectors_settings
from ...progress import progress, tracked
from ...text.normalize import normalize_word


class _LowercasedLines:
    """gensim reads its corpus once to count, and once for each epoch."""

    def __init__(self, path: Path, on_read: OnRead) -> None:
        self.path, self.on_read = path, on_read

    def __iter__(self) -> Iterator[list[str]]:
        lines = read_lines(self.path, on_read=self.on_read)
        return (line.lower().split() for line in lines)


def train_vectors(
    segmented: Path, output: Path, *, width: int, epochs: int, min_count: int, workers: int
) -> None:
    """Train lower-cased skip-gram vectors and write them as word2vec binary."""
    from gensim.models import Word2Vec

    # A narrow window groups words by their syntax more than by their topic.
    model = Word2Vec(vector_size=width, window=2, sg=1, min_count=min_count, workers=workers)
    size = (epochs + 1) * segmented.stat().st_size
    with progress("Training vectors", size, unit="bytes") as shown:
        corpus = _LowercasedLines(segmented, shown.update)
        model.build_vocab(corpus)
        if not len(model.wv):
            raise InputError(f"{segmented}: no word occurs {min_count} times. Give more text.")
        model.train(corpus, total_examples=model.corpus_count, epochs=epochs)
    with replacing(output) as temporary:
        model.wv.save_word2vec_format(str(temporary), binary=True)


def load_vectors(path: Path, *, lang: str = "vi", max_words: int = 0, width: int = 0) -> Language:
    """A blank pipeline with the file's vectors, keyed by normalised words with spaces.

    `max_words` keeps the first words, which are the commonest. `width` reduces by PCA.
    """
    vectors: dict[str, np.ndarray] = {}
    for key, vector in tracked("Reading vectors", read_word_vectors(path), unit="words"):
        if word := normalize_word(key):
            vectors.setdefault(word, vector)
        if max_words and len(vectors) == max_words:
            break
    if not vectors:
        raise InputError(f"{path}: no vectors found.")
    table = np.stack(list(vectors.values()))
    if 0 < width < table.shape[1]:
        table = table - table.mean(axis=0)
        _, axes = np.linalg.eigh(table.T @ table)
        table = table @ axes[:, : -width - 1 : -1]
    nlp = spacy.blank(lang)
    strings = nlp.vocab.strings
    # With lower-case keys, `token.vector` goes by the norm and so finds every spelling.
    attribute = "NORM" if all(word == word.lower() for word in vectors) else "ORTH"
    keys = [strings.add(word) for word in vectors]
    nlp.vocab.vectors = Vectors(strings=strings, data=table, keys=keys, attr=attribute)
    return nlp


def save_vectors(nlp: Language, folder: Path) -> None:
    nlp.to_disk(folder)
    settings = vectors_settings(nlp.vocab.vectors.attr)
    (folder / "vocab/vectors.cfg").write_text(settings, encoding="utf-8")


def coverage(vocab: Vocab, forms: list[str]) -> dict[str, float]:
    """The share with a vector of their own, of running words, distinct words and compounds."""
    words = [normalize_word(form) for form in forms]
    groups = {
        "words": words,
        "distinct words": list(set(words)),
        "compounds": [word for word in words if " " in word],
    }
    return {
        name: sum(find_vector_row(vocab, word) is not None for word in group) / len(group)
        for name, group in groups.items()
        if group
    }
