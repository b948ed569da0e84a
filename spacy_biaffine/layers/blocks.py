"""The encoders and scorers of a config. Each can be built in torch, and most over arrays."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from ..errors import require_torch
from ..runtime.backend import parse_layers


@dataclass(frozen=True)
class Block:
    """Classes are named and not imported, so that a config resolves without torch."""

    torch_class: str
    array_class: str | None
    settings: dict[str, Any]

    def __call__(self, *arguments: Any) -> Any:
        """The torch module."""
        require_torch()
        return resolve_name(f"spacy_biaffine.nn.{self.torch_class}")(*arguments, **self.settings)

    def from_arrays(self, *arguments: Any, **options: Any) -> Any:
        kind = resolve_name(f"spacy_biaffine.runtime.{self.array_class}")
        return kind(*arguments, **options, **self.settings)


def bilstm(
    width: int = 200, depth: int = 2, dropout: float = 0.33, recurrent_dropout: float = 0.33
) -> Block:
    settings = dict(width=width, depth=depth, dropout=dropout, recurrent_dropout=recurrent_dropout)
    return Block("encoders:BiLSTM", "lstm:ArrayBiLSTM", settings)


def self_attention(width: int = 256, depth: int = 3, heads: int = 8, dropout: float = 0.2) -> Block:
    settings = dict(width=width, depth=depth, heads=heads, dropout=dropout)
    return Block("encoders:SelfAttention", None, settings)


def residual_stack(layers: list[str], dropout: float = 0.1) -> Block:
    parse_layers(layers)
    settings = dict(layers=layers, dropout=dropout)
    return Block("residual_stack:ResidualStack", "array_stack:ArrayResidualStack", settings)


def biaf(
    width: int = 128, dropout: float = 0.33, scale_by_tags: bool = False, offsets: bool = False
) -> Block:
    settings = dict(width=width, dropout=dropout, scale_by_tags=scale_by_tags, offsets=offsets)
    return Block("scorers:BiAF", "biaffine:ArrayBiAF", settings)


def diagonal_biaf(width: int = 64, dropout: float = 0.33) -> Block:
    settings = dict(width=width, dropout=dropout)
    return Block("scorers:DiagonalBiAF", "biaffine:ArrayDiagonalBiAF", settings)


def aoi(
    width: int = 128,
    dropout: float = 0.33,
    attention_heads: int = 2,
    balanced: bool = True,
    bias: bool = True,
) -> Block:
    settings = dict(
        width=width, dropout=dropout, attention_heads=attention_heads, balanced=balanced, bias=bias
    )
    return Block("scorers:AOI", "aoi:ArrayAOI", settings)
