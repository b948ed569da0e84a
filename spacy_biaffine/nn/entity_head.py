"""Scores entity tags from what the parser has computed, and from the words' spelling."""

import torch
from torch import Tensor, nn

from ..runtime.backend import BOUND, SPELLING_WIDTH
from .dropout import VariationalDropout
from .encoders import presence_mask
from .residual_stack import ResidualStack, bounded_norm

_DROPOUT = 0.15
# So often, training hides a word's hash. It must then tell a name by the rest, as with a new one.
_HASH_DROPOUT = 0.15


class EntityHead(nn.Module):
    """`output(stack(A states + B features + C Σ table[hashes]))`"""

    def __init__(
        self,
        *,
        state_width: int,
        feature_width: int,
        output_count: int,
        width: int,
        layers: list[str],
        rows: int,
    ) -> None:
        super().__init__()
        self.table = nn.EmbeddingBag(rows, SPELLING_WIDTH, mode="sum")
        nn.init.normal_(self.table.weight, std=0.02)
        self.from_states = nn.Linear(state_width, width)
        self.from_features = nn.Linear(feature_width, width)
        self.from_spelling = nn.Linear(SPELLING_WIDTH, width)
        self.dropout = VariationalDropout(_DROPOUT)
        self.context = ResidualStack(width, layers=layers, dropout=_DROPOUT)
        self.output = nn.Linear(width, output_count)

    def forward(self, states: Tensor, features: Tensor, hashes: Tensor, lengths: Tensor) -> Tensor:
        """Three of [batch, word, any] -> [word, output], without padding."""
        rows = hashes.flatten(0, 1) % self.table.num_embeddings
        ones = torch.ones(rows.shape, device=rows.device)
        kept = nn.functional.dropout(ones, _HASH_DROPOUT, self.training)
        spelling = self.table(rows, per_sample_weights=kept)
        inputs = (
            self.from_states(self.dropout(states.clamp(-BOUND, BOUND)))
            + self.from_features(self.dropout(bounded_norm(features)))
            + self.from_spelling(spelling.unflatten(0, hashes.shape[:2]))
        )
        return self.output(self.context(inputs, lengths)[presence_mask(lengths, hashes.shape[1])])
