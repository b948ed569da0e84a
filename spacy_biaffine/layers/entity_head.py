"""The entity head's place in the parser's model.

It is the model's second shim, which has no weights until it has a label. It reads the encoder's
states as arrays, so learning entities never changes a tree.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Model

from ..errors import InputError
from ..runtime.backend import parse_layers
from ..runtime.entity_head import ArrayEntityHead
from ..tasks.entities.tagging import output_count
from ..tasks.layout import Batch
from .blocks import Block
from .shim import Precision, WeightsShim
from .spelling import MARKED_BARE, spelling_hashes
from .words import Spellings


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


class HeadInputs(NamedTuple):
    # Both [batch, word, any].
    states: np.ndarray
    features: np.ndarray
    # [batch, word]: its number among the tokens.
    tokens: np.ndarray
    lengths: np.ndarray


def word_hashes(spellings: Spellings) -> tuple[np.ndarray, np.ndarray]:
    """[distinct word, hash], and each token's row."""
    return spelling_hashes(spellings.distinct_words)[:, :MARKED_BARE], spellings.distinct[1]


def _tensors(head: WeightsShim, inputs: HeadInputs, hashes: np.ndarray, rows: np.ndarray) -> Any:
    import torch

    arrays = inputs._replace(tokens=hashes[rows[inputs.tokens]])
    return [torch.as_tensor(array, device=head.device) for array in arrays]


def head_scorer(head: WeightsShim, spellings: Spellings) -> Callable[[HeadInputs], np.ndarray]:
    """For batches of these tokens. It gives [word, output]."""
    hashes, rows = word_hashes(spellings)
    runtime = head.runtime
    embedded = runtime.embed(hashes) if runtime else hashes

    def score(inputs: HeadInputs) -> np.ndarray:
        if runtime:
            states, features, tokens, lengths = inputs
            return runtime(states, features, embedded.take(rows.take(tokens), axis=0), lengths)
        with head.running(is_train=False) as module:
            return module(*_tensors(head, inputs, hashes, rows)).float().cpu().numpy()

    return score


def head_loss(
    head: WeightsShim,
    spellings: Spellings,
    batches: Iterable[Batch],
    gold: np.ndarray,
    is_train: bool,
) -> Any:
    """Summed over the words whose output is known. gold: [word]"""
    import torch

    from ..nn.network import cross_entropy

    hashes = word_hashes(spellings)
    with head.running(is_train) as module:
        targets = torch.as_tensor(gold, device=head.device)
        return sum(
            cross_entropy(module(*_tensors(head, b.head_inputs, *hashes)), targets[b.words])
            for b in batches
        )
