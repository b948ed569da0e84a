"""The entity head's place in the parser's model.

It is the model's second shim, which has no weights until it has a label. It reads the encoder's
states as arrays, so learning entities never changes a tree.
"""

import re
import struct
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from thinc.api import Model

from ..caching import Cache
from ..errors import InputError
from ..runtime.backend import parse_layers
from ..runtime.entity_head import ArrayEntityHead
from ..tasks.entities.tagging import output_count
from ..tasks.layout import Batch, Sentences
from ..text.normalize import strip_diacritics
from .blocks import Block
from .shim import Precision, WeightsShim
from .words import Spellings, Word, word_shape

_HASHES = struct.Struct("<8i")
_DIGIT = re.compile(r"\d")
# By the key of a spelling.
_hashes: Cache[int, bytes] = Cache(100_000)


class EntityShim(WeightsShim):
    def __init__(self, width: int, layers: Sequence[str], rows: int, precision: Precision) -> None:
        parse_layers(layers)
        if min(width, rows) < 1:
            raise InputError(
                f"entity_width and entity_rows are at least 1, not {width} and {rows}."
            )
        settings: dict[str, Any] = dict(width=width, layers=list(layers), rows=rows)
        builders = partial(_build_in_torch, settings), partial(ArrayEntityHead, **settings)
        super().__init__(*builders, precision=precision)


def _build_in_torch(settings: dict[str, Any], **dimensions: Any) -> Any:
    return Block("entity_head:EntityHead", None, settings | dimensions)()


def head_of(model: Model) -> WeightsShim:
    shim = model.shims[1]
    assert isinstance(shim, WeightsShim)
    return shim


def build_head(model: Model, label_count: int, *, keep: bool) -> None:
    """With `keep`, what was learned for the earlier labels stays."""
    parser, head = model.shims[0], head_of(model)
    assert isinstance(parser, WeightsShim)
    learned = head.module.state_dict() if keep and head.is_built else {}
    head.build(
        state_width=parser.module.state_width,
        feature_width=parser.cfg["input_width"],
        output_count=output_count(label_count),
    )
    weights = head.module.state_dict()
    if learned:
        # A new label starts as unlikely as the least likely one.
        weights["output.weight"].zero_()
        weights["output.bias"].fill_(learned["output.bias"].min())
    for name, old in learned.items():
        weights[name][: len(old)] = old


def _hash_word(word: Word) -> bytes:
    """A name that the restorer missed or misread still shares the hashes without diacritics."""
    _, form, is_restored = word
    lower = _DIGIT.sub("0", form.lower())
    bare = strip_diacritics(lower)
    first, last = lower.partition(" ")[0], lower.rpartition(" ")[2]
    pieces = lower, bare, first, last, bare.rpartition(" ")[2], bare[:3], bare[-3:]
    shape = word_shape(form) + "\n" * is_restored
    hashes = [crc32(f"{kind}{piece}".encode()) >> 1 for kind, piece in enumerate((*pieces, shape))]
    return _HASHES.pack(*hashes)


def word_hashes(sentences: Sentences) -> np.ndarray:
    """[token, hash]"""
    spellings = Spellings(sentences.docs)
    packed = _hashes.look_up_at(
        spellings.keys.tolist(), lambda new: map(_hash_word, spellings.words(new))
    )
    return np.frombuffer(b"".join(packed), "<i4").reshape(len(packed), -1)


class HeadInputs(NamedTuple):
    """Each but the lengths is [batch, word, any]."""

    states: np.ndarray
    features: np.ndarray
    hashes: np.ndarray
    lengths: np.ndarray


def _tensors(head: WeightsShim, inputs: HeadInputs) -> list[Any]:
    import torch

    return [torch.as_tensor(array, device=head.device) for array in inputs]


def head_scores(head: WeightsShim, inputs: HeadInputs) -> np.ndarray:
    """[word, output]"""
    if runtime := head.runtime:
        return runtime(*inputs)
    with head.running(is_train=False) as module:
        return module(*_tensors(head, inputs)).float().cpu().numpy()


def head_loss(head: WeightsShim, batches: Iterable[Batch], gold: np.ndarray, is_train: bool) -> Any:
    """Summed over the words whose output is known. gold: [word]"""
    import torch

    from ..nn.network import cross_entropy

    with head.running(is_train) as module:
        targets = torch.as_tensor(gold, device=head.device)
        return sum(
            cross_entropy(module(*_tensors(head, b.head_inputs)), targets[b.words]) for b in batches
        )
