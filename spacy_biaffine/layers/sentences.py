"""What the parser's model takes and gives: sentences that lie end to end, and their pairs.

Words are numbered through all sentences. Pairs are rows of (word, position, label), where the
position counts from 1 within the word's sentence, and 0 is ROOT.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import torch
from spacy.tokens import Doc

from ..nn.network import Network, Structure
from ..nn.scorers import TAG_ROWS, Encoded
from .words import attribute_array, padded_batches


def no_pairs() -> np.ndarray:
    return np.zeros((0, 3), np.int64)


@dataclass
class Sentences:
    structure: Structure
    docs: list[Doc]
    # [token]: whether it starts a sentence.
    starts: np.ndarray
    # [word]: its index among the tokens of all the Docs.
    tokens: np.ndarray
    # In words. An overlong sentence has several entries, one for each part.
    lengths: np.ndarray
    # The gold pairs in training, and the fixed ones in prediction.
    pairs: np.ndarray = field(default_factory=no_pairs)
    # [word, kind of tag], in training.
    tags: np.ndarray | None = None

    @property
    def first_words(self) -> np.ndarray:
        """For each word, the first word of its sentence."""
        return (np.cumsum(self.lengths) - self.lengths).repeat(self.lengths)


@dataclass
class Parse:
    # In the order of their words.
    pairs: np.ndarray
    # [word, 2], for trees: the probability of its head, and of its label given that head.
    probabilities: np.ndarray
    # [word, kind of tag]
    tags: np.ndarray


@dataclass
class Batch:
    encoded: Encoded
    # The batch's words, row after row, and the first of each row.
    words: np.ndarray
    first_words: np.ndarray
    # As the network takes them.
    pairs: torch.Tensor


def _tag_rows(docs: list[Doc]) -> np.ndarray:
    universal, own = attribute_array(docs, ["POS", "TAG"]).T
    tags: np.ndarray = universal + own * (universal == 0)
    return (tags % TAG_ROWS + 1).astype(np.int64)


def encode_batches(
    network: Network, features: torch.Tensor, sentences: Sentences, max_words: int
) -> Iterator[Batch]:
    """Encode the sentences in batches of similar lengths. features: [token, width]."""

    def tensor(array: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(array, device=features.device)

    tags = _tag_rows(sentences.docs) if network.reads_tags else None
    pairs = sentences.pairs
    pair_starts = sentences.first_words[pairs[:, 0]]
    for words, lengths in padded_batches(sentences.lengths, max_words):
        tokens = sentences.tokens[words]
        padded = features.index_select(0, tensor(tokens.ravel())).view(*words.shape, -1)
        encoded = network(padded, tensor(lengths), None if tags is None else tensor(tags[tokens]))
        inside, rows = np.nonzero(pair_starts[:, None] == words[:, 0])
        positions = pairs[inside, 0] - pair_starts[inside] + 1
        yield Batch(
            encoded,
            words[np.arange(words.shape[1]) < lengths[:, None]],
            words[:, 0],
            tensor(np.column_stack([rows, positions, pairs[inside, 1:]])),
        )
